"""Joining videos of different lengths into one batch for a torch `DataLoader`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor


class Sample(TypedDict):
    """One video of a store, in a form that torch's default collation accepts."""

    id: str
    edges_s: np.ndarray  # (steps + 1,)
    streams: dict[str, np.ndarray]  # (steps, ...) each
    target: np.ndarray  # (steps,), NaN if the video has no ratings or highlights


def collate(samples: Sequence[Sample]) -> dict[str, Any]:
    """Pad videos to the longest one's length, and stack them.

    Args:
        samples: Items of a `Store`.

    Returns:
        `id`, a list, and these tensors with the batch as their first axis: `streams` by name,
        `target`, `edges_s`, and `mask`, which is true at real steps. Padding is 0, and so is a
        stream that a video lacks. `has_stream` says, by name, which videos have each stream.

    Example:
        >>> loader = DataLoader(store, batch_size=8, collate_fn=store.collate)
        >>> batch = next(iter(loader))
        >>> batch["target"][batch["mask"]]
    """
    import torch
    from torch.nn.utils.rnn import pad_sequence

    def stack(arrays: Sequence[np.ndarray]) -> "Tensor":
        return pad_sequence([torch.tensor(array) for array in arrays], batch_first=True)

    def stream(name: str, like: np.ndarray) -> "Tensor":
        arrays = [
            sample["streams"].get(name, np.zeros((len(sample["target"]), *like.shape[1:]), "f4"))
            for sample in samples
        ]
        return stack([array.astype(like.dtype, copy=False) for array in arrays])

    found = {name: array for sample in samples for name, array in sample["streams"].items()}
    return {
        "id": [sample["id"] for sample in samples],
        "streams": {name: stream(name, like) for name, like in found.items()},
        "has_stream": {n: torch.tensor([n in s["streams"] for s in samples]) for n in found},
        "target": stack([sample["target"] for sample in samples]),
        "edges_s": stack([sample["edges_s"] for sample in samples]),
        "mask": stack([np.ones(len(sample["target"]), bool) for sample in samples]),
    }
