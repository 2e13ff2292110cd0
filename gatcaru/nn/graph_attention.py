"""Attention over the graph of a video's steps (Eq. 3 and 4)."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gatcaru.nn.aft import AFT
from gatcaru.nn.masks import step_mask
from gatcaru.nn.sparse_graph import SOURCES, attend


class GraphAttention(nn.Module):
    """Multi-head attention between nodes, followed by AFT.

        a_ij = softmax over j of (W_q v_i . W_k v_j) / sqrt(d),   message_i = sum_j a_ij W v_j

    A complete graph runs as one fused kernel, and a sparse one visits only its edges.

    Args:
        width: The size of a node.
        heads: The number of attention heads, which must divide `width`.
        graph: Whether a step attends to all steps, to those near it in time, or to the most alike.
        neighbours: The steps on each side in a `window` graph, or the k of a `knn` graph.
        aft: Whether AFT gates the messages.

    Example:
        >>> GraphAttention(64)(torch.rand(2, 50, 64), torch.tensor([50, 31])).shape
        torch.Size([2, 50, 64])
    """

    def __init__(
        self,
        width: int,
        heads: int = 4,
        *,
        graph: Literal["complete", "window", "knn"] = "complete",
        neighbours: int = 8,
        aft: bool = True,
    ) -> None:
        super().__init__()
        self.heads, self.graph, self.neighbours = heads, graph, neighbours
        self.project = nn.Linear(width, 3 * width)
        self.aft = AFT(width, gated=aft)

    def forward(self, nodes: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(batch, steps, width) to the same shape."""
        return self.aft(*self.exchange(nodes, lengths))

    def exchange(self, nodes: Tensor, lengths: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Each node's value and the message it gets, both (batch, steps, heads, width / heads)."""
        mask = step_mask(nodes, lengths)
        query, key, value = self.project(nodes).unflatten(-1, (3, self.heads, -1)).unbind(2)
        if self.graph == "complete":
            query, key, by_head = (part.transpose(1, 2) for part in (query, key, value))
            fused = F.scaled_dot_product_attention(query, key, by_head, mask[:, None, None])
            return value, fused.transpose(1, 2)
        with torch.no_grad():
            sources = SOURCES[self.graph](nodes, mask, self.neighbours)
        return value, attend(query, key, value, sources, mask)
