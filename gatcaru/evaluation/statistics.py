"""Means, intervals and tests over videos."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Estimate:
    """A mean over videos. `interval` is Student's 95% one, given at least two videos."""

    mean: float
    interval: tuple[float, float] | None
    videos: int


def estimate(values: Sequence[float], domains: Sequence[Hashable] | None = None) -> Estimate:
    """The mean of one value for each video. Given each video's domain, domains count equally."""
    mean, error, freedom = _moments(values, domains)
    if freedom is None:
        return Estimate(mean, None, len(values))
    reach = error * float(stats.t.ppf(0.975, freedom))
    return Estimate(mean, (mean - reach, mean + reach), len(values))


def paired_p_value(
    differences: Sequence[float], domains: Sequence[Hashable] | None = None
) -> float | None:
    """Two-sided, by the paired t-test; None where the differences do not vary."""
    mean, error, freedom = _moments(differences, domains)
    return float(2 * stats.t.sf(abs(mean) / error, freedom)) if error > 1e-12 else None


def _moments(
    values: Sequence[float], domains: Sequence[Hashable] | None
) -> tuple[float, float, float | None]:
    """The mean of the domains' means, its standard error, and Welch's degrees of freedom."""
    groups = defaultdict(list)
    for value, domain in zip(values, domains or [None] * len(values), strict=True):
        groups[domain].append(value)
    mean = float(np.mean([np.mean(group) for group in groups.values()]))
    sizes = np.array([len(group) for group in groups.values()])
    if sizes.min() < 2:
        return mean, 0.0, None
    variances = np.array([np.var(group, ddof=1) for group in groups.values()]) / sizes
    total = variances.sum()
    freedom = 1 / ((variances / total) ** 2 / (sizes - 1)).sum() if total else 1.0
    return mean, float(np.sqrt(total) / len(groups)), float(freedom)
