"""Sparse graphs over the steps of a padded batch, and attention along their edges."""

import torch
from torch import Tensor
from torch.nn import functional as F
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax


def window_edges(nodes: Tensor, mask: Tensor, reach: int) -> Tensor:
    """Join each step to itself and to `reach` steps on each side."""
    steps = torch.arange(mask.shape[1], device=mask.device)
    sources = steps[:, None] + torch.arange(-reach, reach + 1, device=mask.device)
    return _edges(sources.expand(len(mask), -1, -1), mask)


def knn_edges(nodes: Tensor, mask: Tensor, k: int) -> Tensor:
    """Join each step to itself and to the `k` steps nearest by cosine."""
    unit = F.normalize(nodes, dim=-1)
    likeness = (unit @ unit.transpose(1, 2)).masked_fill(~mask[:, None], -torch.inf)
    return _edges(likeness.topk(min(k + 1, mask.shape[1])).indices, mask)


EDGES = {"window": window_edges, "knn": knn_edges}


def _edges(sources: Tensor, mask: Tensor) -> Tensor:
    """Sources (batch, steps, k) of each step to (2, edges), over the flattened batch."""
    real = (sources >= 0) & (sources < mask.sum(1)[:, None, None]) & mask[..., None]
    video, target, _ = real.nonzero(as_tuple=True)
    return torch.stack([sources[real], target]) + video * mask.shape[1]


class DotProductMessages(MessagePassing):
    """A message-passing layer for Eq. 3 and 4. Its tensors are (nodes, heads, size)."""

    def __init__(self) -> None:
        super().__init__(aggr="add", node_dim=0)

    def forward(self, query: Tensor, key: Tensor, value: Tensor, edges: Tensor) -> Tensor:
        return self.propagate(edges, query=query, key=key, value=value)

    def message(self, query_i: Tensor, key_j: Tensor, value_j: Tensor, index: Tensor) -> Tensor:
        logits = (query_i * key_j).sum(-1) * query_i.shape[-1] ** -0.5
        return softmax(logits, index)[..., None] * value_j
