"""The sums of products from which a ridge regression is solved and cross-validated."""

from collections import Counter
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

from gatcaru.nn.batch import Batch
from gatcaru.nn.masks import standardise
from gatcaru.nn.pooling import EMBEDDING_SIZE


class RidgeSums:
    """Sums of products of streams and targets, whose size does not grow with the videos.

    Beside the total, each stream's own sums are kept apart for each cross-validation group and
    each set of streams that videos have. Videos are dealt to the groups in turn.
    """

    GROUPS = 4

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self._sizes = dict(sizes)
        width = sum(sizes.values())
        self._columns = dict(zip(sizes, torch.arange(width).split([*sizes.values()]), strict=True))
        # Each of these has the target as its last row and column.
        self._joint: dict[tuple[str, ...], Tensor] = {}
        self._alone: dict[tuple[str, ...], dict[str, Tensor]] = {}
        self._steps: Counter[str] = Counter()
        self._videos = 0

    def add(self, vectors: Mapping[str, Tensor], batch: Batch) -> None:
        """Count a batch's centred vectors. A video lacks the streams that are all zeros in it."""
        targets = standardise(batch.target, batch.mask)[..., None].cpu()
        for video, target in enumerate(targets):
            parts = {n: vectors[n][video].float().cpu() for n in self._sizes if n in vectors}
            parts = {name: x for name, x in parts.items() if x.any()}
            names, group = tuple(parts), self._videos % self.GROUPS
            joined = torch.cat([*parts.values(), target], dim=1)
            if names not in self._joint:
                self._joint[names] = torch.zeros(joined.shape[1], joined.shape[1])
                self._alone[names] = {
                    n: torch.zeros(self.GROUPS, self._sizes[n] + 1, self._sizes[n] + 1)
                    for n in names
                }
            self._joint[names].addmm_(joined.T, joined)
            for name, x in parts.items():
                rows = torch.cat([x, target], dim=1)
                self._alone[names][name][group].addmm_(rows.T, rows)
                self._steps[name] += int(batch.lengths[video])
            self._videos += 1

    def total(self) -> tuple[Tensor, Tensor]:
        """X'X and X'y over all the streams and videos."""
        width = sum(self._sizes.values())
        total = torch.zeros(width + 1, width + 1, dtype=torch.float64)
        for names, sums in self._joint.items():
            columns = torch.cat([*(self._columns[name] for name in names), torch.tensor([width])])
            total[columns[:, None], columns] += sums
        return total[:-1, :-1], total[:-1, -1]

    def without(self, group: int, name: str) -> tuple[Tensor, Tensor]:
        """X'X and X'y of one stream, over the videos outside a group."""
        total = torch.zeros(self._sizes[name] + 1, self._sizes[name] + 1)
        for sums in self._of(name):
            total += sums.sum(0) - sums[group]
        return total[:-1, :-1].double(), total[:-1, -1].double()

    def unit_scale(self, name: str) -> Tensor:
        """What brings a stream's total variance to 1. Measurements get equal shares of it."""
        variances = torch.zeros(self._sizes[name], dtype=torch.float64)
        for sums in self._of(name):
            variances += sums.diagonal(dim1=1, dim2=2).sum(0)[:-1] / self._steps[name]
        if len(variances) >= EMBEDDING_SIZE:
            variances = variances.mean().expand_as(variances)
        return torch.where(variances > 1e-12, (variances * len(variances)).rsqrt(), 0)

    def correlation(self, name: str, weights: Sequence[Tensor], *, videos_with: str) -> float:
        """Pearson's correlation of the target with a stream, each group under its own weights."""
        covariance = variance = target_variance = 0.0
        for names, streams in self._alone.items():
            if videos_with in names:
                target_variance += float(self._joint[names][-1, -1])
                for sums, w in zip(streams.get(name, ()), weights, strict=False):
                    covariance += float(w.float() @ sums[:-1, -1])
                    variance += float(w.float() @ sums[:-1, :-1] @ w.float())
        return covariance / (max(variance, 0) * target_variance + 1e-12) ** 0.5

    def _of(self, name: str) -> list[Tensor]:
        return [streams[name] for streams in self._alone.values() if name in streams]
