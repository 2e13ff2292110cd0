"""`compare`: whether one result is better than another, video by video."""

import json
from dataclasses import dataclass
from pathlib import Path

from gatcaru.errors import GatcaruError
from gatcaru.evaluation.evaluator import Metrics
from gatcaru.evaluation.report import Report
from gatcaru.evaluation.statistics import Estimate, estimate, paired_p_value
from gatcaru.files import read_text


@dataclass(frozen=True)
class Difference:
    """The first result minus the second, over the videos that both have."""

    difference: Estimate
    p_value: float | None


def compare(first: Report | str | Path, second: Report | str | Path) -> dict[str, Difference]:
    """Pair two reports: objects, files of `--json`, or folders of `crossval -o`."""
    one, other = _videos(first), _videos(second)
    gaps: dict[str, list[float]] = {}
    for id in sorted(one.keys() & other.keys()):
        for name in one[id]:
            if name in other[id]:
                gaps.setdefault(name, []).append(one[id][name] - other[id][name])
    if not gaps:
        raise GatcaruError("The two results share no video. Compare runs on the same dataset.")
    return {name: Difference(estimate(gap), paired_p_value(gap)) for name, gap in gaps.items()}


def _videos(report: Report | str | Path) -> dict[str, Metrics]:
    if isinstance(report, Report):
        return report.videos
    path = Path(report, "report.json") if Path(report).is_dir() else Path(report)
    try:
        videos = json.loads(read_text(path))["videos"].items()
        return {id: {name: float(value) for name, value in row.items()} for id, row in videos}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise GatcaruError(f"{path}: is not a report. Name what `--json` printed.") from error
