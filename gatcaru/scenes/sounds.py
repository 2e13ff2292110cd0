"""Sounds that stand out from a video's own background, such as a cheer or a bark."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gatcaru.streams import runs
from gatcaru.times import Span, joined

_REACH_S, _BLOCK_S = 45, 5  # The background of each block comes from this far on both sides.
_LEAST_RISE_DB = 8.0
_AUDIBLE_DB = -62.0
_PAUSE_S = 1.5


def find_sounds(bands_db: np.ndarray, step_s: float) -> list[tuple[Span, float]]:
    """Find where the sound rises above what is usual around it.

    The background is a high quantile of each second's peak in each band, so a hum, a ticking
    clock, and a machine that is switched on and stays on, all belong to it.

    Args:
        bands_db: The level in each band, (rows, bands).
        step_s: Seconds between rows.

    Returns:
        Ordered spans, each with how many decibels it rises above the background.

    Example:
        >>> bands_db = np.full((600, 4), -50.0)
        >>> bands_db[200:210] = -20
        >>> [round(rise_db) for _, rise_db in find_sounds(bands_db, 0.1)]
        [30]
    """
    second = round(1 / step_s)
    if len(bands_db) < 2 * _BLOCK_S * second:
        return []
    power = np.pad(10 ** (bands_db.astype(np.float32) / 10), ((1, 1), (0, 0)), "edge")
    levels = 10 * np.log10((power[:-2] + power[1:-1] + power[2:]) / 3)  # A click is not a sound.
    peaks = np.maximum.reduceat(levels, np.arange(0, len(levels), second))
    windows = sliding_window_view(
        np.pad(peaks, ((_REACH_S, _REACH_S + _BLOCK_S), (0, 0)), "reflect"),
        2 * _REACH_S + _BLOCK_S,
        axis=0,
    )[::_BLOCK_S]
    middle, high = np.quantile(windows, [0.4, 0.72], axis=2)
    blocks = np.arange(len(levels)) // (second * _BLOCK_S)
    background = np.maximum(high, _AUDIBLE_DB - _LEAST_RISE_DB)[blocks]
    margins = np.clip(2 * (high - middle), _LEAST_RISE_DB, 1.5 * _LEAST_RISE_DB)[blocks]
    rises = np.sort((levels - background) / margins, axis=1)
    # A whistle fills one band, and must then rise further than a sound that fills two.
    excess = np.maximum(rises[:, -2], rises[:, -1] / 1.5)
    found = []
    for start, stop in joined(runs(excess > 0.5), _PAUSE_S / step_s):
        rows = slice(int(start), int(stop))
        if (excess[rows] > 1).sum() >= 3:
            rise_db = float((levels[rows] - background[rows]).max())
            found.append(((start * step_s, stop * step_s), rise_db))
    return found
