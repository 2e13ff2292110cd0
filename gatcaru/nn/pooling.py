"""From a stream of any shape to a well-scaled vector for each step."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn import functional as F

from gatcaru.nn.batch import Batch
from gatcaru.nn.masks import centre, spread

EMBEDDING_SIZE = 32
"""From this size on, a vector is an embedding, whose direction matters. A smaller one is a set
of measurements, whose sizes do."""


def is_raw(shape: Sequence[int]) -> bool:
    """Whether a stream holds pixels or log-mel patches, which no trunk has encoded."""
    return len(shape) == 3 and shape[0] <= 3


def condition(vectors: Tensor) -> Tensor:
    """Take an embedding's signed root, so that no channel dominates, and give it unit length."""
    if vectors.shape[-1] < EMBEDDING_SIZE:
        return vectors
    return F.normalize(vectors * (vectors.abs() + 1e-4).rsqrt(), dim=-1)


def pooled(batch: Batch) -> dict[str, Tensor]:
    """Each stream as conditioned vectors (B, T, channels), with maps averaged."""
    return {
        name: condition(x.mean((3, 4)) if x.ndim == 5 else x)
        if batch.present[name].any()
        else x.new_zeros(x.shape[:3])
        for name, x in batch.streams.items()
    }


def centred(vectors: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
    """Take each video's mean from its vectors: a score says how a step stands out in its video.

    A stream that no video of the batch has is left out.
    """
    mask = batch.mask
    return {
        name: centre(x, mask & spread(batch.present[name], mask))
        for name, x in vectors.items()
        if batch.present[name].any()
    }
