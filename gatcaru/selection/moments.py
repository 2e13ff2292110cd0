"""Choosing a number of moments, in place of a length."""

import numpy as np

from gatcaru.selection.edit import LEAST_GAP_S, Edit, Rules
from gatcaru.selection.footage import Footage
from gatcaru.selection.points import FLAW, SPLIT_SENTENCE
from gatcaru.streams import runs
from gatcaru.times import Span

# Each round's greatest cost, whether it takes idle footage, and whether a moment needs its peak.
_ROUNDS = (FLAW, False, True), (FLAW, False, False), (SPLIT_SENTENCE, True, False)


def add_moments(edit: Edit, count: int) -> None:
    """Add the best moments until there are `count`, each on a peak of its own while any is left."""
    for cost, idle, own_peak in _ROUNDS:
        if len(edit.clips) >= count:
            return
        rules = Rules(cost, idle, file_cap=False, touching=False)
        starts = edit.points(rules)[0]
        ends_s, worths = edit.best_clips(starts, rules)
        while len(edit.clips) < count and np.isfinite(worths).any():
            best = int(worths.argmax())
            edit.add(clip := (float(starts.times_s[best]), float(ends_s[best])))
            from_s, to_s = _peak(edit.footage, clip) if own_peak else clip
            near = (starts.times_s < to_s + LEAST_GAP_S) & (ends_s > from_s - LEAST_GAP_S)
            worths[near] = -np.inf


def _peak(footage: Footage, clip: Span) -> Span:
    """The clip with the high steps around it, as far as its scenes reach."""
    level = (footage.score_of(clip) + np.median(footage.scores)) / 2
    peaks = [footage.edges_s[list(run)] for run in runs(footage.scores > level + 1e-6)]
    times_s = np.hstack([clip, *(p for p in peaks if p[0] < clip[1] and p[1] > clip[0])])
    edges_s = footage.scene_edges_s
    return (
        max(times_s.min(), edges_s[edges_s <= clip[0]][-1]),
        min(times_s.max(), edges_s[edges_s >= clip[1]][0]),
    )
