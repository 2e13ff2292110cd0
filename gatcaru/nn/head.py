"""The contract that every head meets."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from gatcaru.config import Config
from gatcaru.nn.batch import Batch
from gatcaru.nn.pooling import pooled
from gatcaru.streams import Shapes


class Head(nn.Module):
    """Scores the steps of a video. A subclass needs only `__init__` and `forward`."""

    fixed_epochs: int | None = None
    """Set this to train for exactly so many epochs, without validation or averaged weights."""

    def __init__(self, shapes: Shapes, config: Config) -> None:
        super().__init__()
        self.shapes, self.config = shapes, config

    def forward(self, batch: Batch) -> Tensor:
        """Scores (B, T) on any scale, higher for more important steps; anything at the padding."""
        raise NotImplementedError

    def fit(self, batches: Iterable[Batch]) -> None:
        """Set whatever has a closed form.

        Called with the training videos before the first epoch, and with the validation videos
        too after the last.
        """

    def loss(self, batch: Batch) -> Tensor | None:
        """A loss of the head's own, in place of the configured objective."""
        return None

    def parameter_groups(self) -> list[dict[str, Any]]:
        """What the optimiser is given."""
        return [{"params": [p for p in self.parameters() if p.requires_grad]}]

    def encode(self, batch: Batch) -> Tensor:
        """What the word decoder sees of each step: (B, T, any size)."""
        return torch.cat(list(pooled(batch).values()), dim=-1)

    def heat(self, batch: Batch) -> Tensor | None:
        """Where in each step's picture the head looks, (B, T, height, width), if it can say."""
        return None
