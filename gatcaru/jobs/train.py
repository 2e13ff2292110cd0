"""`train`: from stores to a checkpoint."""

import logging
import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import yaml

from gatcaru.checkpoint import FILE_NAME, Checkpoint
from gatcaru.config import Config, ConfigSource, differences, load_config
from gatcaru.data.examples import Example, examples_of, identities, without
from gatcaru.data.store import Store
from gatcaru.errors import GatcaruError
from gatcaru.files import exclusive, sweep, write_text
from gatcaru.nn import HEADS, Head
from gatcaru.progress import Progress, silent
from gatcaru.training.loop import TrainingRun
from gatcaru.training.process_group import join
from gatcaru.training.trainer import Recipe, train_checkpoint

logger = logging.getLogger(__name__)

StorePath = str | os.PathLike[str]


def train(
    stores: StorePath | Sequence[StorePath],
    output: str | Path,
    *,
    config: ConfigSource = None,
    overrides: Sequence[str] = (),
    head: type[Head] | None = None,
    progress: Progress = silent,
) -> Path:
    """Train on the stores' training videos, and return the run's folder, `output`.

    The same call resumes a run that was stopped. `head` is a class of your own.
    """
    run = Path(output)
    settings, init = training_config(config, overrides)
    parts: dict[str, list[Example]] = {"train": [], "validation": [], "test": []}
    for store in open_stores(stores, settings):
        for id, split in store.splits().items():
            parts[split] += examples_of(store, [id])
    if settings.train.hold_out_test:
        tested = identities(parts["test"])
        learning = without(parts["train"], tested), without(parts["validation"], tested)
    else:
        learning = parts["train"] + parts["test"], parts["validation"]
    if not any(learning):
        raise GatcaruError("The stores hold only test videos. Give some the split `train`.")
    recipe = Recipe(settings, *learning, head, init)
    key = recipe.key()

    with (
        join(settings.device) as process_group,
        nullcontext() if process_group.rank else exclusive(run),
    ):
        if (run / FILE_NAME).exists():
            if Checkpoint.load(run).key != key:
                raise GatcaruError(
                    f"{run}: holds a model trained with other settings or data. "
                    "Name another folder, or delete this one."
                )
            logger.info("%s is already trained.", run)
            return run
        training_run = TrainingRun(
            process_group, settings.seed, key, run, silent if process_group.rank else progress
        )
        checkpoint = train_checkpoint(recipe, training_run)
        if process_group.rank == 0:
            values = checkpoint.config.model_dump(mode="json")
            write_text(run / "trained-with.yaml", yaml.safe_dump(values, sort_keys=False))
            checkpoint.save(run)
            for state in run.glob("resume-*.safetensors"):
                state.unlink()
            sweep(run)
        process_group.wait()
    return run


def training_config(
    config: ConfigSource, overrides: Sequence[str]
) -> tuple[Config, Checkpoint | None]:
    """The settings, and the checkpoint to fine-tune, whose model is then the default."""
    settings = load_config(config, overrides)
    if settings.head not in HEADS:
        raise GatcaruError(f"There is no head {settings.head!r}. Use {', '.join(HEADS)}.")
    if settings.train.init is None:
        return settings, None
    init = Checkpoint.load(settings.train.init)
    kept = init.config.model_dump(include={"head", "model", "caan", "words"})
    return load_config(config, overrides, base=Config(**kept)), init


def open_stores(paths: StorePath | Sequence[StorePath], settings: Config) -> list[Store]:
    """Refuses feature settings that a store was not prepared with, since they would do nothing."""
    stores = [Store(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    asked = settings.features.model_dump(exclude_unset=True)
    for store in stores:
        if store.features and (wanted := store.features.model_copy(update=asked)) != store.features:
            raise GatcaruError(
                f"{store.path}: was prepared with {differences(store.features, wanted)}. "
                "Prepare a new store with this config."
            )
    return stores
