"""`train`: from stores to a checkpoint."""

from collections.abc import Sequence
from pathlib import Path

from gatcaru.config import ConfigSource
from gatcaru.data.store import StorePath
from gatcaru.nn import Head
from gatcaru.progress import Progress, silent
from gatcaru.training.inputs import open_stores, training_config, training_videos
from gatcaru.training.run_folder import train_into
from gatcaru.training.trainer import Recipe


def train(
    stores: StorePath | Sequence[StorePath],
    output: str | Path,
    *,
    config: ConfigSource = None,
    overrides: Sequence[str] = (),
    head: type[Head] | None = None,
    progress: Progress = silent,
) -> Path:
    """Train a model on the stores' training videos. The same call resumes a stopped run.

    Args:
        stores: One store or several, each a path, a `Store` or what `prepare` returned.
        output: The run's folder, which receives the checkpoint.
        config: The settings, as a YAML file or a `Config`.
        overrides: Single settings, such as `"train.epochs=10"`.
        head: A network class of your own, to train in place of the configured one.
        progress: Is called with a stage's name, the work done and the total.

    Returns:
        The run's folder, which `model=` accepts wherever a model is named.

    Example:
        >>> run = gatcaru.train("stores/matches", "runs/matches", overrides=["train.epochs=10"])
        >>> gatcaru.summarize("final.mp4", model=run)
    """
    settings, init = training_config(config, overrides)
    videos = training_videos(open_stores(stores, settings), settings.train.hold_out_test)
    train_into(Path(output), Recipe(settings, *videos, head, init), progress)
    return Path(output)
