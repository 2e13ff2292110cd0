"""The base class of the models that score steps."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from gatcaru.config import Config
from gatcaru.nn.batch import Batch
from gatcaru.nn.pooling import pooled
from gatcaru.streams import Shapes


class Head(nn.Module):
    """A model that scores the steps of a video. A subclass needs only `__init__` and `forward`.

    Args:
        shapes: Each stream's shape at one step.
        config: All the settings of the training.

    Example:
        >>> class Mine(Head):
        ...     def __init__(self, shapes, config):
        ...         super().__init__(shapes, config)
        ...         self.layer = torch.nn.Linear(shapes["texture"][0], 1)
        ...
        ...     def forward(self, batch):
        ...         return self.layer(batch.streams["texture"]).squeeze(-1)
        >>> gatcaru.train("stores/tvsum", "runs/mine", head=Mine)
    """

    fixed_epochs: int | None = None
    """Set this to train for exactly so many epochs, without validation or averaged weights."""

    average_weights: bool = False
    """Set this to average the weights even so."""

    def __init__(self, shapes: Shapes, config: Config) -> None:
        super().__init__()
        self.shapes, self.config = shapes, config

    def forward(self, batch: Batch) -> Tensor:
        """Scores (B, T) on any scale, higher for more important steps; anything at the padding."""
        raise NotImplementedError

    def fit(self, batches: Iterable[Batch]) -> None:
        """Set what is computed from the data directly, such as a ridge solution or a mean.

        Called with the training videos before the first epoch, and with the validation videos
        too after the last.
        """

    def loss(self, batch: Batch) -> Tensor | None:
        """A loss of the head's own, in place of the configured objective."""
        return None

    def parameter_groups(self) -> list[dict[str, Any]]:
        """The optimiser's parameter groups, each of which may have its own learning rate."""
        return [{"params": [p for p in self.parameters() if p.requires_grad]}]

    def encode(self, batch: Batch) -> Tensor:
        """What the word decoder sees of each step: (B, T, any size)."""
        return torch.cat(list(pooled(batch).values()), dim=-1)

    def heat(self, batch: Batch) -> Tensor | None:
        """Where in each step's picture the head looks, (B, T, height, width), if it can say."""
        return None
