"""What a head is given: several videos, or windows of them, padded to one length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from gatcaru.nn.masks import step_mask
from gatcaru.streams import Shapes, Window


@dataclass(frozen=True)
class Batch:
    """The input of a head: B videos, or windows of them, padded to T steps.

    Attributes:
        streams: Each stream's features (B, T, ...), zeros for a video that lacks the stream.
        present: For each stream, whether each video has it (B,).
        lengths: Each video's number of real steps (B,).
        times_s: The middle of each step (B, T), on the clock of the whole video.
        durations_s: The durations of the whole videos (B,).
        target: Each step's importance (B, T), zeros for a video without labels.
        labelled: Whether each video has labels (B,).
    """

    streams: dict[str, Tensor]
    present: dict[str, Tensor]
    lengths: Tensor
    times_s: Tensor
    durations_s: Tensor
    target: Tensor
    labelled: Tensor

    @property
    def mask(self) -> Tensor:
        """True at the real steps: (B, T)."""
        return step_mask(self.times_s, self.lengths)


def collate(windows: Sequence[Window], shapes: Shapes, device: torch.device) -> Batch:
    """Pad the windows' streams that `shapes` names, as floats on a device."""

    def padded(arrays: list[np.ndarray]) -> Tensor:
        tensors = [torch.from_numpy(array).to(device, torch.float32) for array in arrays]
        return tensors[0][None] if len(tensors) == 1 else pad_sequence(tensors, batch_first=True)

    def stream(window: Window, name: str) -> np.ndarray:
        array = window.streams.arrays.get(name)
        return np.zeros((len(window.streams), *shapes[name]), "f4") if array is None else array

    return Batch(
        streams={name: padded([stream(w, name) for w in windows]) for name in shapes},
        present={
            name: torch.tensor([name in w.streams.arrays for w in windows], device=device)
            for name in shapes
        },
        lengths=torch.tensor([len(w.streams) for w in windows], device=device),
        times_s=padded([(w.streams.edges_s[1:] + w.streams.edges_s[:-1]) / 2 for w in windows]),
        durations_s=torch.tensor([float(w.duration_s) for w in windows], device=device),
        target=padded(
            [np.zeros(len(w.streams)) if w.target is None else w.target for w in windows]
        ),
        labelled=torch.tensor([w.target is not None for w in windows], device=device),
    )
