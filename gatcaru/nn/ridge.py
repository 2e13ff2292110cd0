"""Ridge regression from several streams, solved in one pass over the videos."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn

from gatcaru.nn.batch import Batch
from gatcaru.nn.masks import standardise
from gatcaru.nn.pooling import EMBEDDING_SIZE

_GROUPS = 4
_LEAST_RELEVANCE = 0.05


class Ridge(nn.Module):
    """Predicts each video's standardised importance from centred vectors.

    A stream is scaled by how well it predicts, alone, training videos that it was not fitted on.
    So a stream that says nothing, as sound often does, adds little noise.
    """

    def __init__(self, sizes: Mapping[str, int], penalty: float, smooth_s: float) -> None:
        super().__init__()
        self.sizes, self.penalty, self.smooth_s = dict(sizes), penalty, smooth_s
        self.weights = nn.ParameterDict(
            {f"of_{name}": nn.Parameter(torch.zeros(size), False) for name, size in sizes.items()}
        )
        self._prior: Tensor | None = None

    def forward(self, vectors: Mapping[str, Tensor], batch: Batch) -> Tensor:
        """Scores (B, T), smoothed over time."""
        scores = torch.stack([vectors[n] @ self.weights[f"of_{n}"] for n in self.sizes]).sum(0)
        if not self.smooth_s:
            return scores
        gaps = (batch.times_s[:, :, None] - batch.times_s[:, None]) / self.smooth_s
        logits = (-0.5 * gaps.square()).masked_fill(~batch.mask[:, None], -torch.inf)
        return (logits.softmax(-1) * scores[:, None]).sum(-1)

    @torch.no_grad()
    def fit(self, batches: Iterable[tuple[Mapping[str, Tensor], Batch]]) -> dict[str, Tensor]:
        """Solve for the weights, and return the scale found for each stream's channels.

        The penalty pulls toward the weights that were held before the first fit: zeros, or those
        of the checkpoint that is being fine-tuned.
        """
        sizes = list(self.sizes.values())
        if self._prior is None:
            self._prior = torch.cat([self.weights[f"of_{n}"] for n in self.sizes]).cpu().double()
        # Sums of products of [vectors, target], for each group of videos.
        sums = torch.zeros(_GROUPS, sum(sizes) + 1, sum(sizes) + 1)
        group, steps, rated = -1, 0, False
        for vectors, batch in batches:
            target = standardise(batch.target, batch.mask)[..., None]
            joined = torch.cat([*(vectors[name] for name in self.sizes), target], dim=-1).cpu()
            for row, length, labelled in zip(joined, batch.lengths, batch.labelled, strict=True):
                group, steps, rated = (group + 1) % _GROUPS, steps + int(length), rated or labelled
                if labelled or not rated:  # Without any labels, only the scales are found.
                    sums[group].addmm_(row.T, row)
        total = sums.sum(0).double()
        variances = (total.diagonal()[:-1] / max(steps, 1)).split(sizes)
        scales = [_unit_scale(variance) for variance in variances]
        columns = torch.arange(sum(sizes)).split(sizes)
        relevance = torch.tensor(
            [self._relevance(sums, *stream) for stream in zip(columns, scales, strict=True)]
        ).clamp(min=1e-6)
        shares = (relevance / relevance.max()).clamp(min=_LEAST_RELEVANCE)
        scale = torch.cat([scale * share for scale, share in zip(scales, shares, strict=True)])
        gram, moment = total[:-1, :-1], total[:-1, -1]
        weights = self._prior + self._solve(gram, moment - gram @ self._prior, scale)
        for name, part in zip(self.sizes, weights.split(sizes), strict=True):
            self.weights[f"of_{name}"].copy_(part.float())
        return dict(zip(self.sizes, scale.float().split(sizes), strict=True))

    def _solve(self, gram: Tensor, moment: Tensor, scale: Tensor) -> Tensor:
        system = gram * scale * scale[:, None]
        system.diagonal().add_(self.penalty)
        return scale * torch.linalg.solve(system, moment * scale)

    def _relevance(self, sums: Tensor, columns: Tensor, scale: Tensor) -> float:
        """Correlation of one stream's predictions with the targets of held-out groups."""
        grams = sums[:, columns[:, None], columns].double()
        moments = sums[:, columns, -1].double()
        covariance = variance = 0.0
        for gram, moment in zip(grams, moments, strict=True):
            weights = self._solve(grams.sum(0) - gram, moments.sum(0) - moment, scale)
            covariance += float(weights @ moment)
            variance += float(weights @ gram @ weights)
        return covariance / (max(variance, 0) * float(sums[:, -1, -1].sum()) + 1e-12) ** 0.5


def _unit_scale(variances: Tensor) -> Tensor:
    """Brings a stream's total variance to 1. Measurements each get an equal share of it."""
    if len(variances) >= EMBEDDING_SIZE:
        variances = variances.mean().expand_as(variances)
    return torch.where(variances > 1e-12, (variances * len(variances)).rsqrt(), 0)
