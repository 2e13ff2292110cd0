"""Each epoch's results, as a line in the log and as TensorBoard's curves."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gatcaru.files import writing

logger = logging.getLogger(__name__)

EpochLog = Callable[[int, float | None, float | None, bool], None]
"""Takes the epoch's number, its loss, its validation result, and whether that is the best."""


@contextmanager
def epoch_log(folder: Path | None, stage: str, metric: str) -> Iterator[EpochLog]:
    """Open a stage's log in a run's folder. Without a folder, nothing is logged."""
    if folder is None:
        yield lambda epoch, loss, validation, best: None
        return
    from torch.utils.tensorboard import SummaryWriter

    with writing(folder), SummaryWriter(str(folder / "tensorboard")) as writer:

        def log(epoch: int, loss: float | None, validation: float | None, best: bool) -> None:
            line = f"{stage.capitalize()}, epoch {epoch}"
            if loss is not None:
                writer.add_scalar(f"{stage}/loss", loss, epoch)
                line += f": training loss {loss:.4f}"
            if validation is not None:
                writer.add_scalar(f"{stage}/validation", validation, epoch)
                line += f", validation {metric} {validation:.4f}{' (best so far)' * best}"
            writer.flush()
            logger.info("%s", line)

        yield log
