"""Features of a step's place in its video, and of its likeness to the other steps."""

import math
from collections.abc import Collection, Iterable, Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from gatcaru.nn.batch import Batch
from gatcaru.nn.masks import centre
from gatcaru.nn.pooling import is_raw
from gatcaru.streams import Shapes

CONTEXT_SIZE = 10
_EDGE_S = 6.0  # About how long titles and credits last.


def context(vectors: Tensor, batch: Batch) -> Tensor:
    """Centred measurements (B, T, CONTEXT_SIZE), from one stream's centred vectors (B, T, size).

    Six say where the step lies. Four say how far it is from the video's mean and from the step
    before, and how much of the video resembles it.
    """
    mask, times_s, durations_s = batch.mask, batch.times_s, batch.durations_s[:, None]
    place = [(math.pi * order * times_s / durations_s).cos() for order in (1, 2, 3, 4)]
    place += [(-times_s / _EDGE_S).exp(), ((times_s - durations_s).clamp(max=0) / _EDGE_S).exp()]
    unit = F.normalize(vectors, dim=-1, eps=1e-2)
    likeness = (unit @ unit.transpose(1, 2)).float().relu()  # Zero at the padding.
    lengths = batch.lengths[:, None]
    relations = [
        vectors.norm(dim=-1),
        vectors.diff(dim=1, prepend=vectors[:, :1]).norm(dim=-1),
        likeness.sum(-1) / lengths,
        likeness.pow(3).sum(-1) / lengths,
    ]
    return centre(torch.stack(place + relations, dim=-1), mask)


def context_streams(
    shapes: Shapes, videos: Iterable[Collection[str]] = (), known: Sequence[str] = ()
) -> tuple[str, ...]:
    """The streams on which the likeness between steps is measured.

    The first is the picture, or else the first stream that needs no trunk. `videos` are the names
    of each training video's streams. Their speech is added, since a talk is built otherwise than a
    film, and so is the first stream of any video that has none of those. `known` streams are kept.
    """
    usable = [name for name, shape in shapes.items() if not is_raw(shape)]
    usable.sort(key=lambda name: name in ("sound", "motion"))
    chosen = [*known] or usable[:1]
    for names in videos:
        own = [name for name in usable if name in names]
        if "speech" in own and "speech" not in chosen:
            chosen.append("speech")
        if not set(own) & set(chosen):
            chosen += own[:1]
    return tuple(chosen)
