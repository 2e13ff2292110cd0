"""The frames that best stand for a scene."""

import numpy as np

from gatcaru.scenes.fades import BLACK, time_within
from gatcaru.scenes.trace import Trace
from gatcaru.times import Span

_TWO_STILLS_S = 5.0


def best_still(trace: Trace, murky: np.ndarray, span: Span) -> float:
    """The time of a sharp, typical frame of a span, outside `murky` (n, 2) if it can be."""
    start_s, end_s = span
    margin_s = min(0.15 * (end_s - start_s), 0.5)  # A dissolve may reach this far in.
    frames = slice(*np.searchsorted(trace.times_s, [start_s + margin_s, end_s - margin_s]))
    times_s = trace.times_s[frames]
    if not len(times_s):
        return round((start_s + end_s) / 2, 3)
    clear = _clear(murky, times_s)
    keep = clear if clear.any() else ~clear
    thumbs, sharpness = trace.thumbs[frames][keep], trace.sharpness[frames][keep]
    distances = np.abs(thumbs - np.median(thumbs, axis=0)).mean(1)
    merit = sharpness / (sharpness.max() + 1e-6) - 0.5 * distances / (np.median(distances) + 2)
    return float(times_s[keep][merit.argmax()])


def stills_to_describe(trace: Trace, murky: np.ndarray, span: Span) -> tuple[float, ...]:
    """The best still of each half, if the span is long and both add something; else just one."""
    start_s, end_s = span
    if end_s - start_s >= _TWO_STILLS_S:
        middle_s = (start_s + end_s) / 2
        pair = tuple(best_still(trace, murky, h) for h in ((start_s, middle_s), (middle_s, end_s)))
        if _clear(murky, np.array(pair)).all() and not same_picture(trace, *pair):
            return pair
    return (best_still(trace, murky, span),)


def is_black(trace: Trace, time_s: float) -> bool:
    """Whether the frame on screen at a time is black."""
    return bool(trace.peak[_frame_at(trace, time_s)] < BLACK)


def same_picture(trace: Trace, one_s: float, other_s: float) -> bool:
    """Whether nothing changed on screen between two times."""
    frames = slice(_frame_at(trace, one_s), _frame_at(trace, other_s) + 1)
    return bool(np.ptp(trace.thumbs[frames], axis=0).max() <= 3)


def _clear(murky: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    return time_within(murky, times_s + 0.002) - time_within(murky, times_s + 0.001) < 1e-4


def _frame_at(trace: Trace, time_s: float) -> int:
    return max(0, int(np.searchsorted(trace.times_s, time_s, "right")) - 1)
