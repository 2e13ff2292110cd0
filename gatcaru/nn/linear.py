"""The ridge baseline."""

from collections.abc import Iterable

from torch import Tensor

from gatcaru.config import Config
from gatcaru.nn.batch import Batch
from gatcaru.nn.head import Head
from gatcaru.nn.pooling import centred, pooled
from gatcaru.nn.ridge import Ridge
from gatcaru.streams import Shapes


class LinearHead(Head):
    """Ridge regression on the pooled, centred streams. It takes the arguments of `Head`."""

    fixed_epochs = 0

    def __init__(self, shapes: Shapes, config: Config) -> None:
        super().__init__(shapes, config)
        sizes = {name: shape[0] for name, shape in shapes.items()}
        self.ridge = Ridge(sizes, config.model.ridge, config.model.smooth_s)

    def forward(self, batch: Batch) -> Tensor:
        return self.ridge(centred(pooled(batch), batch), batch)

    def fit(self, batches: Iterable[Batch]) -> None:
        self.ridge.fit((centred(pooled(batch), batch), batch) for batch in batches)
