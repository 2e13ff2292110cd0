"""Set operations on stretches of time, held as ordered and disjoint rows (n, 2) of seconds."""

import numpy as np
from numpy.typing import ArrayLike

from gatcaru.times import joined


def union(*groups: ArrayLike, gap_s: float = 0) -> np.ndarray:
    """The time that any of the spans covers, with gaps of at most `gap_s` closed."""
    spans = np.concatenate([np.reshape(group, (-1, 2)) for group in groups]).round(3)
    return np.reshape(joined(sorted(map(tuple, spans.tolist())), gap_s), (-1, 2))


def without(spans: np.ndarray, removed: np.ndarray) -> np.ndarray:
    """The parts of `spans` that lie outside `removed`."""
    edges_s = np.union1d(spans, removed)
    pieces = np.column_stack([edges_s[:-1], edges_s[1:]])
    return union(pieces[inside(spans, pieces.mean(1)) & ~inside(removed, pieces.mean(1))])


def widened(spans: np.ndarray, margin_s: float) -> np.ndarray:
    """The spans with a margin on both sides."""
    return union(spans + np.array([-margin_s, margin_s]))


def inside(spans: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """Whether each time lies strictly within a span. These spans may overlap."""
    spans = spans[spans[:, 0] < spans[:, 1]]
    begun = np.searchsorted(np.sort(spans[:, 0]), times_s, "left")
    return begun > np.searchsorted(np.sort(spans[:, 1]), times_s, "right")


def time_within(spans: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """How much of the spans lies before each time."""
    if not len(spans):
        return np.zeros(np.shape(times_s))
    totals_s = np.cumsum(spans[:, 1] - spans[:, 0])
    return np.interp(times_s, spans.ravel(), np.append(0, np.repeat(totals_s, 2))[:-1])


def shares(spans: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    """The share of each step between `edges_s` that the spans cover."""
    return np.diff(time_within(spans, edges_s)) / np.maximum(np.diff(edges_s), 1e-9)
