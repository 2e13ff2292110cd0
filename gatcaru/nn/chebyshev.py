"""Chebyshev pooling (Eq. 1)."""

from torch import Tensor, nn
from torch.nn import functional as F


class ChebyshevPool(nn.Module):
    """A pooling layer: Cantelli's bound on the chance that a value reaches the largest.

        y = var / (var + (softplus(max) - mean)^2),  in [0, 1)

    Args:
        dim: The axis that is pooled to size 1; by default a map's channels.

    Example:
        >>> ChebyshevPool()(torch.rand(2, 512, 8, 8)).shape
        torch.Size([2, 1, 8, 8])
    """

    def __init__(self, dim: int = -3) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, x: Tensor) -> Tensor:
        mean = x.mean(self.dim, keepdim=True)
        # Centring first matters: the mean of squares loses the variance in float32.
        variance = (x - mean).square().mean(self.dim, keepdim=True)
        gap = F.softplus(x.amax(self.dim, keepdim=True)) - mean
        return variance / (variance + gap.square() + 1e-6)
