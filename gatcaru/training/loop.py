"""The epochs: averaged weights, early stopping, logs, and exact resumption."""

import copy
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from gatcaru.devices import mixed_precision
from gatcaru.errors import DamagedError, GatcaruError
from gatcaru.files import writing
from gatcaru.model.weights import load_arrays, to_arrays
from gatcaru.progress import Progress, silent
from gatcaru.tensorfile import TensorFile, prefixed
from gatcaru.training.process_group import ProcessGroup

logger = logging.getLogger(__name__)

M = TypeVar("M", bound=nn.Module)
T = TypeVar("T")


@dataclass(frozen=True)
class TrainingRun:
    """Where a training runs. `key` names its settings and data, so that only it resumes itself."""

    process_group: ProcessGroup
    seed: int
    key: str
    folder: Path | None = None
    progress: Progress = silent


@dataclass(frozen=True)
class Stage(Generic[M, T]):
    """What to learn: the scores or the words."""

    name: str
    module: M
    optimiser: torch.optim.Optimizer
    batches: Callable[[np.random.Generator], Sequence[T]]
    loss: Callable[[M, T], Tensor]
    validate: Callable[[M], float | None]
    """Higher is better; None where there is nothing to validate on."""
    epochs: int
    patience: int
    average: float


class _Loss(nn.Module):
    """DDP averages the gradients of whatever a module's `forward` computes."""

    def __init__(self, stage: Stage[Any, Any]) -> None:
        super().__init__()
        self.module, self.loss = stage.module, stage.loss

    def forward(self, batch: list[Any]) -> Tensor:
        return self.loss(self.module, batch[0])


def run_stage(stage: Stage[M, T], training_run: TrainingRun) -> list[dict[str, Any]]:
    """Train, leave the best epoch's weights in the module, and return each epoch's results."""
    process_group = training_run.process_group
    averaged = copy.deepcopy(stage.module).eval() if stage.average else stage.module
    best = to_arrays(stage.module)
    history: list[dict[str, Any]] = []
    file = training_run.folder and TensorFile(
        training_run.folder / f"resume-{stage.name}.safetensors", ""
    )
    with suppress(DamagedError):  # Starting again gives the same result.
        if file and (header := file.header())["key"] == training_run.key:
            file.read()
            history, best = header["history"], file.read("best/")
            load_arrays(stage.module, file.read("module/"))
            load_arrays(averaged, file.read("averaged/"))
            _load_optimiser(stage.optimiser, file.read("optimiser/"))
            logger.info("Resuming the %s after epoch %d.", stage.name, len(history))
    step: nn.Module = _Loss(stage)
    if process_group.size > 1:
        step = DistributedDataParallel(step, find_unused_parameters=True)

    with _board(training_run) as log:
        while len(history) < stage.epochs and _since_best(history) < stage.patience:
            epoch = len(history) + 1
            loss = _epoch(stage, training_run, step, averaged, epoch)
            with torch.no_grad():
                history.append({"loss": loss, "validation": stage.validate(averaged.eval())})
            if _since_best(history) == 0:
                best = to_arrays(averaged)
            results = {name: value for name, value in history[-1].items() if value is not None}
            for name, value in results.items():
                log(f"{stage.name}/{name}", value, epoch)
            if file and process_group.rank == 0:
                told = ", ".join(f"{name} {value:.4f}" for name, value in results.items())
                logger.info("%s, epoch %d: %s", stage.name.capitalize(), epoch, told)
                file.write(
                    {"key": training_run.key, "history": history},
                    prefixed("best/", best)
                    | prefixed("module/", to_arrays(stage.module))
                    | prefixed("averaged/", to_arrays(averaged))
                    | prefixed("optimiser/", _optimiser_arrays(stage.optimiser)),
                )
    load_arrays(stage.module.eval(), best)
    return history


def _epoch(
    stage: Stage[M, T], training_run: TrainingRun, step: nn.Module, averaged: nn.Module, epoch: int
) -> float | None:
    # All chance is drawn anew from the seed and the epoch, so no random state need be saved.
    rng = np.random.default_rng([training_run.seed, epoch])
    torch.manual_seed(int(rng.integers(2**62)) + training_run.process_group.rank)
    batches = stage.batches(rng)
    step.train()
    losses = []
    for index, batch in enumerate(batches):
        with mixed_precision(training_run.process_group.device):
            loss = step([batch])
        stage.optimiser.zero_grad()
        loss.backward()
        groups = stage.optimiser.param_groups
        norms = [nn.utils.clip_grad_norm_(group["params"], 5.0) for group in groups]
        if not (loss + sum(norms)).isfinite():
            raise GatcaruError(
                f"The loss of the {stage.name} became NaN in epoch {epoch}. "
                "Lower the learning rate, or scale down very large features."
            )
        stage.optimiser.step()
        losses.append(loss.item())
        if averaged is not stage.module:
            done = (epoch - 1) * len(batches) + index
            _follow(averaged, stage.module, min(stage.average, done / (done + 4)))
        training_run.progress(f"Learning the {stage.name}", (index + 1), len(batches))
    return training_run.process_group.mean(losses)


@torch.no_grad()
def _follow(averaged: nn.Module, module: nn.Module, decay: float) -> None:
    for mean, latest in zip(averaged.parameters(), module.parameters(), strict=True):
        mean.lerp_(latest, 1 - decay)
    for held, buffer in zip(averaged.buffers(), module.buffers(), strict=True):
        held.copy_(buffer)


def _since_best(history: list[dict[str, Any]]) -> int:
    results = [epoch["validation"] for epoch in history]
    return 0 if not results or None in results else len(results) - 1 - int(np.argmax(results))


def _optimiser_arrays(optimiser: torch.optim.Optimizer) -> dict[str, np.ndarray]:
    states = optimiser.state_dict()["state"]
    return {f"{i}/{k}": v.cpu().numpy() for i, state in states.items() for k, v in state.items()}


def _load_optimiser(optimiser: torch.optim.Optimizer, arrays: dict[str, np.ndarray]) -> None:
    states: dict[int, dict[str, Tensor]] = {}
    for name, array in arrays.items():
        index, _, key = name.partition("/")
        states.setdefault(int(index), {})[key] = torch.tensor(array)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})


@contextmanager
def _board(training_run: TrainingRun) -> Iterator[Callable[[str, float, int], None]]:
    if training_run.folder is None or training_run.process_group.rank:
        yield lambda tag, value, epoch: None
        return
    from torch.utils.tensorboard import SummaryWriter

    with (
        writing(training_run.folder),
        SummaryWriter(str(training_run.folder / "tensorboard")) as writer,
    ):

        def log(tag: str, value: float, epoch: int) -> None:
            writer.add_scalar(tag, value, epoch)
            writer.flush()

        yield log
