"""The spatial attention module (Eq. 2)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gatcaru.nn.chebyshev import ChebyshevPool
from gatcaru.nn.masks import spread, step_mask


class SpatialAttention(nn.Module):
    """A layer that weights each position of each step's feature map.

        v = sigmoid(conv3x3(relu(conv7x7([ChebyPool(f), MaxPool(f)]))))

    The 7x7 convolution also spans the step before and the step after, so it can follow motion.

    Args:
        hidden: The number of channels between the two convolutions.
        chebyshev: Whether to use Chebyshev pooling; otherwise the channels' mean.

    Example:
        >>> SpatialAttention()(torch.rand(2, 50, 512, 8, 8)).shape
        torch.Size([2, 50, 8, 8])
    """

    def __init__(self, hidden: int = 4, *, chebyshev: bool = True) -> None:
        super().__init__()
        self.chebyshev = ChebyshevPool() if chebyshev else None
        self.wide = nn.Conv2d(3 * 2, hidden, 7, padding=3)
        self.narrow = nn.Conv2d(hidden, 1, 3, padding=1)

    def forward(self, maps: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(batch, steps, channels, height, width) to weights (batch, steps, height, width)."""
        first = self.chebyshev(maps) if self.chebyshev else maps.mean(2, keepdim=True)
        pooled = torch.cat([first, maps.amax(2, keepdim=True)], dim=2)  # (B, T, 2, H, W)
        # A bound lies in [0, 1) and a maximum has any size: scale both by their mean.
        pooled = pooled / (pooled.abs().mean((3, 4), keepdim=True) + 1e-6) - 1
        pooled = pooled * spread(step_mask(maps, lengths), pooled)
        padded = F.pad(pooled, (0, 0, 0, 0, 0, 0, 1, 1))
        neighbours = torch.cat([padded[:, :-2], pooled, padded[:, 2:]], dim=2).flatten(0, 1)
        logits = self.narrow(self.wide(neighbours).relu())  # (B * T, 1, H, W)
        return logits.sigmoid().reshape(*maps.shape[:2], *maps.shape[3:])


def attend(maps: Tensor, weights: Tensor) -> Tensor:
    """Average maps (..., channels, height, width) under weights (..., height, width)."""
    shares = weights.flatten(-2) / (weights.sum((-2, -1))[..., None] + 1e-6)
    return (shares.unsqueeze(-2) @ maps.flatten(-2).transpose(-1, -2)).squeeze(-2)
