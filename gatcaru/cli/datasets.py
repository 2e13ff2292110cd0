"""The commands that prepare, train and measure."""

import json
import logging
import re
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gatcaru.cli.console import console, printable, show
from gatcaru.cli.videos import captioner_option, device_option, model_option
from gatcaru.times import clock

if TYPE_CHECKING:
    from gatcaru.evaluation.report import Report

logger = logging.getLogger(__name__)

_config = click.option("-c", "--config", type=Path, metavar="FILE", help="A YAML recipe.")
_overrides = click.argument("overrides", nargs=-1, metavar="[KEY=VALUE]...")
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


@click.command()
@click.argument("source", type=Path)
@_overrides
@click.option("-o", "--output", type=Path, metavar="STORE", required=True, help="The store.")
@click.option("--labels", type=Path, metavar="FILE", help="A spreadsheet of ranges or moments.")
@_config
@click.option("--distil", metavar="CAPTIONER", help="Have vlm describe videos without captions.")
@click.option("--workers", type=click.IntRange(1), metavar="N", default=1, help="Local processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
def prepare(**options: Any) -> None:
    """Make a store from a folder of videos, a JSONL manifest or an eccv16 HDF5 file."""
    from gatcaru.jobs.prepare import prepare

    with console() as progress:
        result = prepare(progress=progress, **options)
        for message in result.failures.values():
            logger.error("Error: %s", message)
    tally = Counter(outcome.status for outcome in result.outcomes)
    show(f"{result.store}: " + ", ".join(f"{count} {name}" for name, count in tally.items()))
    if result.failures:
        sys.exit(1)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="STORE... [KEY=VALUE]...")
@click.option("-o", "--output", type=Path, metavar="RUN", required=True, help="The run's folder.")
@_config
def train(words: tuple[str, ...], **options: Any) -> None:
    """Learn scores, captions or both from one store or several."""
    from gatcaru.jobs.train import train

    overrides = [word for word in words if re.match(r"[\w.-]+=", word) and not Path(word).is_dir()]
    if not (stores := [word for word in words if word not in overrides]):
        raise click.UsageError("Name a store to train on.")
    with console() as progress:
        show(str(train(stores, overrides=overrides, progress=progress, **options)))


@click.command()
@click.argument("store", type=Path)
@model_option
@click.option("--split", default="test", show_default=True, help="Or train, validation, all.")
@captioner_option
@device_option
@_json
def evaluate(as_json: bool, **options: Any) -> None:
    """Measure a model on videos that it has not seen."""
    from gatcaru.jobs.evaluate import evaluate

    with console() as progress:
        report = evaluate(progress=progress, **options)
    _show_report(report, as_json)


@click.command()
@click.argument("store", type=Path)
@model_option
@click.option("--split", default="all", show_default=True, help="Or train, validation, test.")
@click.option("--plot", type=Path, metavar="FILE", help="Draw the scores over the labels here.")
@device_option
@_json
def predict(store: Path, as_json: bool, **options: Any) -> None:
    """Give a model's scores for each video of a store."""
    from gatcaru.data.store import Store
    from gatcaru.evaluation import predictions
    from gatcaru.jobs.predict import predict

    with console() as progress:
        scores = predict(store, progress=progress, **options)
    opened = Store(store)
    if as_json:
        click.echo(json.dumps(predictions.as_json(opened, scores)))
        return
    splits, rows = opened.splits(), []
    for id, values in scores.items():
        edges_s = opened.edges_s(id)
        times = clock(edges_s[-1]), clock(edges_s[values.argmax()])
        rows.append([printable(id), splits[id], len(values), *times])
    _show_table(rows, ["video", "split", "steps", "duration", "best moment"])


@click.command()
@click.argument("store", type=Path)
@_overrides
@click.option("--splits", type=Path, metavar="FILE", help="Folds, as JSON or YAML.")
@click.option("--also-train", type=Path, metavar="STORE", multiple=True, help="More to train on.")
@click.option("--transfer", is_flag=True, help="Train on the --also-train stores only.")
@click.option("--seeds", type=click.IntRange(1), metavar="N", default=1, help="Repeat N times.")
@click.option("-o", "--output", type=Path, metavar="DIR", help="Keep the folds' models here.")
@_config
@_json
def crossval(as_json: bool, **options: Any) -> None:
    """Train and test over folds, beside random, constant and human scores."""
    from gatcaru.jobs.crossval import crossval

    with console() as progress:
        report = crossval(progress=progress, **options)
    _show_report(report, as_json)


@click.command()
@click.argument("first", type=Path)
@click.argument("second", type=Path)
@_json
def compare(first: Path, second: Path, as_json: bool) -> None:
    """Compare two results video by video: folders of crossval -o, or files of --json."""
    from gatcaru.jobs.compare import compare

    results = compare(first, second)
    if as_json:
        click.echo(json.dumps({name: asdict(result) for name, result in results.items()}))
        return
    rows = [
        [name, r.difference.mean, _interval(r.difference.interval), r.p_value, r.difference.videos]
        for name, r in results.items()
    ]
    _show_table(rows, ["", "first - second", "95% interval", "p", "videos"])


@click.command()
@click.argument("store", type=Path)
@click.option("-o", "--output", type=Path, metavar="FILE", required=True, help="The .h5 file.")
def export(store: Path, output: Path) -> None:
    """Write a store as an eccv16 HDF5 file, for other tools."""
    from gatcaru.jobs.export_store import export_store

    show(str(export_store(store, output)))


COMMANDS = [prepare, train, evaluate, predict, crossval, compare, export]


def _show_report(report: "Report", as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(report.to_dict()))
        return
    show(f"{report.coverage}; {report.features}")
    intervals, baselines = report.intervals, report.baselines
    rows = [
        [
            name,
            value,
            _interval(intervals.get(name)),
            *(row.get(name) for row in baselines.values()),
        ]
        for name, value in report.metrics.items()
    ]
    _show_table(rows, ["", "model", "95% interval", *baselines])
    if domains := report.domains:
        rows = [[name, *(row.get(name) for row in domains.values())] for name in intervals]
        show()
        _show_table(rows, ["", *map(printable, domains)])


def _interval(interval: tuple[float, float] | None) -> str | None:
    return interval and "{:.3f} to {:.3f}".format(*interval)


def _show_table(rows: list[list[Any]], headers: list[str]) -> None:
    from tabulate import tabulate

    names_are_text = [0] if rows else False  # An id such as 007 or 1e3 stays as it is.
    click.echo(tabulate(rows, headers, floatfmt=".3f", disable_numparse=names_are_text))
