"""Where scenes begin: at cuts, in fades, and where KTS finds that the content has changed."""

import math
from bisect import bisect, insort
from itertools import pairwise

import numpy as np

from gatcaru.scenes.kts import kts
from gatcaru.times import Span

SHORTEST_CLIP_S = 2.0
"""The least length of a clip, unless the budget or the file is shorter."""

FLASH_S = 0.7
"""Less than this of a shot, at the start or the end of a clip, is seen as a flash."""

_OWN_SCENE_S = 0.5  # Black that lasts this long is a scene; shorter, it is a boundary.
_STILL_LIKENESS = 0.98


def snap(times_s: np.ndarray, frame_times_s: np.ndarray, reach_s: float = 0.06) -> np.ndarray:
    """Move each time to the nearest start of a frame, if one is within reach."""
    middles_s = (frame_times_s[1:] + frame_times_s[:-1]) / 2
    nearest_s = frame_times_s[np.searchsorted(middles_s, times_s)]
    return np.where(np.abs(nearest_s - times_s) <= reach_s, nearest_s, times_s).round(3)


def scene_edges(
    cuts_s: list[float],
    blacks: list[Span],
    embeddings: np.ndarray,
    edges_s: np.ndarray,
    frame_times_s: np.ndarray,
) -> list[float]:
    """From 0 to the duration. `embeddings` (steps, size) describe the steps between `edges_s`."""
    duration_s = float(edges_s[-1])
    bounds = [0.0, *(time_s for time_s in cuts_s if 0 < time_s < duration_s), duration_s]

    def add(times_s: list[float], apart_s: float) -> None:
        for time_s in snap(np.array(times_s), frame_times_s).tolist():
            at = bisect(bounds, time_s)
            if 0 < at < len(bounds) and min(time_s - bounds[at - 1], bounds[at] - time_s) > apart_s:
                insort(bounds, time_s)

    for start_s, end_s in blacks:
        add([start_s, end_s] if end_s - start_s >= _OWN_SCENE_S else [(start_s + end_s) / 2], 0.3)
    # KTS also splits a still picture where its segments reach their greatest length.
    changes = [
        i
        for i in kts(embeddings)
        if embeddings[max(i - 3, 0)] @ embeddings[min(i + 2, len(embeddings) - 1)] < _STILL_LIKENESS
    ]
    add(edges_s[changes].tolist(), max(2.0, 1.5 * (edges_s[1] - edges_s[0])))
    return bounds


def pieces(edges_s: np.ndarray, longest_s: float) -> list[Span]:
    """The scenes between `edges_s`, the long ones split evenly."""
    spans: list[Span] = []
    for start_s, end_s in pairwise(edges_s):
        count = math.ceil((end_s - start_s) / longest_s)
        spans += pairwise(np.linspace(start_s, end_s, count + 1).round(3).tolist())
    return spans
