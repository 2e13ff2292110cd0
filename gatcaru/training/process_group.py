"""The processes that `torchrun` started, or this one alone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import distributed

from gatcaru.devices import pick_device


@dataclass(frozen=True)
class ProcessGroup:
    """The training processes, as seen from number `rank` of `size`. Rank 0 writes the files."""

    device: torch.device
    rank: int = 0
    size: int = 1

    def share[T](self, items: Sequence[T]) -> Sequence[T]:
        """This process's part of some work."""
        return items[self.rank :: self.size]

    def batches[T](
        self, items: Sequence[T], batch_size: int, rng: np.random.Generator
    ) -> list[list[T]]:
        """This process's shuffled batches. All get as many, or some would wait for ever."""
        order = np.resize(rng.permutation(len(items)), len(items) + -len(items) % self.size)
        own = [items[index] for index in order[self.rank :: self.size]]
        return [own[start : start + batch_size] for start in range(0, len(own), batch_size)]

    def mean(self, values: Sequence[float]) -> float | None:
        """The mean of all the processes' values, or None if there are none."""
        sums = torch.tensor([float(sum(values)), len(values)])
        if self.size > 1:
            distributed.all_reduce(sums := sums.to(self.device))
        return float(sums[0] / sums[1]) if sums[1] else None

    def wait(self) -> None:
        """Return when all processes have come here."""
        self.mean([])


@contextmanager
def join(device_name: str) -> Iterator[ProcessGroup]:
    """Join the process group that `torchrun` describes, or make a group of one."""
    device = pick_device(device_name)
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    else:
        device = torch.device("cpu")
    own = not distributed.is_initialized()
    if own:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        if own:
            distributed.destroy_process_group()
