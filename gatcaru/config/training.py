"""Settings of the training of scores."""

from typing import Literal

from pydantic import (
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
)

from gatcaru.config.section import Fraction, Section


class TrainConfig(Section):
    """The settings of how the scores are learned."""

    learn: Literal["auto", "scores", "captions", "both"] = "auto"
    """`auto` learns what the stores have labels for, or scores by REINFORCE if they have none."""
    init: str | None = None
    """A run to fine-tune; `default` is the shipped checkpoint."""
    epochs: PositiveInt = 30
    """At most this many passes over the videos."""
    patience: PositiveInt = 5
    """Stop after this many epochs without a better validation result."""
    validation: Fraction = 0.2
    """Share of the training videos held out where a store marks none for validation."""
    hold_out_test: bool = True
    """Leave the stores' test videos alone. A final model may learn from them too."""
    batch_size: PositiveInt = 1
    """Videos in a batch, for each process."""
    lr: PositiveFloat = 1e-3
    """AdamW's learning rate."""
    weight_decay: NonNegativeFloat = 0.01
    """AdamW's weight decay."""
    average: Fraction = 0.98
    """Decay of the running average of the weights, which is what is validated and saved."""
    term: Literal["correlation", "ranking", "none"] = "correlation"
    """What is added to the regression loss."""
    regression: NonNegativeFloat = 0.1
    """Weight of the squared error beside that term."""
    reinforce: NonNegativeFloat = 0.1
    """Weight of REINFORCE on videos without labels."""
