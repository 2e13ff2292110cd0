"""The result of an evaluation: overall, for each video, and beside the baselines."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from gatcaru.evaluation.evaluator import Metrics
from gatcaru.evaluation.statistics import estimate


def average(results: Iterable[Metrics]) -> Metrics:
    """Each metric's mean over the results that have it."""
    return {name: fmean(values) for name, values in _by_metric(results).items()}


@dataclass(frozen=True)
class Report:
    """`report["kendall_tau"]` reads a figure, and `to_dict` is what `--json` prints."""

    features: str
    coverage: str
    """Such as "14 of 25 videos"."""
    videos: dict[str, Metrics]
    baselines: dict[str, Metrics] = field(default_factory=dict)
    captions: Metrics = field(default_factory=dict)
    """Metrics of all the captions together, which no single video has."""
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def metrics(self) -> Metrics:
        """Means over the videos, and the captions' metrics."""
        return average(self.videos.values()) | self.captions

    @property
    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """95% intervals of the means over the videos."""
        columns = _by_metric(self.videos.values())
        return {name: estimate(values).interval for name, values in columns.items()}

    def __getitem__(self, name: str) -> float:
        return self.metrics[name]

    def to_dict(self) -> dict[str, Any]:
        """As JSON values, with the overall metrics at the top level."""
        return {
            **self.metrics,
            "intervals": self.intervals,
            "baselines": self.baselines,
            "features": self.features,
            "coverage": self.coverage,
            **self.details,
            "videos": self.videos,
        }


def _by_metric(results: Iterable[Mapping[str, float]]) -> dict[str, list[float]]:
    columns = defaultdict(list)
    for result in results:
        for name, value in result.items():
            columns[name].append(value)
    return columns
