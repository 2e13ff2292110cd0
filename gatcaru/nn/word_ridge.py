"""Which words a scene calls for, by ridge regression.

A few hundred scenes teach a closed form more about that than they teach the decoder, which
overfits them while it is still learning grammar. So the ridge guides the beam search, and helps to
rerank its results.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional as F

from gatcaru.nn.word_decoder import UNKNOWN

_PENALTY = 0.5
_RANK = 128


@dataclass(frozen=True)
class WordRidge:
    """A low-rank map from a scene's gist to the words that its captions have more of than most."""

    down: Tensor  # (size, rank)
    up: Tensor  # (rank, words)
    rarity: Tensor  # (words,)

    @classmethod
    def fit(cls, gists: Tensor, captions: Sequence[Tensor], words: int) -> Self:
        """`gists` is (scenes, size), and each scene has padded captions (n, length)."""
        spread = torch.cat([rows.unique() for rows in captions]).bincount(minlength=words)
        rarity = (len(captions) / spread.clamp(min=1)).log() * (spread > 0)
        rarity[: UNKNOWN + 1] = 0
        x = F.normalize(gists)
        moments, total = x.new_zeros(words, x.shape[1]), x.new_zeros(words)
        for gist, rows in zip(x, captions, strict=True):
            bag, used = _bags(rows, rarity).mean(0), rows.unique()
            moments[used] += bag[used, None] * gist
            total += bag
        moments -= total[:, None] * x.mean(0)
        gram = x.T @ x + _PENALTY * torch.eye(x.shape[1])
        weights = torch.linalg.solve(gram, moments.T)
        # The directions in which the predictions vary most, without forming the predictions.
        up = torch.linalg.svd(torch.linalg.qr(x, "r").R @ weights, full_matrices=False).Vh[:_RANK]
        return cls(weights @ up.T, up, rarity)

    def lift(self, gists: Tensor, weight: float) -> Tensor:
        """What each scene adds to each word's log-odds: (scenes, words), of length `weight`."""
        return weight * F.normalize(F.normalize(gists) @ self.down @ self.up, eps=1e-3)

    def agreement(self, lift: Tensor, captions: Tensor) -> Tensor:
        """How well captions (scenes, n, length) fit their scenes' `lift`: (scenes, n)."""
        return (_bags(captions, self.rarity) @ lift[..., None])[..., 0]


def _bags(captions: Tensor, rarity: Tensor) -> Tensor:
    """Captions (..., length) as unit vectors (..., words), in which rare words count most."""
    bags = rarity.new_zeros(*captions.shape[:-1], len(rarity))
    return F.normalize(bags.scatter(-1, captions, rarity[captions]), dim=-1)
