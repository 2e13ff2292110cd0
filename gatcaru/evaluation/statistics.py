"""Intervals and paired tests over videos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class Estimate:
    """A mean over videos. `interval` is Student's 95% one, given at least two videos."""

    mean: float
    interval: tuple[float, float] | None
    videos: int


def estimate(values: Sequence[float]) -> Estimate:
    """The mean of one value for each video."""
    mean = float(np.mean(values))
    if len(values) < 2:
        return Estimate(mean, None, len(values))
    reach = float(stats.sem(values) * stats.t.ppf(0.975, len(values) - 1))
    return Estimate(mean, (mean - reach, mean + reach), len(values))


def paired_p_value(differences: Sequence[float]) -> float | None:
    """Two-sided, by the paired t-test; None where the differences do not vary."""
    return float(stats.ttest_1samp(differences, 0).pvalue) if np.ptp(differences) > 1e-12 else None
