"""Whether one result is better than another, video by video."""

import json
from dataclasses import dataclass
from pathlib import Path

from gatcaru.checkpoint import FILE_NAME
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.report import Report, by_metric
from gatcaru.evaluation.statistics import Estimate, estimate, paired_p_value
from gatcaru.files import read_text

REPORT_NAME = "report.json"


@dataclass(frozen=True)
class Difference:
    """The first result minus the second, over the videos that both have."""

    difference: Estimate
    """Its `mean`, its 95% `interval` and the number of `videos`."""
    p_value: float | None
    """Of a two-sided paired t-test; None if every video has the same difference."""


def differences(first: Report, second: Report) -> dict[str, Difference]:
    """The difference in each metric that both reports have."""
    others, found = by_metric(second.videos), {}
    for name, values in by_metric(first.videos).items():
        if ids := sorted(values.keys() & others.get(name, {}).keys()):
            gaps = [values[id] - others[name][id] for id in ids]
            domains = [first.video_domains.get(id) or second.video_domains.get(id) for id in ids]
            found[name] = Difference(estimate(gaps, domains), paired_p_value(gaps, domains))
    if not found:
        raise GatcaruError("The two results share no video. Compare runs on the same dataset.")
    return found


def read_report(path: Path) -> Report:
    """Each video's metrics, from a file that `--json` printed or a folder of `crossval -o`."""
    if path.is_dir():
        if not (path / REPORT_NAME).exists():
            raise GatcaruError(f"{path}: {_why_no_report(path)}")
        path = path / REPORT_NAME
    try:
        saved = json.loads(read_text(path))
        videos = {
            id: {name: float(value) for name, value in row.items()}
            for id, row in saved["videos"].items()
        }
        domains = {id: str(domain) for id, domain in saved.get("video_domains", {}).items()}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise GatcaruError(f"{path}: is not a report. Name what `--json` printed.") from error
    return Report("", "", videos, video_domains=domains)


def _why_no_report(folder: Path) -> str:
    if (folder / FILE_NAME).exists():
        return "holds a model, not a report. Save what `gatcaru evaluate --json` prints for it."
    if any(folder.glob("resume-*")):
        return (
            "is an unfinished training. Run the same `gatcaru train` command again to resume it, "
            "and compare what `gatcaru evaluate --json` prints."
        )
    if any(folder.glob("*fold-*")):
        return "is unfinished. Run the same `gatcaru crossval` command again to resume it."
    return "holds no report. Name a folder of `crossval -o`, or resume the run that writes it."
