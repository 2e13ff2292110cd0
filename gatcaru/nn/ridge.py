"""Ridge regression from several streams, solved in one pass over the videos."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn

from gatcaru.nn.batch import Batch
from gatcaru.nn.ridge_sums import RidgeSums

_LEAST_SHARE = 0.05


class Ridge(nn.Module):
    """A linear map from centred vectors to a video's standardised importance.

    Each stream is scaled by how well it predicts, alone, training videos that it was not fitted
    on, compared with the best stream of the same videos. So a stream that says nothing, as sound
    often does, adds little noise, and videos that lack a stream have no effect on its scale.

    Args:
        sizes: The number of channels in each stream.
        penalty: The weight of the L2 penalty.
        smooth_s: The deviation of the Gaussian that smooths the scores, or 0 for none.
    """

    def __init__(self, sizes: Mapping[str, int], penalty: float, smooth_s: float) -> None:
        super().__init__()
        self.sizes, self.penalty, self.smooth_s = dict(sizes), penalty, smooth_s
        self.weights = nn.ParameterDict(
            {f"of_{name}": nn.Parameter(torch.zeros(size), False) for name, size in sizes.items()}
        )
        self._prior: Tensor | None = None

    def forward(self, vectors: Mapping[str, Tensor], batch: Batch) -> Tensor:
        """Scores (B, T), smoothed over time, from any of the streams, each (B, T, size)."""
        scores = torch.zeros_like(batch.times_s)
        for name, x in vectors.items():
            if name in self.sizes:
                scores = scores + x @ self.weights[f"of_{name}"]
        if not self.smooth_s:
            return scores
        gaps = (batch.times_s[:, :, None] - batch.times_s[:, None]) / self.smooth_s
        logits = (-0.5 * gaps.square()).masked_fill(~batch.mask[:, None], -torch.inf)
        return (logits.softmax(-1) * scores[:, None]).sum(-1)

    @torch.no_grad()
    def fit(self, batches: Iterable[tuple[Mapping[str, Tensor], Batch]]) -> dict[str, Tensor]:
        """Solve for the weights, and return the scale found for each stream's channels.

        The penalty pulls toward the weights that were held before the first fit: zeros, or those
        of the checkpoint that is being fine-tuned. Without labels, only the scales are found.
        """
        if self._prior is None:
            self._prior = torch.cat([self.weights[f"of_{n}"] for n in self.sizes]).cpu().double()
        sums = RidgeSums(self.sizes)
        for vectors, batch in batches:
            sums.add(vectors, batch)
        scales = {name: sums.unit_scale(name) for name in self.sizes}
        shares = self._shares(sums, scales)
        scales = {name: scale * shares[name] for name, scale in scales.items()}
        gram, moment = sums.total()
        change = self._solve(gram, moment - gram @ self._prior, torch.cat([*scales.values()]))
        parts = (self._prior + change).split([*self.sizes.values()])
        for name, part in zip(self.sizes, parts, strict=True):
            self.weights[f"of_{name}"].copy_(part.float())
        return {name: scale.float() for name, scale in scales.items()}

    def _solve(self, gram: Tensor, moment: Tensor, scale: Tensor) -> Tensor:
        system = gram * scale * scale[:, None]
        system.diagonal().add_(self.penalty)
        return scale * torch.linalg.solve(system, moment * scale)

    def _shares(self, sums: RidgeSums, scales: Mapping[str, Tensor]) -> dict[str, float]:
        """Each stream's held-out correlation on its videos, over the best stream's on them."""
        held_out = {
            name: [self._solve(*sums.without(group, name), scale) for group in range(sums.GROUPS)]
            for name, scale in scales.items()
        }
        shares = {}
        for name in self.sizes:
            found = {
                other: max(sums.correlation(other, weights, videos_with=name), 1e-6)
                for other, weights in held_out.items()
            }
            shares[name] = max(found[name] / max(found.values()), _LEAST_SHARE)
        return shares
