"""A cut in the making: the clips so far, and what any other clip would be worth."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from gatcaru.scenes.boundaries import SHORTEST_CLIP_S
from gatcaru.scenes.spans import inside, shares, union, widened, without
from gatcaru.selection.footage import Footage
from gatcaru.selection.points import FLAW, Points, cut_points
from gatcaru.selection.variety import Variety
from gatcaru.times import Span

LEAST_FILL = 0.85
"""A stated length is filled this far, if whole sentences allow it."""

LEAST_GAP_S = 1.0
"""A shorter gap between two clips looks like a fault."""

JUMP_S = 16.0
"""Skipping less than this of a shot is a jump cut."""

_JUMP, _PER_EXTRA_CLIP = 0.4, 0.05
_DEFECT, _SUBJECT, _BLACK = 1.0, 0.3, 0.5
_PER_SCENE_EDGE, _PER_LOG_LENGTH = 0.01, 0.08
_FILE_SHARE = 0.6  # The most of the budget that one of several files takes.
_CHUNK = 1024


@dataclass(frozen=True)
class Rules:
    """What a round of selection may use. Later rounds relax these."""

    cost: float = FLAW  # Starts and stops must be cheaper.
    idle: bool = False
    file_cap: bool = True
    touching: bool = True  # A clip may continue another one.


class Edit:
    """The clips that are kept so far, in order, with the points at which others could be cut."""

    def __init__(
        self, footage: Footage, budget_s: float, ideal_s: float, *, whole_s: float = 0
    ) -> None:
        """Sentences and events stay whole up to a length of `whole_s`, by default the budget."""
        self.footage, self.budget_s, self.ideal_s = footage, budget_s, min(ideal_s, budget_s)
        self.shortest_s = min(SHORTEST_CLIP_S, LEAST_FILL * budget_s, footage.duration_s)
        self.starts, self.stops = cut_points(footage, whole_s or budget_s)
        self.variety = Variety(footage, budget_s, self.ideal_s)
        self.clips: list[Span] = []
        self.filled_s = 0.0
        self._points: dict[float, tuple[Points, Points]] = {}
        # A sentence goes on through a fade, and a talk may have no picture at all.
        self.black = without(footage.unusable, widened(union(footage.sentences, gap_s=2), 0.45))
        joins = np.repeat(footage.file_edges_s[1:], 2).reshape(-1, 2)
        self._barriers = {
            idle: union(
                self.black, joins, [] if idle else footage.idle, [(np.inf, np.inf)]
            ).T.copy()
            for idle in (False, True)
        }
        filming = _SUBJECT * footage.subjects * footage.unedited - _DEFECT * footage.defects**2
        filming *= 1 - shares(union(footage.fixed), footage.edges_s)
        values = footage.scores + filming * (1 - 0.7 * footage.spoken)
        self.integral = footage.integral(
            values - _BLACK * shares(footage.unusable, footage.edges_s)
        )
        # A sentence or an event has its own length, and may follow another within one shot.
        own = inside(widened(union(footage.sentences, footage.events), 1), footage.middles_s)
        self._free = footage.integral(1.0 * ~own)

    @property
    def room_s(self) -> float:
        """What is left of the budget."""
        return self.budget_s - self.filled_s

    def points(self, rules: Rules) -> tuple[Points, Points]:
        """The starts and stops that the rules allow."""
        if rules.cost not in self._points:
            sides = self.starts.cheaper_than(rules.cost), self.stops.cheaper_than(rules.cost)
            self._points[rules.cost] = sides
        return self._points[rules.cost]

    def add(self, span: Span) -> None:
        """Keep a span, joining it to the clips that it meets."""
        first = bisect_left(self.clips, span[0], key=lambda clip: clip[1])
        stop = bisect_right(self.clips, span[1], key=lambda clip: clip[0])
        times_s = [*span, *(time_s for clip in self.clips[first:stop] for time_s in clip)]
        self.filled_s += max(times_s) - min(times_s) - sum(b - a for a, b in self.clips[first:stop])
        self.clips[first:stop] = [(float(min(times_s)), float(max(times_s)))]

    def remove(self, clip: Span) -> None:
        """Give up one of the clips."""
        self.clips.remove(clip)
        self.filled_s -= clip[1] - clip[0]

    def near(self, from_s: float, to_s: float) -> np.ndarray:
        """The clips (n, 2) that overlap a span, and one more on each side."""
        first = bisect_left(self.clips, from_s, key=lambda clip: clip[1])
        stop = bisect_right(self.clips, to_s, key=lambda clip: clip[0])
        return np.reshape(self.clips[max(0, first - 1) : stop + 1], (-1, 2))

    def room_at(self, starts_s: np.ndarray, rules: Rules) -> np.ndarray:
        """The longest that a clip which starts at each time may be, by the budget alone."""
        if not (rules.file_cap and len(self.footage.joins_s)):
            return np.full(np.shape(starts_s), self.room_s)
        used_s = self.variety.used_s[self.footage.joins_s.searchsorted(starts_s, "right")]
        return np.minimum(self.room_s, _FILE_SHARE * self.budget_s - used_s)

    def rate(self, starts_s: np.ndarray, ends_s: np.ndarray, rules: Rules) -> np.ndarray:
        """The mean value of spans less any jump cut, or minus infinity where one is not allowed."""
        footage, (walls_s, wall_ends_s) = self.footage, self._barriers[rules.idle]
        clips = np.vstack([(-1e9, -1e9), self.near(starts_s.min(), ends_s.max()), (1e9, 1e9)])
        after = clips[:, 1].searchsorted(starts_s, "right")
        allowed = ends_s <= walls_s[wall_ends_s.searchsorted(starts_s, "right")]
        allowed &= ends_s - starts_s <= self.room_at(starts_s, rules) + 1e-9
        costs = np.zeros(allowed.shape)
        lengths_s = clips[:, 1] - clips[:, 0]
        for from_s, to_s, other_s in (
            (clips[after - 1, 1], starts_s, lengths_s[after - 1]),
            (ends_s, clips[after, 0], lengths_s[after]),
        ):
            gaps_s = to_s - from_s
            allowed &= (gaps_s >= LEAST_GAP_S) | (rules.touching & (gaps_s == 0))
            uncut = footage.cuts_s.searchsorted(from_s) == footage.cuts_s.searchsorted(
                to_s, "right"
            )
            jump = _JUMP * uncut * (2 - 2 * gaps_s / JUMP_S).clip(0, 1)
            drags = _PER_EXTRA_CLIP * (other_s / self.ideal_s - 1).clip(0)  # One ever longer clip.
            costs += np.where(gaps_s == 0, drags, jump)
        free = footage.mean_of(self._free, starts_s, ends_s)
        values = footage.mean_of(self.integral, starts_s, ends_s) - costs * free
        return np.where(allowed, values, -np.inf)

    def best_clips(self, starts: Points, rules: Rules, least_s: float = 0) -> np.ndarray:
        """For each start, the end of its best clip and that clip's worth, as (2, starts)."""
        found = [
            self._best_clips(starts[first : first + _CHUNK], rules, least_s)
            for first in range(0, len(starts.times_s), _CHUNK)
        ]
        return np.concatenate([np.zeros((2, 0)), *found], axis=1)

    def _best_clips(self, starts: Points, rules: Rules, least_s: float) -> np.ndarray:
        footage, stops, starts_s = self.footage, self.points(rules)[1], starts.times_s
        if not len(stops.times_s):
            return np.stack([starts_s, np.full(len(starts_s), -np.inf)])
        free = footage.mean_of(self._free, starts_s, starts_s + 0.5)
        shortest_s = np.maximum(self.shortest_s, min(self.ideal_s / 3, self.room_s) * (free > 0.5))
        # A file that is shorter than a clip, such as a live photo, may still be kept whole.
        file_s = np.diff(footage.file_edges_s)[footage.joins_s.searchsorted(starts_s, "right")]
        shortest_s = np.maximum(np.minimum(shortest_s, file_s.clip(self.shortest_s / 2)), least_s)
        first = stops.times_s.searchsorted(starts_s + shortest_s - 1e-9)
        # The first stop is tried however far it is, since it ends a sentence or an event.
        stop = stops.times_s.searchsorted(
            starts_s + min(least_s + 3 * self.ideal_s, self.room_s + 1)
        )
        counts = np.maximum(stop - first, 1)
        tried = stops[
            (first[:, None] + np.arange(counts.max()).clip(0, counts[:, None] - 1)).clip(
                0, len(stops.times_s) - 1
            )
        ]
        starts_s, ends_s = starts_s[:, None], tried.times_s
        edges_s = footage.scene_edges_s
        crossed = edges_s.searchsorted(ends_s) - edges_s.searchsorted(starts_s, "right")
        odd = np.abs(np.log(np.maximum(ends_s - starts_s, 1e-3) / self.ideal_s))
        shape = (_PER_SCENE_EDGE * crossed + _PER_LOG_LENGTH * odd) * (0.1 + 0.9 * free[:, None])
        worths = self.rate(starts_s, ends_s, rules) - starts.costs[:, None] - tried.costs - shape
        worths[first >= len(stops.times_s)] = -np.inf
        best = np.arange(len(starts_s)), worths.argmax(1)
        return np.stack([ends_s[best], worths[best]])
