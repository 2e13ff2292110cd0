"""The frames that best stand for a scene."""

import numpy as np

from gatcaru.scenes.fades import BLACK, time_within
from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.times import Span

_TWO_STILLS_S = 5.0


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


def stills_to_describe(
    statistics: FrameStatistics, unusable: np.ndarray, span: Span
) -> tuple[float, ...]:
    """The best still of each half, if the span is long and both add something; else just one."""
    start_s, end_s = span
    if end_s - start_s >= _TWO_STILLS_S:
        middle_s = (start_s + end_s) / 2
        pair = tuple(
            best_still(statistics, unusable, h) for h in ((start_s, middle_s), (middle_s, end_s))
        )
        if _clear(unusable, np.array(pair)).all() and not same_picture(statistics, *pair):
            return pair
    return (best_still(statistics, unusable, span),)


def is_black(statistics: FrameStatistics, time_s: float) -> bool:
    """Whether the frame on screen at a time is black."""
    return bool(statistics.peak[_frame_at(statistics, time_s)] < BLACK)


def same_picture(statistics: FrameStatistics, one_s: float, other_s: float) -> bool:
    """Whether nothing changed on screen between two times."""
    frames = slice(_frame_at(statistics, one_s), _frame_at(statistics, other_s) + 1)
    return bool(np.ptp(statistics.thumbs[frames], axis=0).max() <= 3)


def _clear(unusable: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    return time_within(unusable, times_s + 0.002) - time_within(unusable, times_s + 0.001) < 1e-4


def _frame_at(statistics: FrameStatistics, time_s: float) -> int:
    return max(0, int(np.searchsorted(statistics.times_s, time_s, "right")) - 1)
