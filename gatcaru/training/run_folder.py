"""Training into a run's folder: starting, resuming, or finding the work already done."""

import logging
from contextlib import nullcontext
from pathlib import Path

import yaml

from gatcaru.checkpoint import FILE_NAME, Checkpoint
from gatcaru.errors import GatcaruError
from gatcaru.files import exclusive, sweep, write_text
from gatcaru.progress import Progress, silent
from gatcaru.training.loop import TrainingRun
from gatcaru.training.process_group import join
from gatcaru.training.trainer import Recipe, train_checkpoint

logger = logging.getLogger(__name__)


def train_into(run: Path, recipe: Recipe, progress: Progress) -> None:
    """Leave the recipe's checkpoint in `run`. A finished model there is never replaced."""
    key = recipe.key()
    with (
        join(recipe.config.device) as process_group,
        nullcontext() if process_group.rank else exclusive(run),
    ):
        if (run / FILE_NAME).exists():
            if Checkpoint.load(run).key != key:
                raise GatcaruError(
                    f"{run}: holds a model trained with other settings or data. "
                    "Name another folder, or delete this one."
                )
            logger.info("%s is already trained.", run)
            return
        training_run = TrainingRun(
            process_group, recipe.config.seed, key, run, silent if process_group.rank else progress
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
