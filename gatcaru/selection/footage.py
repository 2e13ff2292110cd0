"""What selection knows of a video, and where a clip of it may start and stop."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gatcaru.scenes.boundaries import snap
from gatcaru.scenes.fades import time_within
from gatcaru.times import Span

FLAW = 0.5
"""A start or stop that costs this much would be noticed: it splits a word, or flashes a shot."""

_SCRAP_S = 0.7
_OFF_BOUNDARY = 0.03
_FINEST_S = 0.03


@dataclass(frozen=True)
class Footage:
    """Times are in seconds and rise."""

    edges_s: np.ndarray  # (steps + 1,)
    values: np.ndarray  # (steps,), about 0 to 1
    embeddings: np.ndarray  # (steps, size), of unit length
    scene_edges_s: np.ndarray  # from 0 to the duration
    cuts_s: np.ndarray  # the scene edges that are hard cuts
    frame_times_s: np.ndarray
    unusable: np.ndarray  # (n, 2): black frames and fades
    speech_cost: np.ndarray  # (n,): from 0 where nobody speaks to 1 inside a word
    speech_step_s: float

    @property
    def duration_s(self) -> float:
        return float(self.edges_s[-1])

    @property
    def scores(self) -> np.ndarray:
        """Each step's final score."""
        return self.values

    def score_of(self, span: Span) -> float:
        """The mean score of a span."""
        return float(self.mean_value(*np.array(span)))

    @cached_property
    def _totals(self) -> np.ndarray:
        return np.append(0, np.cumsum(self.values * np.diff(self.edges_s)))

    def mean_value(self, starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        """The mean of `values` over spans."""
        totals = self._totals
        gained = np.interp(ends_s, self.edges_s, totals) - np.interp(starts_s, self.edges_s, totals)
        return gained / np.maximum(ends_s - starts_s, 1e-9)

    def speech_cost_at(self, times_s: np.ndarray) -> np.ndarray:
        """The harm to speech of a cut at each time."""
        return np.append(self.speech_cost, 0).take(
            (times_s / self.speech_step_s).astype(int), mode="clip"
        )

    def favouring(self, spans: Sequence[Span], bonuses: np.ndarray) -> "Footage":
        """The same footage, with each span's bonus added to its values."""
        edges_s = (
            np.union1d(self.edges_s, np.clip(spans, 0, self.duration_s))
            if bonuses.any()
            else self.edges_s
        )
        extra = np.zeros(len(edges_s) - 1)
        for index in np.argsort(bonuses):
            extra[slice(*np.searchsorted(edges_s, spans[index]))] = bonuses[index]
        steps = np.searchsorted(self.edges_s[1:-1], edges_s[:-1], "right")
        return replace(
            self,
            edges_s=edges_s,
            values=self.values[steps] + extra,
            embeddings=self.embeddings[steps],
        )

    def unusable_s(self, starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        """How much of each span is black or fading."""
        return time_within(self.unusable, ends_s) - time_within(self.unusable, starts_s)


@dataclass(frozen=True)
class Points:
    """Times at which a clip could start, or stop, and what each would cost."""

    times_s: np.ndarray
    costs: np.ndarray


def cut_points(footage: Footage, every_s: float) -> tuple[Points, Points]:
    """Starts and stops: all the scene edges, and the least harmful frame in every `every_s`."""
    fine_s = snap(np.arange(0, footage.duration_s, _FINEST_S), footage.frame_times_s)
    natural_s = np.union1d(footage.scene_edges_s, footage.unusable.round(3))
    times_s = np.union1d(fine_s[fine_s < footage.duration_s], natural_s)
    natural = np.isin(times_s, natural_s)
    speech_cost = footage.speech_cost_at(times_s)
    speech_cost[[0, -1]] = 0  # The video's own ends split nothing.
    cuts_s = np.concatenate([[-np.inf], footage.cuts_s, [np.inf]])
    following = np.searchsorted(cuts_s, times_s)
    points = []
    for to_cut_s in (cuts_s[following] - times_s, times_s - cuts_s[following - 1]):
        scrap = (to_cut_s < _SCRAP_S) & ~np.isin(times_s, footage.scene_edges_s)
        costs = speech_cost + np.where(natural, 0, _OFF_BOUNDARY) + 2 * scrap
        cells = (times_s / every_s).astype(int)
        order = np.lexsort((costs, cells))
        keep = natural.copy()
        keep[order[np.diff(cells[order], prepend=-1) > 0]] = True
        points.append(Points(times_s[keep], costs[keep]))
    return points[0], points[1]
