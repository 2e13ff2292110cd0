"""`crossval`: train and test over folds, with nothing chosen on a test fold."""

from collections.abc import Sequence
from pathlib import Path

from gatcaru.config import ConfigSource
from gatcaru.data.examples import examples_of
from gatcaru.data.store import StorePath
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.cross_validation import cross_validate
from gatcaru.evaluation.folds import folds_of, plan_rounds
from gatcaru.evaluation.report import Report
from gatcaru.nn import Head
from gatcaru.progress import Progress, silent
from gatcaru.training.inputs import open_stores, training_config
from gatcaru.training.trainer import Recipe


def crossval(
    store: StorePath,
    *,
    splits: str | Path | None = None,
    also_train: Sequence[StorePath] = (),
    transfer: bool = False,
    seeds: int = 1,
    output: str | Path | None = None,
    config: ConfigSource = None,
    overrides: Sequence[str] = (),
    head: type[Head] | None = None,
    progress: Progress = silent,
) -> Report:
    """Cross-validate the scores. The same call resumes after the last finished fold.

    Args:
        store: The videos to test on: a path, a `Store` or what `prepare` returned.
        splits: A JSON or YAML file of folds. By default five folds that test every video once.
        also_train: More stores that every fold trains on, without that fold's test videos.
        transfer: Train on the `also_train` stores alone.
        seeds: How many times to repeat all the folds, each time with another seed.
        output: A folder that keeps `report.json`, and each fold's checkpoint and predictions.
        config: The settings, as a YAML file or a `Config`.
        overrides: Single settings, such as `"head=linear"`.
        head: A network class of your own, to train in place of the configured one.
        progress: Is called with a stage's name, the work done and the total.

    Returns:
        The metrics with their intervals and baselines. Each video is averaged over the seeds.

    Example:
        >>> report = gatcaru.crossval("stores/tvsum", splits="splits.json", output="runs/default")
        >>> report["kendall_tau"], report.baselines["human"]["kendall_tau"]
    """
    settings, init = training_config(config, [*overrides, "train.learn=scores"])
    opened, *others = open_stores([store, *also_train], settings)
    if transfer and not others:
        raise GatcaruError("--transfer trains on other stores only. Name one with --also-train.")
    extra = [example for other in others for example in examples_of(other)]
    folds, named = folds_of(opened, splits, transfer)
    rounds = plan_rounds(opened, folds, Recipe(settings, extra, (), head, init), seeds)
    details = {
        "head": head.__qualname__ if head else settings.head,
        "setting": "transfer" if transfer else "augmented" if others else "canonical",
    }
    return cross_validate(rounds, named, details, Path(output) if output else None, progress)
