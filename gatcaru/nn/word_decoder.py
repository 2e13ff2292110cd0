"""The Bi-CARU word decoder (Eq. 7)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gatcaru.nn.caru import CARU, BiCARU
from gatcaru.nn.masks import masked_mean, reverse, step_mask

PAD, END, UNKNOWN = 0, 1, 2
"""END also starts a caption."""


class Writer(nn.Module):
    """A one-way CARU over words, which attends to the scene's states."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.start = nn.Linear(width, width)
        self.gist = nn.Linear(width, width)
        self.caru = CARU(width, width)
        self.query = nn.Linear(width, width)
        self.ffn = nn.Sequential(nn.Linear(2 * width, width), nn.Tanh(), nn.Dropout(dropout))

    def forward(
        self, words: Tensor, memory: Tensor, mask: Tensor, state: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Embedded words (n, length, width) to outputs of that shape, and the last state."""
        gist = masked_mean(memory, mask)
        state = self.start(gist[:, 0]).tanh() if state is None else state
        states = self.caru(words + self.gist(gist), state)
        seen = F.scaled_dot_product_attention(self.query(states), memory, memory, mask[:, None])
        return self.ffn(torch.cat([states, seen], dim=-1)), states[:, -1]


class WordDecoder(nn.Module):
    """A captioner in which Bi-CARU reads a scene's steps, and two CARUs write.

    One writes left to right, and one right to left. Neither sees the words that it has yet to
    write, and the second only reranks the first's beam.
    """

    def __init__(self, input_size: int, words: int, width: int = 256, dropout: float = 0.0) -> None:
        super().__init__()
        self.mean, self.scale = (
            nn.Buffer(torch.zeros(input_size)),
            nn.Buffer(torch.ones(input_size)),
        )
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Linear(input_size, width)
        self.steps = BiCARU(width, width // 2)
        self.embedding = nn.Embedding(words, width)
        nn.init.normal_(self.embedding.weight, std=width**-0.5)
        self.bias = nn.Parameter(torch.zeros(words))
        self.writers = nn.ModuleList([Writer(width, dropout), Writer(width, dropout)])

    def gists(self, scenes: Sequence[Tensor]) -> Tensor:
        """The standardised mean of each scene's steps (steps, input_size): (n, input_size)."""
        means = torch.stack([steps.float().mean(0) for steps in scenes])
        return (means.to(self.mean) - self.mean) * self.scale

    def read(self, steps: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Scenes (n, steps, input_size) to their memory (n, steps, width) and its mask."""
        x = (steps - self.mean) * self.scale
        # A scene unlike any in a small corpus would otherwise drown out the words so far.
        x = self.project(self.dropout(x * x.square().mean(-1, keepdim=True).clamp(min=1).rsqrt()))
        return self.dropout(x + self.steps(x, lengths)), step_mask(x, lengths)

    def advance(
        self, words: Tensor, memory: Tensor, mask: Tensor, state: Tensor | None, way: int = 0
    ) -> tuple[Tensor, Tensor]:
        """Outputs after each of `words` (n, length), and the last state. Way 1 writes backward."""
        embedded = self.dropout(self.embedding(words) * self.embedding.embedding_dim**0.5)
        return self.writers[way](embedded, memory, mask, state)

    def logits(self, outputs: Tensor) -> Tensor:
        """Scores of the next word, from the same matrix that embeds words."""
        return F.linear(outputs, self.embedding.weight, self.bias)

    def forward(self, captions: Tensor, memory: Tensor, mask: Tensor, way: int = 0) -> Tensor:
        """Cross-entropy of each word of padded `captions` (n, length), and of their END."""
        lengths = (captions != PAD).sum(1)
        ordered = reverse(captions, lengths) if way else captions
        targets = F.pad(ordered, (0, 1)).scatter(1, lengths[:, None], END)
        outputs, _ = self.advance(F.pad(ordered, (1, 0), value=END), memory, mask, None, way)
        real = targets != PAD
        losses = F.cross_entropy(self.logits(outputs[real]), targets[real], reduction="none")
        return losses.new_zeros(real.shape).masked_scatter(real, losses)
