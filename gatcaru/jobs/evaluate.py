"""`evaluate`: how well a model does on videos that it has not seen."""

from pathlib import Path

from gatcaru.captions.captioner import Captioner
from gatcaru.captions.table import choose_captioner
from gatcaru.checkpoint import Checkpoint
from gatcaru.data.store import Store, StorePath
from gatcaru.devices import pick_device
from gatcaru.evaluation.held_out import choose_videos, measure_model
from gatcaru.evaluation.report import Report
from gatcaru.model.trained import Model
from gatcaru.nn import Head
from gatcaru.progress import Progress, silent


def evaluate(
    store: StorePath,
    *,
    model: str | Path | None = None,
    split: str = "test",
    captioner: str | Captioner | None = None,
    head: type[Head] | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Report:
    """Measure a model's scores and captions against a store's labels.

    Args:
        store: A path, a `Store` or what `prepare` returned.
        model: A run's folder, or `accurate`. By default the shipped model.
        split: `train`, `validation`, `test` or `all`. Videos that trained the model are left out
            of `test` and `all`.
        captioner: The captioner to measure: a name, or an object with a `describe` method.
            By default the model's own word decoder, if it has one.
        head: The network class that trained the model, if it was your own.
        device: `cpu`, `cuda` or `mps`. By default the best that is available.
        progress: Is called with a stage's name, the work done and the total.

    Returns:
        The metrics with their intervals and baselines. `details["left_out"]` lists the videos
        that were not measured, by the reason.

    Example:
        >>> report = gatcaru.evaluate("stores/matches", model="runs/matches")
        >>> report["average_precision"], report.baselines["random"]["average_precision"]
    """
    checkpoint = Checkpoint.load(model)
    choice = choose_captioner(captioner, checkpoint, otherwise="none")
    test = choose_videos(Store(store), split, checkpoint, choice)
    return measure_model(Model(checkpoint, pick_device(device), head), test, choice, progress)
