"""Sparse graphs over the steps of a padded batch, and attention along their edges.

A graph is given by each step's sources (batch, steps, k), of which some may lie outside the video.
"""

import torch
from torch import Tensor
from torch.nn import functional as F


def window_sources(nodes: Tensor, mask: Tensor, reach: int) -> Tensor:
    """Join each step to itself and to `reach` steps on each side."""
    steps, reach = torch.arange(mask.shape[1], device=mask.device), min(reach, mask.shape[1] - 1)
    sources = steps[:, None] + torch.arange(-reach, reach + 1, device=mask.device)
    return sources.expand(len(mask), -1, -1)


def knn_sources(nodes: Tensor, mask: Tensor, k: int) -> Tensor:
    """Join each step to itself and to the `k` steps nearest by cosine."""
    unit = F.normalize(nodes, dim=-1)
    likeness = (unit @ unit.transpose(1, 2)).masked_fill(~mask[:, None], -torch.inf)
    return likeness.topk(min(k + 1, mask.shape[1])).indices


SOURCES = {"window": window_sources, "knn": knn_sources}


def attend(query: Tensor, key: Tensor, value: Tensor, sources: Tensor, mask: Tensor) -> Tensor:
    """The messages of Eq. 3 and 4. They and the inputs are (batch, steps, heads, size)."""
    real = (sources >= 0) & (sources < mask.sum(1)[:, None, None])
    videos = torch.arange(len(mask), device=mask.device)[:, None, None]
    rows = videos * mask.shape[1] + sources * real
    # Unlike indexing's, the gradient of `index_select` is summed in a fixed order on a CPU.
    keys, values = (
        x.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, rows.shape)
        for x in (key, value)
    )  # (batch, steps, k, heads, size)
    logits = (query[:, :, None] * keys).sum(-1) * query.shape[-1] ** -0.5
    # Padding has no real source, and minus infinity would give it weights that are not numbers.
    weights = logits.masked_fill(~real[..., None], torch.finfo(logits.dtype).min).softmax(2)
    return (weights[..., None] * values).sum(2) * mask[..., None, None]
