"""VGGreNet: VGG whose last stage is one block, reused until the map is a point."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F

_NORMED_PASSES = 4


def _stage(*channels: int) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for before, after in pairwise(channels):
        layers += [
            nn.Conv2d(before, after, 3, padding=1, bias=False),
            nn.BatchNorm2d(after),
            nn.ReLU(inplace=True),
        ]
    return layers


class VGGreNet(nn.Module):
    """An encoder of pictures or log-mel patches of any size into `8 * width` channels.

    The reused block shares its convolutions between passes but not its BatchNorms: each pass sees
    another distribution, so shared statistics would make evaluation differ from training.

    Args:
        in_channels: 3 for pictures, or 1 for log-mel patches.
        width: The number of channels in the first stage.
        block_depth: The number of convolutions in the reused block.

    Example:
        >>> VGGreNet(width=8)(torch.rand(2, 3, 96, 96)).shape
        torch.Size([2, 64])
    """

    def __init__(self, in_channels: int = 3, width: int = 64, block_depth: int = 2) -> None:
        super().__init__()
        self.channels = 8 * width
        self.stem = nn.Sequential(
            *_stage(in_channels, width, width),
            nn.MaxPool2d(2, ceil_mode=True),
            *_stage(width, 2 * width, 2 * width),
            nn.MaxPool2d(2, ceil_mode=True),
            *_stage(2 * width, 4 * width, 4 * width, 4 * width),
            nn.MaxPool2d(2, ceil_mode=True),
            *_stage(4 * width, self.channels),
        )
        self.block = nn.ModuleList(
            nn.Conv2d(self.channels, self.channels, 3, padding=1, bias=False)
            for _ in range(block_depth)
        )
        self.norms = nn.ModuleList(
            nn.BatchNorm2d(self.channels) for _ in range(_NORMED_PASSES * block_depth)
        )

    def forward(self, x: Tensor) -> Tensor:
        """(batch, in_channels, height, width) to (batch, channels)."""
        return self.maps(x, side=1).flatten(1)

    def maps(self, x: Tensor, side: int = 8) -> Tensor:
        """The first map of the reused block that is at most `side` high and wide."""
        x = self.stem(x)
        passes = 0
        while passes == 0 or max(x.shape[2:]) > side:
            first = min(passes, _NORMED_PASSES - 1) * len(self.block)
            for index, convolution in enumerate(self.block):
                x = self.norms[first + index](convolution(x)).relu()
            x = F.max_pool2d(x, 2, ceil_mode=True)
            passes += 1
        return x
