"""CAAN's fully convolutional sequence network (its Figure 2)."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def _double(before: int, after: int) -> nn.Sequential:
    return nn.Sequential(
        *(nn.Conv1d(before, after, 3, padding=1), nn.BatchNorm1d(after), nn.ReLU()),
        *(nn.Conv1d(after, after, 3, padding=1), nn.BatchNorm1d(after), nn.ReLU()),
    )


class FCSN(nn.Module):
    """A U-Net over time: four halvings, then four doublings that each take a skip connection.

    Args:
        size: The number of channels that go in and come out.
        width: The number of channels in the first stage. Each halving doubles it.

    Example:
        >>> FCSN(1024)(torch.rand(1, 100, 1024)).shape
        torch.Size([1, 100, 1024])
    """

    def __init__(self, size: int, width: int = 64) -> None:
        super().__init__()
        levels = list(pairwise(width * 2**level for level in range(5)))
        self.first = _double(size, width)
        self.down = nn.ModuleList(_double(narrow, wide) for narrow, wide in levels)
        self.up = nn.ModuleList(nn.ConvTranspose1d(w, n, 2, stride=2) for n, w in levels[::-1])
        self.merge = nn.ModuleList(_double(wide, narrow) for narrow, wide in levels[::-1])
        self.last = nn.Conv1d(width, size, 1)

    def forward(self, x: Tensor) -> Tensor:
        """(batch, steps, size) to the same shape."""
        steps = x.shape[1]
        # At least 32, so that BatchNorm has two values at the bottom.
        x = self.first(F.pad(x.transpose(1, 2), (0, max(32 - steps, -steps % 16))))
        skips = []
        for down in self.down:
            skips.append(x)
            x = down(F.max_pool1d(x, 2))
        for up, merge in zip(self.up, self.merge, strict=True):
            x = merge(torch.cat([up(x), skips.pop()], dim=1))
        return self.last(x)[..., :steps].transpose(1, 2)
