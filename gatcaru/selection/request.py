"""What a user asks for, and the clips that answer it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gatcaru.scenes.boundaries import FLASH_S, SHORTEST_CLIP_S
from gatcaru.selection.clips import fill
from gatcaru.selection.edit import Edit
from gatcaru.selection.footage import Footage
from gatcaru.selection.length import LEAST_DEFAULT_S, Length
from gatcaru.selection.moments import add_moments
from gatcaru.selection.points import LONGEST_EVENT_S
from gatcaru.selection.required import best_window, keep
from gatcaru.times import Span

_MOMENT_S = 4.0


@dataclass(frozen=True)
class Request:
    """A length or a number of moments to keep, and a query's hits with how well each matches."""

    length: Length = field(default_factory=Length)
    top: int | None = None
    hits: Sequence[tuple[Span, float]] = ()


def select(footage: Footage, request: Request) -> list[Span]:
    """Choose the clips of a cut.

    Args:
        footage: The scored timeline.
        request: How much to keep. Its hits are kept first, from the best down.

    Returns:
        At least one clip. They are in order, apart, and within the length unless that is `auto`.

    Example:
        >>> select(footage, Request(Length.parse("10s")))  # doctest: +SKIP
        [(12.4, 17.0), (41.2, 46.36)]
    """
    hits = [span for span, _ in sorted(request.hits, key=lambda hit: -hit[1])]
    budget_s = request.length.budget_s(footage.duration_s)
    if request.top:
        edit = _moments(footage, request.top, hits)
    elif budget_s >= footage.duration_s:
        whole = request.length.kind == "stated" and request.length.share == 1
        return [(0.0, footage.duration_s) if whole else _without_flashes(footage)]
    elif request.length.kind == "auto":
        edit = _every_event(footage, request.length, hits)
    else:
        edit = Edit(footage, budget_s, _ideal_s(footage, budget_s))
        # Every hit gets its best part before any gets more.
        for longest_s in (max(edit.ideal_s, budget_s / max(len(hits), 1)), math.inf):
            for hit in hits:
                if edit.room_s > 0.1:
                    keep(edit, hit, longest_s)
        fill(edit, stated=request.length.kind == "stated")
    stated = request.length.kind == "stated"
    return edit.clips or [
        _last_resort(edit, budget_s if stated else min(budget_s, LEAST_DEFAULT_S))
    ]


def _ideal_s(footage: Footage, budget_s: float) -> float:
    """A good length for a clip: longer in a longer cut, but short enough to show many files."""
    per_file_s = budget_s / (len(footage.joins_s) + 1)
    return float(np.clip(min(0.9 * math.sqrt(budget_s), per_file_s), 3, 12))


def _moments(footage: Footage, count: int, hits: list[Span]) -> Edit:
    edit = Edit(footage, footage.duration_s, _MOMENT_S, whole_s=LONGEST_EVENT_S)
    for hit in hits:
        if len(edit.clips) < count:
            keep(edit, hit, 3 * _MOMENT_S)
    add_moments(edit, count)
    return edit


def _every_event(footage: Footage, length: Length, hits: list[Span]) -> Edit:
    """Every event and hit. Footage that is neither that nor idle gets its usual share."""
    action_s = np.diff(footage.fixed_events).sum()
    usual_s = length.share * (footage.duration_s - np.diff(footage.idle).sum() - action_s)
    usual_s = max(usual_s, 0 if action_s else length.seconds)
    edit = Edit(footage, usual_s + action_s, _ideal_s(footage, usual_s), whole_s=math.inf)
    edit.budget_s = footage.duration_s
    for span in (*footage.events, *hits):
        keep(edit, span)
    edit.budget_s = max(usual_s + action_s, edit.filled_s)
    fill(edit, stated=False)
    return edit


def _without_flashes(footage: Footage) -> Span:
    """The whole timeline, less a few frames of another shot at either end."""
    cuts_s, duration_s = np.setdiff1d(footage.cuts_s, footage.joins_s), footage.duration_s
    start_s = float(cuts_s[cuts_s < FLASH_S].max(initial=0))
    end_s = float(cuts_s[cuts_s > duration_s - FLASH_S].min(initial=duration_s))
    return (start_s, end_s) if end_s - start_s >= SHORTEST_CLIP_S else (0.0, duration_s)


def _last_resort(edit: Edit, length_s: float) -> Span:
    """One clip of footage that is all idle, all black, or shorter than a clip."""
    duration_s = edit.footage.duration_s
    whole_ms = max(1, int(min(length_s, duration_s) * 1000 + 1e-6))
    start_s, end_s = best_window(edit, (0, duration_s), whole_ms / 1000)
    return round(start_s, 3), min(round(end_s, 3), duration_s)
