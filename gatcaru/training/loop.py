"""The training loop, with averaged weights, early stopping and exact resumption."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from gatcaru.devices import mixed_precision
from gatcaru.errors import DamagedError, GatcaruError
from gatcaru.model.weights import load_arrays, to_arrays
from gatcaru.progress import Progress, silent
from gatcaru.tensorfile import TensorFile, prefixed
from gatcaru.training.log import epoch_log
from gatcaru.training.process_group import ProcessGroup

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingRun:
    """The processes, seed and folder of one training.

    `key` names its settings and data, so that only the same training resumes from the folder.
    """

    process_group: ProcessGroup
    seed: int
    key: str
    folder: Path | None = None
    progress: Progress = silent


@dataclass(frozen=True)
class Stage[M: nn.Module, T]:
    """One module to train, such as the scores or the words, with its batches and its loss."""

    name: str
    module: M
    optimiser: torch.optim.Optimizer
    batches: Callable[[np.random.Generator], Sequence[T]]
    loss: Callable[[M, T], Tensor]
    validate: Callable[[M], float | None]
    """Gives the metric on the validation videos, or None if there are none."""
    epochs: int
    patience: int
    average: float
    """The decay of the weights' running average; 0 keeps the latest weights."""
    metric: Literal["correlation", "loss"] = "correlation"
    """What `validate` measures. A correlation should rise, and a loss should fall."""

    def epochs_since_best(self, history: list[dict[str, Any]]) -> int:
        """How long ago validation was best. Without validation, the last epoch is the best."""
        results = [epoch["validation"] for epoch in history]
        if not results or None in results:
            return 0
        return len(results) - 1 - results.index((min if self.metric == "loss" else max)(results))


class _Loss(nn.Module):
    """A stage's loss as a module, since DDP averages the gradients of a module's `forward`."""

    def __init__(self, stage: Stage[Any, Any]) -> None:
        super().__init__()
        self.module, self.loss = stage.module, stage.loss

    def forward(self, batch: list[Any]) -> Tensor:
        return self.loss(self.module, batch[0])


def run_stage[M: nn.Module, T](
    stage: Stage[M, T], training_run: TrainingRun
) -> list[dict[str, Any]]:
    """Train, leave the best epoch's weights in the module, and return each epoch's results."""
    process_group, folder = training_run.process_group, training_run.folder
    averaged = _running_average(stage.module, stage.average)
    best = to_arrays(stage.module)
    history: list[dict[str, Any]] = []
    file = folder and TensorFile(folder / f"resume-{stage.name}.safetensors", "")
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

    with epoch_log(None if process_group.rank else folder, stage.name, stage.metric) as log:
        while len(history) < stage.epochs and stage.epochs_since_best(history) < stage.patience:
            loss = _epoch(stage, training_run, step, averaged, len(history) + 1)
            with torch.no_grad():
                validation = stage.validate(cast(M, averaged.module))
            history.append({"loss": loss, "validation": validation})
            improved = stage.epochs_since_best(history) == 0
            if improved:
                best = to_arrays(averaged.module)
            log(len(history), loss, validation, improved)
            if file and process_group.rank == 0:
                file.write(
                    {"key": training_run.key, "history": history},
                    prefixed("best/", best)
                    | prefixed("module/", to_arrays(stage.module))
                    | prefixed("averaged/", to_arrays(averaged))
                    | prefixed("optimiser/", _optimiser_arrays(stage.optimiser)),
                )
    load_arrays(stage.module.eval(), best)
    return history


def _running_average(module: nn.Module, decay: float) -> AveragedModel:
    """An exponential average whose decay starts low, so that a short training is not held back."""

    def update(means: Any, latest: Any, count: Tensor | int) -> None:
        get_ema_multi_avg_fn(min(decay, int(count) / (int(count) + 4)))(means, latest, count)

    return AveragedModel(module, multi_avg_fn=update).eval()


def _epoch[M: nn.Module, T](
    stage: Stage[M, T],
    training_run: TrainingRun,
    step: nn.Module,
    averaged: AveragedModel,
    epoch: int,
) -> float | None:
    # The generators are seeded anew from the seed and the epoch, so their state need not be saved.
    rng = np.random.default_rng([training_run.seed, epoch])
    torch.manual_seed(int(rng.integers(2**62)) + training_run.process_group.rank)
    batches = stage.batches(rng)
    step.train()
    losses = []
    for done, batch in enumerate(batches, 1):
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
        averaged.update_parameters(stage.module)
        losses.append(loss.item())
        training_run.progress(f"Learning the {stage.name}", done, len(batches))
    return training_run.process_group.mean(losses)


def _optimiser_arrays(optimiser: torch.optim.Optimizer) -> dict[str, np.ndarray]:
    states = optimiser.state_dict()["state"]
    return {f"{i}/{k}": v.cpu().numpy() for i, state in states.items() for k, v in state.items()}


def _load_optimiser(optimiser: torch.optim.Optimizer, arrays: dict[str, np.ndarray]) -> None:
    states: dict[int, dict[str, Tensor]] = {}
    for name, array in arrays.items():
        index, _, key = name.partition("/")
        states.setdefault(int(index), {})[key] = torch.tensor(array)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
