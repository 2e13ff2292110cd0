"""CAAN: a convolutional, attentive generator of scores, trained against an LSTM."""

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
from gatcaru.streams import Shapes


class Generator(nn.Module):
    """Eq. 1 to 5, with the residual that the prose describes."""

    def __init__(self, size: int, config: CaanConfig) -> None:
        super().__init__()
        self.config = config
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
        y = self.fcsn(x)
        if self.config.attention:
            query = self.query(x if self.config.query == "appearance" else y)
            y = x + F.scaled_dot_product_attention(query, self.key(y), self.value(y))
        return self.score(y).squeeze(-1).sigmoid()


class Discriminator(nn.Module):
    """Tells original features from score-weighted ones."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, hidden, batch_first=True)
        self.verdict = nn.Linear(hidden, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, steps, size) to the logit of "original" (batch,) and every step's state."""
        states = self.lstm(x)[0]
        return self.verdict(states[:, -1]).squeeze(-1), states


class Caan(Head):
    """Videos go through one at a time, as in the paper, so padding never reaches BatchNorm."""

    def __init__(self, shapes: Shapes, config: Config) -> None:
        super().__init__(shapes, config)
        size = sum(shape[0] for shape in shapes.values())
        self.fixed_epochs = config.caan.epochs
        self.generator = Generator(size, config.caan)
        self.discriminator = Discriminator(size, config.caan.hidden)

    def forward(self, batch: Batch) -> Tensor:
        return pad_sequence([self.generator(x)[0] for x in self._videos(batch)], batch_first=True)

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
            terms["reconstruction"] = (states[0].detach() - state[0]).norm(dim=1).mean()  # Eq. 8
        if caan.sparsity_loss:
            terms["sparsity"] = (scores.mean() - caan.sparsity).abs()  # Eq. 9
        if caan.supervised and target is not None:
            unit = (target - target.min()) / (target.max() - target.min()).clamp(min=1e-6)
            terms["supervised"] = F.mse_loss(scores[0], unit)  # Eq. 10
        return terms

    def parameter_groups(self) -> list[dict[str, Any]]:
        caan = self.config.caan
        parts = (self.generator, caan.generator_lr), (self.discriminator, caan.discriminator_lr)
        return [{"params": [*part.parameters()], "lr": lr, "weight_decay": 0} for part, lr in parts]

    def _videos(self, batch: Batch) -> list[Tensor]:
        return [x[None, :n] for x, n in zip(self.encode(batch), batch.lengths, strict=True)]
