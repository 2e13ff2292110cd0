"""A few numbers for each frame, from which cuts, fades and good stills are found."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SAMPLE_S = 0.25
"""Seconds between the pictures in `FrameStatistics.samples`."""

_BLOCK = 256
_LARGEST_SHIFT = 6  # In pixels of the thumbnail, from one frame to the next.


@dataclass(frozen=True)
class FrameStatistics:
    """Measurements of a video's decoded frames. Brightness is on the scale of 0 to 255."""

    times_s: np.ndarray  # (frames,)
    change: np.ndarray  # (frames,): from the frame before, in layout and in colour
    thumbs: np.ndarray  # (frames, 6 * 8 * 3), uint8
    peak: np.ndarray  # (frames,): the brightest part
    sharpness: np.ndarray  # (frames,)
    shift: np.ndarray  # (frames, 2): how far the picture moved right and down, in picture widths
    sample_times_s: np.ndarray  # (samples,): of the first frame in every `SAMPLE_S`
    samples: np.ndarray  # (samples, 3, 18, 32), uint8


class FrameMeter:
    """A meter that is fed thumbnails in order, and gives their `FrameStatistics`."""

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
        """The measurements of all the frames so far."""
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
        green = frames[:, 1]
        shift = np.column_stack([_shifts(green.sum(axis, np.float32)) for axis in (1, 2)])
        times_s = np.round([-1.0, *self._times_s[-count:]][-count:], 3)
        sampled = np.diff(times_s // SAMPLE_S) > 0
        self._blocks.append(
            (
                np.asarray(change, np.float32),
                np.asarray(thumbs, np.uint8).reshape(count - 1, -1),
                colours[1:, :, -2].max(1),
                sharpness.astype(np.float32),
                (shift / frames.shape[3]).astype(np.float32),
                times_s[1:][sampled],
                small[1:][sampled].astype(np.uint8),
            )
        )


def _shifts(profiles: np.ndarray) -> np.ndarray:
    """How far each of the profiles (frames, pixels) lies from the one before, in pixels."""
    slopes = profiles[:, 2:] - profiles[:, :-2]
    inner = slopes[1:, None, _LARGEST_SHIFT:-_LARGEST_SHIFT]
    errors = np.square(sliding_window_view(slopes[:-1], inner.shape[2], axis=1) - inner).sum(2)
    errors += 1e-3 * np.abs(np.arange(-_LARGEST_SHIFT, _LARGEST_SHIFT + 1))  # Flat means still.
    best = errors.argmin(1).clip(1, 2 * _LARGEST_SHIFT - 1)
    left, middle, right = np.take_along_axis(errors, best[:, None] + [-1, 0, 1], axis=1).T
    between = (left - right) / (2 * np.maximum(left + right - 2 * middle, 1e-6))  # A parabola's.
    return _LARGEST_SHIFT - best - between.clip(-1, 1)
