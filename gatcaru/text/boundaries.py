"""Where chapters start: the division into parts that are each most alike within."""

from collections.abc import Sequence

import numpy as np

from gatcaru.times import Cue


def topic_starts(
    duration_s: float,
    sentences: Sequence[Cue],
    sentence_embeddings: np.ndarray,
    step_embeddings: np.ndarray,
    step_edges_s: np.ndarray,
    scene_starts_s: Sequence[float],
) -> list[float]:
    """The times at which the topic or the setting changes, beginning with 0."""
    count = max(1, round(duration_s / 10))
    sums = np.zeros((count, 0))
    middles_s = (step_edges_s[:-1] + step_edges_s[1:]) / 2
    for times_s, rows in (
        (np.array([s.start_s for s in sentences]), sentence_embeddings),
        (middles_s, step_embeddings),
    ):
        if len(rows):
            unit = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
            binned = np.zeros((count, rows.shape[1]))
            np.add.at(binned, np.minimum(times_s // 10, count - 1).astype(int), unit - unit.mean(0))
            sums = np.hstack([sums, binned * count / len(rows)])
    sums = np.vstack([np.zeros(sums.shape[1]), sums.cumsum(0)])
    best, previous = np.zeros(count + 1), np.zeros(count + 1, int)
    for end in range(1, count + 1):
        starts = np.arange(max(0, end - 180), end)
        gains = best[starts] + ((sums[end] - sums[starts]) ** 2).sum(1) / (end - starts) - 1.0
        best[end], previous[end] = gains.max(), starts[gains.argmax()]
    found, end = [], count
    while end:
        found.append(10.0 * (end := previous[end]))
    return [float(time_s) for time_s in found[::-1]]
