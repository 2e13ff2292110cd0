"""The layers that turn one stream into a vector for each step."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from gatcaru.config.model import ModelConfig
from gatcaru.nn.masks import step_mask
from gatcaru.nn.pooling import condition, is_raw
from gatcaru.nn.sam import SpatialAttention, attend
from gatcaru.nn.vggrenet import VGGreNet

_TRUNK_STEPS = 128


class Branch(nn.Module):
    """The encoder of one stream, chosen by the stream's shape.

    Pixels and log-mel patches go through VGGreNet and SAM, and a frozen backbone's maps through
    SAM alone. Vectors need neither.
    """

    def __init__(self, shape: Sequence[int], config: ModelConfig) -> None:
        super().__init__()
        self.trunk = VGGreNet(shape[0], config.vggrenet_width) if is_raw(shape) else None
        spatial = config.sam and len(shape) == 3
        self.sam = SpatialAttention(chebyshev=config.chebyshev) if spatial else None
        self.size = self.trunk.channels if self.trunk else shape[0]

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor | None]:
        """Conditioned vectors (B, T, size), and SAM's weights. An absent stream has length 0."""
        if not lengths.any():
            return x.new_zeros(*x.shape[:2], self.size), None
        if self.trunk:
            x = self._maps(self.trunk, x, step_mask(x, lengths))
        if not self.sam:
            return condition(x.mean((3, 4)) if x.ndim == 5 else x), None
        weights = self.sam(x, lengths)
        return condition(attend(x, weights)), weights

    def _maps(self, trunk: VGGreNet, x: Tensor, mask: Tensor) -> Tensor:
        """Only real steps go in, since padding would spoil BatchNorm's statistics."""
        real = x[mask]
        # Activations are made again for the backward pass, a part at a time, to bound memory.
        parts = real.tensor_split(-(-len(real) // _TRUNK_STEPS))
        encoded = torch.cat([checkpoint(trunk.maps, part, use_reentrant=False) for part in parts])
        maps = encoded.new_zeros(*mask.shape, *encoded.shape[1:])
        maps[mask] = encoded
        return maps
