"""The result of an evaluation: overall, for each video, and beside the baselines."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from gatcaru.config.features import FeatureConfig
from gatcaru.evaluation.statistics import Estimate, estimate

Metrics = dict[str, float]


@dataclass(frozen=True)
class Report:
    """The figures that `evaluate` or `crossval` measured.

    Example:
        >>> report = gatcaru.evaluate("stores/matches", model="runs/matches")
        >>> report["kendall_tau"], report.intervals["kendall_tau"], report.baselines["random"]
    """

    features: str
    """Says which features the model read."""
    coverage: str
    """Such as "14 of 25 videos"."""
    videos: dict[str, Metrics]
    """Each video's metrics, by its id."""
    baselines: dict[str, Metrics] = field(default_factory=dict)
    """The metrics of `random` scores, a `constant` score and, given several, `human` annotators."""
    captions: Metrics = field(default_factory=dict)
    """Metrics of all the captions together, which no single video has."""
    details: dict[str, Any] = field(default_factory=dict)
    """How it was measured, such as the split and the videos that were left out."""
    video_domains: dict[str, str] = field(default_factory=dict)
    """The domain of each video that has one. Every domain counts equally in the metrics."""

    @property
    def metrics(self) -> Metrics:
        """Means over the videos, and the captions' metrics."""
        return means(self.videos, self.video_domains) | self.captions

    @property
    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """95% intervals of the means over the videos."""
        found = _estimates(self.videos, self.video_domains)
        return {name: value.interval for name, value in found.items()}

    @property
    def domains(self) -> dict[str, Metrics]:
        """Means over each domain's videos."""
        groups = defaultdict(list)
        for id, domain in self.video_domains.items():
            groups[domain].append(self.videos[id])
        return {domain: average(groups[domain]) for domain in sorted(groups)}

    def __getitem__(self, name: str) -> float:
        return self.metrics[name]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, with the overall metrics at the top level."""
        domains = {"domains": self.domains, "video_domains": self.video_domains}
        return {
            **self.metrics,
            "intervals": self.intervals,
            "baselines": self.baselines,
            "features": self.features,
            "coverage": self.coverage,
            **self.details,
            **(domains if self.video_domains else {}),
            "videos": self.videos,
        }


def average(results: Iterable[Metrics]) -> Metrics:
    """Each metric's mean over the results that have it."""
    columns = by_metric(dict(enumerate(results)))
    return {name: fmean(values.values()) for name, values in columns.items()}


def means(videos: Mapping[str, Metrics], domains: Mapping[str, str]) -> Metrics:
    """Each metric's mean over the videos of a domain, and then over the domains."""
    return {name: value.mean for name, value in _estimates(videos, domains).items()}


def baseline_means(
    videos: Mapping[str, Mapping[str, Metrics]], domains: Mapping[str, str]
) -> dict[str, Metrics]:
    """The means of each baseline that has any, from every video's baselines."""
    rows = {name: means(results, domains) for name, results in by_metric(videos).items()}
    return {name: row for name, row in rows.items() if row}


def by_metric(videos: Mapping[Any, Mapping[str, Any]]) -> dict[str, dict[Any, Any]]:
    """Turn each video's values by name into each name's values by video."""
    columns: dict[str, dict[Any, Any]] = defaultdict(dict)
    for id, row in videos.items():
        for name, value in row.items():
            columns[name][id] = value
    return columns


def name_features(features: FeatureConfig | None, streams: Iterable[str]) -> str:
    """Says what a result was obtained from."""
    names = ", ".join(streams)
    if features is None:
        return f"imported: {names}"
    return f"{features.backbone} at {features.size} px every {features.step_s:g} s: {names}"


def _estimates(videos: Mapping[str, Metrics], domains: Mapping[str, str]) -> dict[str, Estimate]:
    return {
        name: estimate(list(values.values()), [domains.get(id) for id in values])
        for name, values in by_metric(videos).items()
    }
