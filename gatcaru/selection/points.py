"""Where a clip may start and stop, and what each choice would cost on the scale of the scores."""

from dataclasses import dataclass

import numpy as np

from gatcaru.scenes.boundaries import FLASH_S, snap
from gatcaru.scenes.spans import inside
from gatcaru.selection.footage import Footage

FLAW = 0.5
"""A point this costly would be noticed: it splits a word or an event, or flashes a shot."""

SPLIT_SENTENCE = 10.0
"""The cost of a point inside a sentence. Only a sentence that exceeds the budget has any."""

LONGEST_EVENT_S = 90.0
"""Action that lasts longer than this, and than the budget, is cut like any other footage."""

_SPLIT_EVENT, _FLASH = 1.0, 2.0
_SPLIT_SOUND = 0.2  # Where the camera moves, a sound that stands out may be only a swell of music.
_OFF_BOUNDARY, _BRIEF_SHOT, _JOLT = 0.01, 0.04, 0.15
_OVERLAP = 0.15  # One speaker begins or ends while another talks.
_FINEST_S = 0.03
_SLACK_S = 0.2  # Word times are about this uncertain.
_OUTWARD_S = np.arange(-_SLACK_S, 0.401, 0.025).round(3)


@dataclass(frozen=True)
class Points:
    """The rising times at which a clip could start, or stop, and their costs."""

    times_s: np.ndarray
    costs: np.ndarray

    def cheaper_than(self, cost: float) -> "Points":
        """The points that cost less than `cost`."""
        return self[self.costs < cost]

    def between(self, from_s: float, to_s: float) -> slice:
        """The indexes of the points in a span, its ends included."""
        return slice(*self.times_s.searchsorted([from_s - 1e-6, to_s + 1e-6]))

    def __getitem__(self, index: slice | np.ndarray) -> "Points":
        return Points(self.times_s[index], self.costs[index])


def cut_points(footage: Footage, budget_s: float) -> tuple[Points, Points]:
    """The starts and the stops: every natural boundary, and the best frame in each half second."""
    fine_s = snap(np.arange(0, footage.duration_s, _FINEST_S), footage.frame_times_s)
    natural_s = np.concatenate(
        [footage.scene_edges_s, *footage.unusable.T, *footage.events.T, *footage.idle.T]
    ).round(3)
    times_s = np.union1d(fine_s[fine_s < footage.duration_s], natural_s)
    natural = np.isin(times_s, natural_s)
    costs = footage.speech_cost_at(times_s) + _OFF_BOUNDARY * ~natural
    costs[np.isin(times_s, footage.fixed_events)] = 0  # A cry or a bark may pass for a word.
    costs[inside(footage.sentences, times_s)] += SPLIT_SENTENCE
    costs[inside(footage.sentences[np.diff(footage.sentences)[:, 0] <= budget_s], times_s)] = np.inf
    costs[np.isin(times_s, footage.file_edges_s)] = 0  # A file's own ends split nothing.

    sides = []
    for way in (-1, 1):
        total = costs + _picture_costs(footage, times_s, way, budget_s)
        cells = (times_s / min(0.5, budget_s / 12)).astype(int)
        order = np.lexsort((total, cells))
        keep = natural.copy()
        keep[order[np.diff(cells[order], prepend=-1) > 0]] = True
        spoken = sentence_points(footage, way, budget_s)
        spoken_costs = spoken.costs + _picture_costs(footage, spoken.times_s, way, budget_s)
        both = Points(
            np.append(times_s[keep], spoken.times_s), np.append(total[keep], spoken_costs)
        )
        both = both[np.lexsort((both.costs, both.times_s))]
        sides.append(both[np.diff(both.times_s, prepend=-1) > 0].cheaper_than(np.inf))
    return sides[0], sides[1]


def sentence_points(footage: Footage, way: int, budget_s: float = np.inf) -> Points:
    """The quietest time near each sentence's start (`way` -1) or its end (`way` 1)."""
    edges_s = footage.sentences[:, [int(way > 0)]]
    cores = footage.sentences + np.array([_SLACK_S, -_SLACK_S])
    tried_s = (edges_s + way * _OUTWARD_S).clip(0, footage.duration_s)
    if len(footage.cuts_s):
        tried_s = np.where(_OUTWARD_S == 0, tried_s, snap(tried_s, footage.cuts_s, reach_s=0.02))
    harm, within = footage.speech_cost_at(tried_s), inside(footage.sentences, tried_s)
    ranks = 0.1 * harm + np.where(within, 0.2, 0.02) * np.abs(_OUTWARD_S)
    # To spare a flash, a sentence gives up only what the voice detector found to be a pause.
    pause = ~within | ((harm < FLAW) & footage.speech_cost.any())
    flash, as_timed = (_shown_s(footage.cuts_s, at_s, way) < FLASH_S for at_s in (tried_s, edges_s))
    ranks += 0.3 * (flash | (as_timed & ~pause))
    tight = np.diff(footage.sentences) + 2 * _OUTWARD_S[-1] > budget_s
    ranks[(inside(cores, tried_s) | tight) & (_OUTWARD_S != 0)] = np.inf
    best = np.arange(len(edges_s)), ranks.argmin(1)
    # Speech is cut on a frame only where that takes nothing from a sentence.
    frames_s = snap(tried_s[best], np.append(footage.frame_times_s, footage.duration_s))
    times_s = np.where(inside(footage.sentences, frames_s), tried_s[best], frames_s).round(3)
    return Points(times_s, 0.03 * harm[best] + _OVERLAP * inside(cores, edges_s[:, 0]))


def _picture_costs(footage: Footage, times_s: np.ndarray, way: int, budget_s: float) -> np.ndarray:
    """The cost of a flash of another shot, and of splitting an event that could be kept whole."""
    shown_s = _shown_s(footage.cuts_s, times_s, way)
    flashes = _FLASH * (shown_s < FLASH_S) + _BRIEF_SHOT * (shown_s < 2 * FLASH_S)
    flashes += _JOLT * (_shown_s(footage.jolts_s, times_s, way) < FLASH_S)
    flashes[np.isin(times_s, footage.fixed_events)] = 0
    whole, others = footage.fixed_events, footage.events
    whole = whole[np.diff(whole)[:, 0] <= max(budget_s, LONGEST_EVENT_S)]
    others = others[np.diff(others)[:, 0] <= budget_s]
    splits = np.where(inside(whole, times_s), _SPLIT_EVENT, _SPLIT_SOUND * inside(others, times_s))
    return flashes + splits


def _shown_s(changes_s: np.ndarray, times_s: np.ndarray, way: int) -> np.ndarray:
    """How long the picture lasts after a start (`way` -1), or has lasted before a stop (1)."""
    changes_s = np.concatenate([[-np.inf], changes_s, [np.inf]])
    if way < 0:
        return changes_s[np.searchsorted(changes_s, times_s + 1e-4)] - times_s
    return times_s - changes_s[np.searchsorted(changes_s, times_s - 1e-4) - 1]
