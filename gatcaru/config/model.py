"""Settings of the heads that score a video's steps."""

from typing import Literal, Self

from pydantic import (
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from gatcaru.config.section import Fraction, Section


class ModelConfig(Section):
    """The settings of GAT-Bi-CARU. Its switches turn single parts off, for ablations."""

    streams: tuple[str, ...] | None = None
    """The streams that any head may use; by default all that the training videos have."""
    width: PositiveInt = 64
    """Size of a node and of each direction's state."""
    heads: PositiveInt = 4
    """Attention heads; must divide `width`."""
    dropout: Fraction = 0.5
    """Share of the features, and of the last states, that training drops."""
    modality_dropout: Fraction = 0.2
    """Chance that a training video loses a stream, so that silent videos can be scored."""
    graph: Literal["complete", "window", "knn", "none"] = "complete"
    """Which steps a step attends to."""
    neighbours: PositiveInt = 8
    """Steps on each side in a `window` graph; nearest steps in a `knn` graph."""
    sam: bool = True
    """Weight maps by spatial attention; otherwise average them."""
    chebyshev: bool = True
    """Feed SAM the Chebyshev map; otherwise the channels' mean."""
    aft: bool = True
    """Gate the messages by dissimilarity."""
    cell: Literal["caru", "gru"] = "caru"
    """The recurrent unit over the steps."""
    skip: bool = True
    """Add the ridge solution to the network's scores."""
    context: bool = True
    """Also use each step's place in the video, and its likeness to the other steps."""
    context_streams: tuple[str, ...] | None = None
    """The streams on which likeness is measured; by default the picture and the speech."""
    ridge: PositiveFloat = 60.0
    """Ridge penalty, for streams scaled to a total variance of at most 1."""
    smooth_s: NonNegativeFloat = 2.0
    """Deviation of the Gaussian that smooths the ridge scores over time."""
    vggrenet_width: PositiveInt = 16
    """Channels of a trainable VGGreNet's first stage; the paper's is 64."""
    balance: bool | None = None
    """Score the words and the other streams apart, and let the words decide where the picture is
    steady. By default this is on if some training videos are transcripts without a picture."""
    event_weight: NonNegativeFloat = 0.0
    """How much motion and sound that stand out from a video's background add to its scores."""
    window_s: PositiveFloat = 660.0
    """Longer videos are trained on and scored in windows of this length."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("model.heads must divide model.width")
        return self


class CaanConfig(Section):
    """The settings of CAAN. The first five are the ablations of its Tables 4 and 5."""

    fcsn: bool = True
    """Refine the features with the fully convolutional sequence network."""
    attention: bool = True
    """Score through self-attention."""
    query: Literal["appearance", "refined"] = "appearance"
    """What the attention's query is made from."""
    sparsity_loss: bool = True
    """Keep the mean score near `caan.sparsity` (Eq. 9)."""
    reconstruction_loss: bool = True
    """Make the discriminator's states alike for weighted and original features (Eq. 8)."""
    supervised: bool = False
    """Add Eq. 10 for videos with ratings."""
    supervised_weight: PositiveFloat = 30.0
    """Weight of Eq. 10. At the paper's 1, the other losses outweigh it."""
    dropout: Fraction = 0.5
    """Share of the features that supervised training drops."""
    rescale: bool = True
    """Standardise the generator's input, centre its logits, and make Eq. 8 a relative error."""
    sparsity: Fraction = 0.3
    """The mean score that Eq. 9 asks for."""
    hidden: PositiveInt = 1024
    """Units of the discriminator's LSTM and of the scorer's first layer."""
    width: PositiveInt = 64
    """Channels of the FCSN's first stage."""
    generator_lr: PositiveFloat = 3e-5
    """Adam's learning rate for the generator."""
    discriminator_lr: PositiveFloat = 1e-5
    """Adam's learning rate for the discriminator."""
    epochs: PositiveInt = 5
    """A fixed count, since stopping on labels would not be unsupervised."""
