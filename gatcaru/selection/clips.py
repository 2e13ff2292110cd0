"""Filling a budget with clips, as an editor would.

Clips are taken one at a time, best first. Each lowers the worth of what is near it or like it.
What is left of the budget then lengthens them. A step updates only its own surroundings, so the
time grows in proportion to the footage.
"""

import heapq
from itertools import product

import numpy as np

from gatcaru.selection.edit import JUMP_S, LEAST_FILL, Edit, Rules
from gatcaru.selection.points import LONGEST_EVENT_S, SPLIT_SENTENCE
from gatcaru.selection.required import keep
from gatcaru.times import Span

_FULL = 0.99
_STAKE = 0.15  # Added to a worth before a share of it is lost, so that poor clips vary too.


def fill(edit: Edit, *, stated: bool) -> None:
    """Spend the edit's budget. Only a `stated` one is worth flaws and idle footage to fill."""
    clean, flawed = Rules(), Rules(SPLIT_SENTENCE, file_cap=False)
    given = list(edit.clips)
    _pick(edit, clean, _FULL * edit.budget_s)
    _grow(edit, clean, _FULL * edit.budget_s)
    enough_s = LEAST_FILL * edit.budget_s
    if stated:
        _exchange(edit, clean, enough_s, given)
    lively_s = edit.footage.duration_s - np.diff(edit.footage.idle).sum()
    half_s = min(edit.budget_s, lively_s) / 2
    _part_of_event(edit, enough_s if stated else half_s)
    for rules, until_s in (
        (Rules(file_cap=False), enough_s if stated else half_s),
        (flawed, enough_s if stated and not len(edit.footage.sentences) else half_s),
        (Rules(np.inf, file_cap=False), half_s),
    ):
        _pick(edit, rules, until_s)
        _grow(edit, rules, until_s)
    if stated:  # What surrounds the events, before any other idle footage.
        _grow(edit, Rules(idle=True, file_cap=False), enough_s)
        _pick(edit, Rules(idle=True, file_cap=False), enough_s)
        _grow(edit, Rules(idle=True, file_cap=False), enough_s)


def _pick(edit: Edit, rules: Rules, until_s: float) -> None:
    """Add the best clip, again and again."""
    starts = edit.points(rules)[0]
    starts_s = starts.times_s
    ends_s, worths, merits = np.zeros((3, len(starts_s)))

    def update(rated: slice, compared: slice) -> None:
        ends_s[rated], worths[rated] = edit.best_clips(starts[rated], rules)
        stakes = worths[compared].clip(0) + _STAKE
        losses = edit.variety.loss(starts_s[compared], ends_s[compared])
        merits[compared] = worths[compared] - stakes * losses

    if edit.filled_s >= until_s or not len(starts_s):
        return
    update(slice(None), slice(None))
    while edit.filled_s < until_s and merits[best := int(merits.argmax())] > -np.inf:
        clip = float(starts_s[best]), float(ends_s[best])
        if edit.rate(starts_s[[best]], ends_s[[best]], rules)[0] == -np.inf:
            # The room has shrunk, or a far start reached into a new clip.
            long = ends_s - starts_s > edit.room_at(starts_s, rules) + 1e-9
            stale = np.append(np.flatnonzero(long & (merits > -np.inf)), best)
            update(*[slice(stale.min(), stale.max() + 1)] * 2)
            continue
        edit.add(clip)
        from_s, to_s = edit.variety.add(clip)
        rated = clip[0] - 3 * edit.ideal_s - JUMP_S, clip[1] + JUMP_S
        update(starts.between(*rated), starts.between(min(from_s, rated[0]), max(to_s, rated[1])))


def _grow(edit: Edit, rules: Rules, until_s: float) -> None:
    """Move the clips' ends outward, first those where that is worth the most."""
    if edit.filled_s >= until_s:
        return
    queue = [(-np.inf, clip[side], side) for clip, side in product(edit.clips, (0, 1))]
    heapq.heapify(queue)
    while queue and edit.filled_s < until_s:
        _, edge_s, side = heapq.heappop(queue)
        worth, span = _extension(edit, rules, edge_s, side)
        if worth == -np.inf:
            continue
        if queue and -worth > queue[0][0]:
            heapq.heappush(queue, (-worth, edge_s, side))
            continue
        edit.add(span)
        edit.variety.used_s[edit.footage.joins_s.searchsorted(span[0], "right")] += np.ptp(span)
        heapq.heappush(queue, (-worth, span[side], side))


def _extension(edit: Edit, rules: Rules, edge_s: float, side: int) -> tuple[float, Span]:
    """The best span to add before (`side` 0) or after (`side` 1) the edge of a clip."""
    reach_s = min(edit.room_s, max(3 * edit.ideal_s, 20))
    from_s, to_s = (edge_s + 1e-3, edge_s + reach_s) if side else (edge_s - reach_s, edge_s - 1e-3)
    points = edit.points(rules)[side]
    points = points[points.between(from_s, to_s)]
    clips = edit.near(from_s, to_s)
    own = clips[clips[:, side] == edge_s]
    if not len(own) or edge_s in edit.footage.joins_s:
        return -np.inf, (edge_s, edge_s)
    # Reaching the next clip needs no point of its own.
    meets_s = clips[(clips[:, 1 - side] >= from_s) & (clips[:, 1 - side] <= to_s), 1 - side]
    times_s, costs = np.append(points.times_s, meets_s), np.append(points.costs, 0 * meets_s)
    if not len(times_s):
        return -np.inf, (edge_s, edge_s)
    starts_s, ends_s = np.minimum(times_s, edge_s), np.maximum(times_s, edge_s)
    lengths_s = np.ptp(own) + ends_s - starts_s
    worths = edit.rate(starts_s, ends_s, rules) - costs - 0.02 * np.log(lengths_s)
    best = worths.argmax()
    return float(worths[best]), (float(starts_s[best]), float(ends_s[best]))


def _part_of_event(edit: Edit, until_s: float) -> None:
    """Where no whole event fits, keep one piece of the best, rather than scraps of many.

    The piece is the event's beginning if half of it fits, and otherwise its best part.
    """
    footage = edit.footage
    for start_s, end_s in sorted(footage.fixed_events, key=footage.score_of, reverse=True):
        if edit.filled_s >= until_s:
            return
        if end_s - start_s <= min(2 * edit.room_s, LONGEST_EVENT_S):
            keep(edit, (start_s, min(end_s, start_s + edit.room_s)))
        elif end_s - start_s <= LONGEST_EVENT_S:
            keep(edit, (start_s, end_s))


def _exchange(edit: Edit, rules: Rules, enough_s: float, given: list[Span]) -> None:
    """Where sentences do not pack the budget, give up a weak clip for a longer one."""
    if edit.filled_s >= enough_s or len(edit.footage.fixed_events) or len(edit.footage.joins_s):
        return
    starts, score_of = edit.points(rules)[0], edit.footage.score_of
    # Without sentences, the only other way to fill the budget is to split a word.
    loss = 0.3 if len(edit.footage.sentences) else np.inf
    for clip in sorted(edit.clips, key=score_of)[:3]:
        if any(clip[0] <= start_s < clip[1] for start_s, _ in given):
            continue
        edit.remove(clip)
        ends_s, worths = edit.best_clips(starts, rules, enough_s - edit.filled_s)
        if worths.max(initial=-np.inf) > score_of(clip) - loss:
            return edit.add((starts.times_s[worths.argmax()], ends_s[worths.argmax()]))
        edit.add(clip)
