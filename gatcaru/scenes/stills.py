"""The frames that best stand for a scene."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image

from gatcaru.scenes.fades import BLACK
from gatcaru.scenes.spans import time_within
from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.times import Span

_TWO_STILLS_S = 9.0  # In a shorter scene, a second frame mostly adds repeats and mistakes.
_PARTS, _LEAST_PART_S = 6, 0.5
_SHARP_ENOUGH = 0.7  # As a share of the sharpness of the scene's sharpest picture.
_NEW_VIEW, _ALIKE, _NOISE = 25, 10, 16  # Differences in brightness, of 255.


def best_still(statistics: FrameStatistics, unusable: np.ndarray, span: Span) -> float:
    """The time of a sharp, typical frame of a span, outside `unusable` (n, 2) if it can be."""
    start_s, end_s = span
    margin_s = min(0.15 * (end_s - start_s), 0.5)  # A dissolve may reach this far in.
    frames = slice(*np.searchsorted(statistics.times_s, [start_s + margin_s, end_s - margin_s]))
    times_s = statistics.times_s[frames]
    if not len(times_s):
        return round((start_s + end_s) / 2, 3)
    clear = _clear(unusable, times_s)
    keep = clear if clear.any() else ~clear
    thumbs, sharpness = statistics.thumbs[frames][keep], statistics.sharpness[frames][keep]
    distances = np.abs(thumbs - np.median(thumbs, axis=0)).mean(1)
    merit = sharpness / (sharpness.max() + 1e-6) - 0.5 * distances / (np.median(distances) + 2)
    return float(times_s[keep][merit.argmax()])


class Candidates(NamedTuple):
    """The frames of a scene that are worth decoding, and how many of them to describe at most."""

    times_s: tuple[float, ...]
    most: int


def candidates_of(statistics: FrameStatistics, unusable: np.ndarray, span: Span) -> Candidates:
    """The best still of each of a few equal parts of a span, leaving out black and fading ones."""
    count = int(np.clip((span[1] - span[0]) / _LEAST_PART_S, 1, _PARTS))
    edges_s = np.linspace(*span, count + 1).tolist()
    times_s = np.array([best_still(statistics, unusable, part) for part in pairwise(edges_s)])
    good = _clear(unusable, times_s) & ~np.array([is_black(statistics, t) for t in times_s])
    kept = tuple(times_s[good].tolist()) or (best_still(statistics, unusable, span),)
    return Candidates(kept, 2 if span[1] - span[0] >= _TWO_STILLS_S else 1)


def choose_stills(pictures: Sequence[np.ndarray], most: int) -> list[int]:
    """Which of a scene's pictures to describe, in order: the most typical of the sharp ones.

    Other sharp ones are added, up to `most`, only if they show something else.
    """
    focus = np.array([sharpness(picture) for picture in pictures])
    small = np.stack([_shrunk(picture, 16) for picture in pictures])
    distances = np.abs(small[:, None] - small).mean((2, 3, 4))
    sharp = np.flatnonzero(focus >= _SHARP_ENOUGH * focus.max())
    chosen = [int(sharp[(distances[sharp].sum(1) / (focus[sharp] + 1e-6)).argmin()])]
    while len(chosen) < most:
        novelty = distances[sharp][:, chosen].min(1)
        if novelty.max() < _NEW_VIEW:
            break
        chosen.append(int(sharp[novelty.argmax()]))
    return sorted(chosen)


def sharpness(picture: np.ndarray) -> float:
    """A picture's fine detail along its weaker axis, since motion blurs along only one."""
    green = picture[..., 1].astype(np.float32)
    if min(green.shape) < 3:
        return 0.0
    return min(float(np.diff(green, 2, axis).std()) for axis in (0, 1))


def identical(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether two pictures differ only by noise. One changed letter on a slide is more."""
    return bool(np.abs(_shrunk(one, 160) - _shrunk(other, 160)).max() <= _NOISE)


def _shrunk(picture: np.ndarray, side: int) -> np.ndarray:
    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BOX), "f4")


def is_black(statistics: FrameStatistics, time_s: float) -> bool:
    """Whether the frame on screen at a time is black."""
    return bool(statistics.peak[_frame_at(statistics, time_s)] < BLACK)


def look_alike(statistics: FrameStatistics, one_s: float, other_s: float) -> bool:
    """Whether the frames at two times have much the same layout and colours."""
    one, other = (statistics.thumbs[_frame_at(statistics, t)] for t in (one_s, other_s))
    return bool(np.abs(one.astype(int) - other).mean() <= _ALIKE)


def _clear(unusable: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    return time_within(unusable, times_s + 0.002) - time_within(unusable, times_s + 0.001) < 1e-4


def _frame_at(statistics: FrameStatistics, time_s: float) -> int:
    return max(0, int(np.searchsorted(statistics.times_s, time_s, "right")) - 1)
