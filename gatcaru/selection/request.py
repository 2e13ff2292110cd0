"""What a user asks for, and the clips that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gatcaru.selection.clips import select_clips, select_moments
from gatcaru.selection.footage import Footage
from gatcaru.selection.length import Length
from gatcaru.times import Span


@dataclass(frozen=True)
class Request:
    """A length or a number of moments to keep, and the matches of a query with their scores."""

    length: Length = field(default_factory=Length)
    top: int | None = None
    hits: Sequence[tuple[Span, float]] = ()


def select(footage: Footage, request: Request) -> list[Span]:
    """The clips of the cut, in order."""
    budget_s = request.length.budget_s(footage.duration_s)
    if request.hits:
        footage = footage.favouring([s for s, _ in request.hits], np.full(len(request.hits), 3.0))
    return select_moments(footage, request.top) if request.top else select_clips(footage, budget_s)


def scene_spans(footage: Footage, clips: Sequence[Span]) -> list[Span]:
    """Scenes that tile the timeline, each wholly inside or outside the clips."""
    return list(pairwise(np.union1d(footage.scene_edges_s, np.ravel(clips).round(3)).tolist()))
