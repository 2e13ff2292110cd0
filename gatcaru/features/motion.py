"""How much the picture moves in each step, which one frame a step cannot show."""

import numpy as np

from gatcaru.streams import resample

LAG_S = 1 / 3
"""Frames are compared across this much time, whatever the frame rate."""


class MotionMeter:
    """A meter that is fed a video's thumbnails in order, and gives the `motion` stream."""

    def __init__(self) -> None:
        self._rows: list[list[float]] = []
        self._shown: np.ndarray | None = None
        self._sampled: np.ndarray | None = None

    def feed(self, time_s: float, thumbnail: np.ndarray) -> None:
        """Take the RGB frame (36, 64, 3) that appears at `time_s`."""
        while self._shown is not None and (len(self._rows) + 0.5) * LAG_S < time_s:
            self._sample(self._shown)
        self._shown = thumbnail

    def stream(self, edges_s: np.ndarray) -> np.ndarray:
        """(steps, 5): three quantiles of the change, and its mean in all and in the centre."""
        if self._shown is not None:
            self.feed(edges_s[-1] + LAG_S, self._shown)
        rows = np.array(self._rows[1:] or [[0.0] * 5])  # The first has nothing to compare with.
        row_edges_s = (np.arange(len(rows) + 1) + 0.5) * LAG_S
        return resample(np.sqrt(rows), row_edges_s, edges_s).astype(np.float32)

    def _sample(self, thumbnail: np.ndarray) -> None:
        pairs = thumbnail.reshape(36, 32, 6) @ np.full(6, 1 / (6 * 255), np.float32)
        change = np.abs(pairs - (pairs if self._sampled is None else self._sampled))
        low, middle, high = np.sort(change, axis=None)[[115, 576, 1036]]
        self._rows.append([low, middle, high, change.mean(), change[9:27, 8:24].mean()])
        self._sampled = pairs
