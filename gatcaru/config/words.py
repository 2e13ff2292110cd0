"""Settings of the word decoder."""

from typing import Annotated

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
)

from gatcaru.config.section import Fraction, Section


class WordConfig(Section):
    """The settings of the Bi-CARU word decoder and of its training."""

    width: Annotated[int, Field(gt=0, multiple_of=2)] = 256
    """Size of a word's embedding and of the decoder's state."""
    dropout: Fraction = 0.4
    """Share of the features, the embeddings and the outputs that training drops."""
    min_count: PositiveInt = 3
    """Rarer words are left out of a vocabulary of over 1,000 words."""
    max_words: PositiveInt = 20
    """Longer captions are cut in training, and none is written."""
    beams: PositiveInt = 15
    """Width of the beam search."""
    epochs: PositiveInt = 30
    """At most this many passes over the captions."""
    patience: PositiveInt = 3
    """Stop after this many epochs without a lower validation loss."""
    batch_size: PositiveInt = 16
    """Scenes in a batch, each with up to five of its captions."""
    lr: PositiveFloat = 2e-3
    """AdamW's learning rate."""
    guidance: NonNegativeFloat = 3.0
    """How strongly the word ridge steers the beam search, beside the decoder's own odds."""
    guide_once: bool = False
    """Stop steering toward a word once it is written. Strong guidance repeats words otherwise."""
    agreement: NonNegativeFloat = 1.0
    """How much reranking favours a caption that has the words that the ridge calls for."""
    distinct: NonNegativeFloat = 0.6
    """How much reranking favours a caption that fits this scene better than any scene."""
