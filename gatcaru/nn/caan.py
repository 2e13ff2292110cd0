"""CAAN: a convolutional, attentive generator of scores, trained against an LSTM."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from gatcaru.config import Config
from gatcaru.config.model import CaanConfig
from gatcaru.nn.batch import Batch
from gatcaru.nn.fcsn import FCSN
from gatcaru.nn.head import Head
from gatcaru.nn.standardise import Standardise
from gatcaru.streams import Shapes


class Generator(nn.Module):
    """The network that scores the steps: Eq. 1 to 5, with the residual that the prose describes.

    Two things are added under `caan.rescale`. The input is standardised, since the attention's
    output, which starts the same at every step, would drown features of unit length. And the
    logits are centred on the wanted sparsity, so that the losses decide which steps score high
    and do not fight over how high all of them score.
    """

    def __init__(self, sizes: Sequence[int], config: CaanConfig) -> None:
        super().__init__()
        self.config, size = config, sum(sizes)
        self.standardise = Standardise(sizes) if config.rescale else None
        self.dropout = nn.Dropout(config.dropout if config.supervised else 0)
        self.fcsn = FCSN(size, config.width) if config.fcsn else nn.Identity()
        self.score: nn.Module = nn.Linear(size, 1)
        if config.attention:
            self.query, self.key, self.value = (nn.Linear(size, size, bias=False) for _ in "QKV")
            self.score = nn.Sequential(
                nn.LayerNorm(size),
                nn.Linear(size, config.hidden),
                nn.ReLU(),
                nn.Linear(config.hidden, 1),
            )

    def forward(self, x: Tensor) -> Tensor:
        """Appearance (batch, steps, size) to scores (batch, steps) in (0, 1)."""
        x = self.dropout(self.standardise(x) if self.standardise else x)
        y = self.fcsn(x)
        if self.config.attention:
            query = self.query(x if self.config.query == "appearance" else y)
            y = x + F.scaled_dot_product_attention(query, self.key(y), self.value(y))
        logits = self.score(y).squeeze(-1).float()
        if self.config.rescale:
            level = torch.tensor(self.config.sparsity).logit(1e-3)
            logits = logits - logits.mean(1, keepdim=True) + level
        return logits.sigmoid()


class Discriminator(nn.Module):
    """The LSTM that tells original features from score-weighted ones."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, hidden, batch_first=True)
        self.verdict = nn.Linear(hidden, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, steps, size) to the logit of "original" (batch,) and every step's state."""
        # Under mixed precision, cuDNN's LSTM may use float16, in which its gradients underflow.
        with torch.autocast("cuda" if x.is_cuda else "cpu", enabled=False):
            states = self.lstm(x)[0]
            return self.verdict(states[:, -1]).squeeze(-1), states


class Caan(Head):
    """The convolutional attentive adversarial network, which can learn without labels.

    It takes the arguments of `Head`. Videos go through one at a time, as in the paper, so padding
    never reaches BatchNorm.
    """

    average_weights = True

    def __init__(self, shapes: Shapes, config: Config) -> None:
        super().__init__(shapes, config)
        sizes = [shape[0] for shape in shapes.values()]
        self.fixed_epochs = config.caan.epochs
        self.generator = Generator(sizes, config.caan)
        self.discriminator = Discriminator(sum(sizes), config.caan.hidden)

    def forward(self, batch: Batch) -> Tensor:
        return pad_sequence([self.generator(x)[0] for x in self._videos(batch)], batch_first=True)

    def fit(self, batches: Iterable[Batch]) -> None:
        if self.generator.standardise:
            self.generator.standardise.fit(x for batch in batches for x in self._videos(batch))

    def loss(self, batch: Batch) -> Tensor:
        terms = [
            self.terms(x, target[: x.shape[1]] if labelled else None)
            for x, target, labelled in zip(
                self._videos(batch), batch.target, batch.labelled, strict=True
            )
        ]
        return torch.stack([term for video in terms for term in video.values()]).sum() / len(terms)

    def terms(self, x: Tensor, target: Tensor | None) -> dict[str, Tensor]:
        """The losses of one video (1, steps, size). Each reaches one network's weights only."""
        caan = self.config.caan
        scores = self.generator(x)
        weighted = scores[..., None] * x
        logits, states = self.discriminator(torch.cat([x, weighted.detach()]))
        frozen = {name: p.detach() for name, p in self.discriminator.named_parameters()}
        logit, state = functional_call(self.discriminator, frozen, (weighted,))
        terms = {
            "discriminator": -F.logsigmoid(logits[0]) - F.logsigmoid(-logits[1]),  # Eq. 7
            "adversarial": F.logsigmoid(-logit[0]),  # Eq. 7
        }
        if caan.reconstruction_loss:
            original = states[0].detach()
            # The states grow in training. Unscaled, this term would then outweigh all the others.
            size = original.norm(dim=1).mean() + 1e-6 if caan.rescale else 1
            terms["reconstruction"] = (original - state[0]).norm(dim=1).mean() / size  # Eq. 8
        if caan.sparsity_loss:
            terms["sparsity"] = (scores.mean() - caan.sparsity).abs()  # Eq. 9
        if caan.supervised and target is not None:
            unit = (target - target.min()) / (target.max() - target.min()).clamp(min=1e-6)
            terms["supervised"] = caan.supervised_weight * F.mse_loss(scores[0], unit)  # Eq. 10
        return terms

    def parameter_groups(self) -> list[dict[str, Any]]:
        caan = self.config.caan
        parts = (self.generator, caan.generator_lr), (self.discriminator, caan.discriminator_lr)
        return [{"params": [*part.parameters()], "lr": lr, "weight_decay": 0} for part, lr in parts]

    def _videos(self, batch: Batch) -> list[Tensor]:
        return [x[None, :n] for x, n in zip(self.encode(batch), batch.lengths, strict=True)]
