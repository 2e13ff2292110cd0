"""Running a head over a whole video, in overlapping windows."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch

from gatcaru.data.examples import Example
from gatcaru.devices import mixed_precision
from gatcaru.errors import GatcaruError
from gatcaru.nn.batch import collate
from gatcaru.nn.head import Head
from gatcaru.streams import Window

MAX_WINDOW_STEPS = 2048


def window_steps(head: Head, steps: int, duration_s: float) -> int:
    """How many of a video's steps the head sees at once."""
    wanted = round(head.config.model.window_s * steps / duration_s)
    return min(steps, MAX_WINDOW_STEPS, max(2, wanted))


def window_ranges(steps: int, size: int, stride: int) -> Iterator[tuple[int, int]]:
    """Windows of `size` that cover all the steps, at most `stride` apart."""
    for start in np.linspace(0, steps - size, -(-(steps - size) // stride) + 1).round().astype(int):
        yield int(start), int(start) + size


@torch.no_grad()
def score_windows(
    head: Head,
    read: Callable[[int, int], Window],
    steps: int,
    duration_s: float,
    device: torch.device,
) -> np.ndarray:
    """Each step's score in [0, 1]. Where windows overlap, each counts most at its middle."""
    size = window_steps(head, steps, duration_s)
    taper = np.minimum(np.arange(size) + 1, np.arange(size, 0, -1))
    total, weights = np.zeros(steps), np.zeros(steps)
    for start, stop in window_ranges(steps, size, max(1, size // 2)):
        with mixed_precision(device):
            scores = head(collate([read(start, stop)], head.shapes, device))
        total[start:stop] += scores[0].float().cpu().numpy() * taper
        weights[start:stop] += taper
    total /= weights
    if not np.isfinite(total).all():
        raise GatcaruError("The model gave NaN for a score. Train again with a lower train.lr.")
    return (total - total.min()) / np.ptp(total) if np.ptp(total) > 1e-9 else np.full(steps, 0.5)


def score_example(head: Head, example: Example, device: torch.device) -> np.ndarray:
    """Score a stored video, reading one window at a time."""
    entry = example.entry
    read = partial(example.window, head.shapes, target=False)
    return score_windows(head, read, entry.steps, entry.duration_s, device)
