"""A few numbers for each frame, from which cuts, fades and good stills are found."""

from dataclasses import dataclass

import numpy as np

_BLOCK = 256


@dataclass(frozen=True)
class FrameStatistics:
    """Brightness is on the scale of 0 to 255."""

    times_s: np.ndarray  # (frames,)
    change: np.ndarray  # (frames,): from the frame before, in layout and in colour
    thumbs: np.ndarray  # (frames, 6 * 8 * 3), uint8
    peak: np.ndarray  # (frames,): the brightest part
    sharpness: np.ndarray  # (frames,)


class FrameMeter:
    """Fed tiny frames in order, it gives their `FrameStatistics`."""

    def __init__(self) -> None:
        self._times_s: list[float] = []
        self._waiting: list[np.ndarray] = []  # The first is the frame before the block.
        self._blocks: list[tuple[np.ndarray, ...]] = []

    def feed(self, time_s: float, thumbnail: np.ndarray) -> None:
        """Take the RGB frame (36, 64, 3) that appears at `time_s`."""
        self._times_s.append(time_s)
        self._waiting += [thumbnail] if self._waiting else [thumbnail, thumbnail]
        if len(self._waiting) > _BLOCK:
            self._measure()

    def statistics(self) -> FrameStatistics:
        if len(self._waiting) > 1:
            self._measure()
        return FrameStatistics(
            np.round(self._times_s, 3), *map(np.concatenate, zip(*self._blocks, strict=True))
        )

    def _measure(self) -> None:
        frames = np.stack(self._waiting).transpose(0, 3, 1, 2).astype(np.int16, order="C")
        self._waiting = self._waiting[-1:]
        count = len(frames)
        rows = frames[:, :, ::2] + frames[:, :, 1::2]
        small = (rows[..., ::2] + rows[..., 1::2]) >> 2  # (count, 3, 18, 32)
        # Sorted, a channel's values no longer say where things are: motion barely changes them.
        colours = np.sort(small.reshape(count, 3, -1), axis=2)
        change = sum(
            np.abs(np.diff(x, axis=0)).reshape(count - 1, -1).mean(1) for x in (small, colours)
        )
        bands = small[1:, :, ::3] + small[1:, :, 1::3] + small[1:, :, 2::3]
        thumbs = sum(bands[..., offset::4] for offset in range(4)) // 12
        sharpness = np.abs(np.diff(frames[1:, 1], 2, axis=2)).mean((1, 2))
        self._blocks.append(
            (
                np.asarray(change, np.float32),
                np.asarray(thumbs, np.uint8).reshape(count - 1, -1),
                colours[1:, :, -2].max(1),
                sharpness.astype(np.float32),
            )
        )
