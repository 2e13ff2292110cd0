"""Audio-visual fusion."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn


class Fusion(nn.Module):
    """A layer that joins one vector from each stream into a node.

        h = sum over streams of W_s x_s,    node = h + FFN(LayerNorm(h))

    The sum is a linear layer on the concatenated streams. It has no bias, so a stream that is
    absent, or zeroed for one video, adds exactly nothing.

    Args:
        sizes: The number of channels in each stream.
        width: The size of a node.
        dropout: The share of the streams' values that training drops.

    Example:
        >>> Fusion({"picture": 512, "sound": 128}, 64)({"picture": torch.rand(2, 50, 512)}).shape
        torch.Size([2, 50, 64])
    """

    def __init__(self, sizes: Mapping[str, int], width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.projections = nn.ModuleDict(
            {f"of_{name}": nn.Linear(size, width, bias=False) for name, size in sizes.items()}
        )
        self.dropout = nn.Dropout(dropout)
        self.subnet = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
        )

    def forward(self, vectors: Mapping[str, Tensor]) -> Tensor:
        """Streams of (batch, steps, size) to nodes (batch, steps, width)."""
        parts = [self.projections[f"of_{name}"](self.dropout(x)) for name, x in vectors.items()]
        joined = torch.stack(parts).sum(0)
        return joined + self.subnet(joined)
