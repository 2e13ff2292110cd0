"""`compare`: whether one result is better than another, video by video."""

from pathlib import Path

from gatcaru.evaluation.comparison import Difference, differences, read_report
from gatcaru.evaluation.report import Report


def compare(first: Report | str | Path, second: Report | str | Path) -> dict[str, Difference]:
    """Compare two results on the videos that both have measured.

    Args:
        first: A report, a file that `--json` printed, or a folder that `crossval` wrote.
        second: The result to subtract from it, in any of the same forms.

    Returns:
        For each metric, the mean difference with its interval, and a paired t-test's p-value.

    Example:
        >>> gain = gatcaru.compare("runs/default", "runs/linear")["kendall_tau"]
        >>> gain.difference.mean, gain.difference.interval, gain.p_value
    """
    one, other = (r if isinstance(r, Report) else read_report(Path(r)) for r in (first, second))
    return differences(one, other)
