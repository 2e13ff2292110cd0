"""`predict`: a model's scores for the videos of a store."""

from pathlib import Path

import numpy as np

from gatcaru.checkpoint import Checkpoint
from gatcaru.data.examples import examples_of
from gatcaru.data.store import Store, StorePath
from gatcaru.devices import pick_device
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.predictions import check_fits, predict_scores
from gatcaru.model.trained import Model
from gatcaru.nn import Head
from gatcaru.progress import Progress, silent


def predict(
    store: StorePath,
    *,
    model: str | Path | None = None,
    split: str = "all",
    plot: str | Path | None = None,
    head: type[Head] | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> dict[str, np.ndarray]:
    """Score the videos of a store, whether or not they have labels.

    Args:
        store: A path, a `Store` or what `prepare` returned.
        model: A run's folder, or `accurate`. By default the shipped model.
        split: `train`, `validation`, `test` or `all`.
        plot: A PNG, SVG, PDF or JPEG file in which to draw each video's scores over its labels.
        head: The network class that trained the model, if it was your own.
        device: `cpu`, `cuda` or `mps`. By default the best that is available.
        progress: Is called with a stage's name, the work done and the total.

    Returns:
        Each video's scores by its id: one for each step, scaled to [0, 1] within the video.
        `Store.edges_s` gives the steps' times.

    Example:
        >>> store = gatcaru.Store("stores/matches")
        >>> scores = gatcaru.predict(store, model="runs/matches")["match1.mp4"]
        >>> best_s = store.edges_s("match1.mp4")[scores.argmax()]
    """
    if plot is not None:
        from gatcaru.evaluation.plot import plot_format, plot_scores, save_plot

        plot_format(Path(plot))
    checkpoint, opened = Checkpoint.load(model), Store(store)
    if not checkpoint.scores:
        raise GatcaruError(f"{model}: was trained on captions alone. Name a model that has scores.")
    examples = examples_of(opened, opened.ids_in(split))
    check_fits(checkpoint, opened, examples)
    scored = predict_scores(Model(checkpoint, pick_device(device), head), examples, progress)
    scores = {example.entry.id: values for example, values in scored}
    if plot is not None:
        save_plot(plot_scores(opened, scores, checkpoint.trained_on), Path(plot))
    return scores
