"""Running a head over a whole video, in overlapping windows."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from gatcaru.data.examples import Example
from gatcaru.devices import mixed_precision
from gatcaru.errors import GatcaruError
from gatcaru.model.balance import blend, speech_weights
from gatcaru.model.likeness import step_embeddings
from gatcaru.nn.batch import collate
from gatcaru.nn.head import Head
from gatcaru.streams import SPEECH_STREAMS, Window

MAX_WINDOW_STEPS = 2048

Read = Callable[[int, int], Window]
"""Gives a video's steps from a start up to a stop."""


def window_steps(head: Head, steps: int, duration_s: float) -> int:
    """How many of a video's steps the head sees at once."""
    wanted = round(head.config.model.window_s * steps / duration_s)
    return min(steps, MAX_WINDOW_STEPS, max(2, wanted))


def window_ranges(steps: int, size: int, stride: int) -> Iterator[tuple[int, int]]:
    """Windows of `size` that cover all the steps, at most `stride` apart."""
    for start in np.linspace(0, steps - size, -(-(steps - size) // stride) + 1).round().astype(int):
        yield int(start), int(start) + size


def score_windows(
    head: Head, read: Read, steps: int, duration_s: float, device: torch.device
) -> np.ndarray:
    """Each step's score, scaled to [0, 1] over the video."""
    run = partial(_run, head, read, steps, duration_s, device)
    names = read(0, 1).streams.arrays.keys() & head.shapes.keys()
    words, others = names & set(SPEECH_STREAMS), names - set(SPEECH_STREAMS)
    if head.config.model.balance and words and others:
        weights = _speech_weights(read, steps)
        picture = run(others) if weights.min() < 1 else np.zeros(steps)
        scores = blend(picture, run(words) if weights.any() else np.zeros(steps), weights)
    else:
        scores = run(names)
    spread = np.ptp(scores)
    return (scores - scores.min()) / spread if spread > 1e-9 else np.full(steps, 0.5)


def score_example(head: Head, example: Example, device: torch.device) -> np.ndarray:
    """Score a stored video, reading one window at a time."""
    entry = example.entry
    read = partial(example.window, {*head.shapes, *SPEECH_STREAMS}, target=False)
    return score_windows(head, read, entry.steps, entry.duration_s, device)


@torch.no_grad()
def _run(
    head: Head,
    read: Read,
    steps: int,
    duration_s: float,
    device: torch.device,
    names: Collection[str],
) -> np.ndarray:
    """The head's scores from some streams. Overlapping windows count most at their middles."""
    size = window_steps(head, steps, duration_s)
    taper = np.minimum(np.arange(size) + 1, np.arange(size, 0, -1))
    total, weights = np.zeros(steps), np.zeros(steps)
    for start, stop in window_ranges(steps, size, max(1, size // 2)):
        window = read(start, stop)
        window = replace(window, streams=window.streams.only(names))
        with mixed_precision(device):
            scores = head(collate([window], head.shapes, device))
        total[start:stop] += scores[0].float().cpu().numpy() * taper
        weights[start:stop] += taper
    if not np.isfinite(total).all():
        raise GatcaruError("The model gave NaN for a score. Train again with a lower train.lr.")
    return total / weights


def _speech_weights(read: Read, steps: int) -> np.ndarray:
    """The speech's share in each step's score."""
    edges_s, embeddings, spoken = [], [], []
    for start in range(0, steps, 256):
        part = read(start, min(start + 256, steps)).streams
        edges_s.append(part.edges_s[1 if start else 0 :])
        seen = "picture" in part.arrays  # Without a picture, nothing changes.
        embeddings.append(step_embeddings(part) if seen else np.ones((len(part), 1)))
        speaking = part.arrays.get("speaking")
        spoken.append(np.ones(len(part)) if speaking is None else speaking[:, 0])
    return speech_weights(*map(np.concatenate, (edges_s, embeddings, spoken)))
