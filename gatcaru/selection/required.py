"""Keeping a given span, such as a query's hit, as whole and as cleanly as the budget allows."""

import numpy as np

from gatcaru.scenes.spans import time_within
from gatcaru.selection.edit import LEAST_GAP_S, Edit
from gatcaru.selection.points import Points
from gatcaru.times import Span

_NEAREST = 40  # Points that are tried on each side of an end.
_PER_EXTRA_S = 0.04


def keep(edit: Edit, span: Span, longest_s: float = np.inf) -> None:
    """Add the clip that best covers a span, or its best `longest_s`, if any fits."""
    footage = edit.footage
    file = footage.joins_s.searchsorted((span[0] + span[1]) / 2, "right")
    first_s, last_s = footage.file_edges_s[file : file + 2]
    from_s, to_s = np.clip([span[0], max(span[1], span[0] + 0.1)], first_s, last_s)
    kept = edit.near(from_s, to_s).clip(from_s, to_s)
    kept = kept[kept[:, 0] < kept[:, 1]]
    length_s = min(longest_s, edit.room_s + np.diff(kept).sum())
    if to_s - from_s > length_s:
        if len(kept):  # What is kept of it grows.
            from_s, to_s = max(from_s, kept[0, 1] - length_s), min(to_s, kept[0, 0] + length_s)
        from_s, to_s = best_window(edit, (from_s, to_s), length_s)
    starts, stops = (
        _around(points[points.between(first_s, last_s)], time_s)
        for points, time_s in ((edit.starts, from_s), (edit.stops, to_s))
    )
    starts_s, ends_s = starts.times_s[:, None], stops.times_s
    clips = edit.near(starts_s.min(initial=to_s), ends_s.max(initial=from_s))
    # A small gap to another clip is closed.
    for start_s, end_s in clips:
        starts_s = np.where((starts_s > end_s) & (starts_s < end_s + LEAST_GAP_S), end_s, starts_s)
        ends_s = np.where((ends_s < start_s) & (ends_s > start_s - LEAST_GAP_S), start_s, ends_s)
    starts_s, ends_s = starts_s.clip(first_s), ends_s.clip(None, last_s)
    lengths_s = ends_s - starts_s
    added_s = lengths_s - time_within(clips, ends_s) + time_within(clips, starts_s)
    covered_s = np.minimum(ends_s, to_s) - np.maximum(starts_s, from_s)
    black_s = time_within(edit.black, ends_s) - time_within(edit.black, starts_s)
    # Missing part of a long span costs as much as missing part of a short one.
    missed = (to_s - from_s - covered_s) / np.clip(to_s - from_s, 1e-3, 4)
    costs = missed + _PER_EXTRA_S * (lengths_s - covered_s) + 0.5 * black_s
    costs += starts.costs[:, None] + stops.costs
    allowed = (covered_s > 0) & (added_s <= edit.room_s + 1e-9)
    allowed &= lengths_s >= min(edit.shortest_s, last_s - first_s) - 1e-9
    if not allowed.any():
        return
    costs += (lengths_s - longest_s).clip(0) / 2
    row, column = np.unravel_index(np.where(allowed, costs, np.inf).argmin(), costs.shape)
    if added_s[row, column] > 1e-6:
        edit.add(clip := (float(starts_s[row, 0]), float(ends_s[column])))
        edit.variety.add(clip)


def best_window(edit: Edit, span: Span, length_s: float) -> Span:
    """The best stretch of a given length within a span, with as little black as can be."""
    footage, latest_s = edit.footage, max(span[0], span[1] - length_s)
    within_s = edit.starts.times_s[edit.starts.between(span[0], latest_s)]
    starts_s = np.union1d(within_s, [span[0], latest_s])
    black = footage.unusable_s(starts_s, starts_s + length_s) / max(length_s, 1e-3)
    values = footage.mean_of(edit.integral, starts_s, starts_s + length_s) - 10 * black
    start_s = float(starts_s[values.round(6).argmax()])
    return start_s, start_s + length_s


def _around(points: Points, time_s: float) -> Points:
    index = int(points.times_s.searchsorted(time_s))
    return points[max(0, index - _NEAREST) : index + _NEAREST]
