"""Choosing the clips of a cut, as an editor would.

Clips are taken one at a time, best first. Each lowers the worth of what is near it or like it,
which spreads the cut over the story. What is left of the budget then lengthens them.
"""

from bisect import insort
from itertools import product

import numpy as np

from gatcaru.selection.footage import FLAW, Footage, cut_points
from gatcaru.streams import runs
from gatcaru.times import Span, joined

SHORTEST_CLIP_S = 2.0
LEAST_FILL = 0.85

_LEAST_GAP_S = 1.0  # A shorter gap between two clips looks like a fault.
_UNUSABLE_S = 0.02
_PER_SCENE_EDGE, _PER_LOG_LENGTH = 0.03, 0.1
_NEAR, _ALIKE, _REPEAT = 0.3, 0.15, 0.6  # The most that each reason takes from a worth of 0 to 1.


def select_clips(footage: Footage, budget_s: float) -> list[Span]:
    """Ordered clips that are never empty and never over the budget."""
    if budget_s >= footage.duration_s:
        return [(0.0, footage.duration_s)]
    ideal_s, enough_s = float(np.clip(0.9 * budget_s**0.5, 3, 12)), LEAST_FILL * budget_s
    edit = _Edit(footage, budget_s, ideal_s)
    edit.pick(budget_s, flaws=False)
    edit.grow(budget_s, flaws=False)
    edit.exchange(enough_s)
    edit.pick(enough_s, flaws=True)
    edit.grow(enough_s, flaws=True)
    if not edit.clips:  # It is all black, or shorter than a clip.
        start_s = min(
            float(footage.edges_s[footage.values.argmax()]), footage.duration_s - budget_s
        )
        return [(round(start_s, 3), round(start_s, 3) + int(budget_s * 1000) / 1000)]
    return joined(edit.clips)


def select_moments(footage: Footage, count: int) -> list[Span]:
    """The `count` best moments, in order, each on a peak of its own while there are peaks."""
    edit = _Edit(footage, footage.duration_s, ideal_s=4.0)
    moments: list[Span] = []
    for flaws, own_peak in ((False, True), (False, False), (True, False)):
        starts_s, ends_s, worth = edit.candidates(flaws=flaws, touching=False)
        while len(moments) < count and np.isfinite(worth).any():
            best = int(worth.argmax())
            moments.append(clip := (float(starts_s[best]), float(ends_s[best])))
            insort(edit.clips, clip)
            from_s, to_s = _hill(footage, clip) if own_peak else clip
            worth[(starts_s < to_s + _LEAST_GAP_S) & (ends_s > from_s - _LEAST_GAP_S)] = -np.inf
    return sorted(moments) or select_clips(footage, min(footage.duration_s, 4.0))


def _hill(footage: Footage, clip: Span) -> Span:
    """The clip with the high steps around it, as far as its scenes reach."""
    level = (footage.mean_value(*np.array(clip)) + np.median(footage.values)) / 2
    hills = [footage.edges_s[list(run)] for run in runs(footage.values > level + 1e-6)]
    times_s = np.hstack([clip, *(h for h in hills if h[0] < clip[1] and h[1] > clip[0])])
    edges_s = footage.scene_edges_s
    return (
        max(times_s.min(), edges_s[edges_s <= clip[0]][-1]),
        min(times_s.max(), edges_s[edges_s >= clip[1]][0]),
    )


class _Edit:
    """The clips chosen so far, and what they have taken from each step's worth."""

    def __init__(self, footage: Footage, budget_s: float, ideal_s: float) -> None:
        self.footage, self.budget_s, self.ideal_s = footage, budget_s, min(ideal_s, budget_s)
        shortest_s = max(SHORTEST_CLIP_S, ideal_s / 3)
        self.shortest_s = min(shortest_s, LEAST_FILL * budget_s, footage.duration_s)
        self.starts, self.stops = cut_points(footage, min(0.5, budget_s / 12))
        self.clips: list[Span] = []
        self._middles_s = (footage.edges_s[1:] + footage.edges_s[:-1]) / 2
        embeddings = footage.embeddings - footage.embeddings.mean(0)
        self._embeddings = embeddings / np.maximum(
            np.linalg.norm(embeddings, axis=1, keepdims=True), 0.05
        )
        self._shots = np.searchsorted(footage.cuts_s, self._middles_s)
        self._penalty = np.zeros(len(embeddings))

    @property
    def filled_s(self) -> float:
        return sum(end_s - start_s for start_s, end_s in self.clips)

    def candidates(self, *, flaws: bool, touching: bool = True) -> tuple[np.ndarray, ...]:
        """For each start, the best clip that still fits: starts, ends and worths."""
        footage, starts_s = self.footage, self.starts.times_s
        # Longer where a sentence must be finished, if there is no other way to stop.
        longest_s = min(3 * self.ideal_s, self.budget_s - self.filled_s)
        first = np.searchsorted(self.stops.times_s, starts_s + self.shortest_s - 1e-9)
        stop = np.searchsorted(self.stops.times_s, starts_s + longest_s, "right")
        ends_s, worth = starts_s.copy(), np.full(len(starts_s), -np.inf)
        for offset in range(int((stop - first).max())):
            index = np.minimum(first + offset, len(self.stops.times_s) - 1)
            tried_s, cost = self.stops.times_s[index], self.stops.costs[index]
            crossed = np.searchsorted(footage.scene_edges_s, tried_s) - np.searchsorted(
                footage.scene_edges_s, starts_s, "right"
            )
            odd = np.abs(np.log(np.maximum(tried_s - starts_s, 1e-3) / self.ideal_s))
            value = footage.mean_value(starts_s, tried_s) - self.starts.costs - cost
            value -= _PER_SCENE_EDGE * crossed + _PER_LOG_LENGTH * odd
            better = (first + offset < stop) & (value > worth)
            better &= self._free(starts_s, tried_s, touching=touching)
            better &= footage.unusable_s(starts_s, tried_s) < _UNUSABLE_S
            better &= flaws | (np.maximum(self.starts.costs, cost) < FLAW)
            ends_s[better], worth[better] = tried_s[better], value[better]
        return starts_s, ends_s, worth

    def pick(self, enough_s: float, *, flaws: bool) -> None:
        """Add clips while any fits."""
        while self.filled_s < enough_s:
            starts_s, ends_s, worth = self.candidates(flaws=flaws)
            if not np.isfinite(worth).any():
                return
            steps = np.searchsorted(self.footage.edges_s[1:-1], (starts_s + ends_s) / 2)
            while self.filled_s < enough_s:
                best = int((worth - self._penalty[steps]).argmax())
                clip = float(starts_s[best]), float(ends_s[best])
                if (
                    worth[best] == -np.inf
                    or clip[1] - clip[0] > self.budget_s - self.filled_s + 1e-9
                ):
                    break
                insort(self.clips, clip)
                self._discount(int(steps[best]))
                worth[~self._free(starts_s, ends_s, touching=True)] = -np.inf

    def grow(self, enough_s: float, *, flaws: bool) -> None:
        """Move the clips' ends outward in rounds, first those where that is worth the most."""
        while self.filled_s < enough_s:
            self.clips = joined(self.clips)
            ends = product(range(len(self.clips)), (0, 1))
            options = [(found[0], end) for end in ends if (found := self._extension(*end, flaws))]
            if not options:
                return
            for _, (index, side) in sorted(options, reverse=True)[: len(options) // 4 + 1]:
                if self.filled_s < enough_s and (found := self._extension(index, side, flaws)):
                    self.clips[index] = found[1]

    def exchange(self, enough_s: float) -> None:
        """Where sentences do not pack the budget, give up a weak clip for one that fills it."""
        usual = self.clips, self.shortest_s, self.ideal_s
        weakest = sorted(self.clips, key=lambda clip: self.footage.mean_value(*np.array(clip)))
        for clip in weakest[:5] if self.filled_s < enough_s else ():
            self.clips = [other for other in usual[0] if other != clip]
            self.shortest_s = self.ideal_s = enough_s - self.filled_s
            self.pick(enough_s, flaws=False)
            if self.filled_s >= enough_s:
                return
        self.clips, self.shortest_s, self.ideal_s = usual

    def _extension(self, index: int, side: int, flaws: bool) -> tuple[float, Span] | None:
        points, edge_s = (self.starts, self.stops)[side], self.clips[index][side]
        room_s = min(self.budget_s - self.filled_s, 3 * self.ideal_s)
        near = slice(*np.searchsorted(points.times_s, [edge_s - room_s, edge_s + room_s]))
        times_s, costs = points.times_s[near], points.costs[near]
        from_s, to_s = np.minimum(times_s, edge_s), np.maximum(times_s, edge_s)
        others = self.clips[index - 1 : index] + self.clips[index + 1 : index + 2]
        allowed = (times_s > edge_s if side else times_s < edge_s) & (flaws | (costs < FLAW))
        allowed &= self._free(from_s, to_s, touching=True, clips=others)
        allowed &= self.footage.unusable_s(from_s, to_s) < _UNUSABLE_S
        if not allowed.any():
            return None
        worth = np.where(allowed, self.footage.mean_value(from_s, to_s) - costs, -np.inf)
        best_s = float(times_s[worth.argmax()])
        start_s, end_s = self.clips[index]
        return float(worth.max()), (min(start_s, best_s), max(end_s, best_s))

    def _free(
        self,
        starts_s: np.ndarray,
        ends_s: np.ndarray,
        *,
        touching: bool,
        clips: list[Span] | None = None,
    ) -> np.ndarray:
        """Whether each span keeps clear of the clips, or with `touching` meets them exactly."""
        taken = np.array(
            [(-np.inf, -np.inf), *(self.clips if clips is None else clips), (np.inf, np.inf)]
        )
        after = np.searchsorted(taken[:, 1], starts_s, "right")
        gaps_s = np.stack([starts_s - taken[after - 1, 1], taken[after, 0] - ends_s])
        return ((gaps_s >= _LEAST_GAP_S) | (touching & (gaps_s == 0))).all(0)

    def _discount(self, step: int) -> None:
        likeness = self._embeddings @ self._embeddings[step]
        spacing_s = self.footage.duration_s * self.ideal_s / self.budget_s
        near = np.exp(-2 * np.abs(self._middles_s - self._middles_s[step]) / spacing_s)
        # Only another shot repeats: a fixed camera's second goal looks much like its first.
        repeat = np.clip((likeness - 0.85) / 0.1, 0, 1) * (self._shots != self._shots[step])
        taken = _NEAR * near + _ALIKE * np.maximum(likeness, 0) + _REPEAT * repeat
        self._penalty = np.maximum(self._penalty, taken)
