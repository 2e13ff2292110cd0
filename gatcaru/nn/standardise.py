"""Bringing each channel of concatenated streams to zero mean and about unit variance."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn


class Standardise(nn.Module):
    """A layer that standardises channels by the statistics of the training videos.

    A stream that a video lacks is all zeros. It stays so, and does not count in the statistics.

    Args:
        sizes: The number of channels in each of the concatenated streams.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, sizes: Sequence[int]) -> None:
        super().__init__()
        self.sizes = list(sizes)
        self.register_buffer("mean", torch.zeros(sum(sizes)))
        self.register_buffer("scale", torch.ones(sum(sizes)))

    def forward(self, x: Tensor) -> Tensor:
        """(batch, steps, channels) to the same shape."""
        return (x - self.mean) * self.scale * self._present(x)

    @torch.no_grad()
    def fit(self, videos: Iterable[Tensor]) -> None:
        """Measure videos, each (1, steps, channels). A layer that was fitted before stays."""
        if self.mean.any():
            return
        sums = torch.zeros(3, len(self.mean), dtype=torch.float64)
        for video in videos:
            x = video[0].cpu().double()
            sums += torch.stack([self._present(x[None])[0, 0] * len(x), x.sum(0), (x * x).sum(0)])
        mean, square = sums[1:] / sums[0].clamp(min=1)
        deviation = (square - mean**2).clamp(min=0).sqrt()
        self.mean.copy_(mean.float())
        # A channel that hardly varied in training must not be magnified when it does.
        self.scale.copy_(1 / (deviation + 0.1 * deviation.mean() + 1e-6).float())

    def _present(self, x: Tensor) -> Tensor:
        parts = x.split(self.sizes, dim=-1)
        return torch.cat([p.any((1, 2), keepdim=True).expand_as(p[:, :1]) for p in parts], dim=-1)
