"""How well each step is filmed: its defects, and whether it shows a subject."""

import numpy as np

from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.streams import resample

_PATH_STEP_S = 0.05
_LONGEST_FRAME_S = 0.21  # Between frames further apart, shake looks like any other motion.
_RING = [(row, column) for row in (0, 2, 4) for column in (0, 2, 4) if (row, column) != (2, 2)]


def defects(statistics: FrameStatistics, cuts_s: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    """Rate blur, shake and overexposure, each against what is usual in the video.

    Args:
        statistics: The video's frame statistics.
        cuts_s: Its hard cuts. Sharpness is compared within a shot, since shots differ in detail.
        edges_s: The edges of its steps.

    Returns:
        Each step's worst defect, from 0 for none to 1 for a step that nobody would keep.

    Example:
        >>> defects(meter.statistics(), np.zeros(0), np.array([0.0, 2, 4]))  # doctest: +SKIP
        array([0., 1.])
    """
    sharpness = _step_means(statistics.sharpness, statistics.times_s, edges_s)
    shots = np.split(sharpness, np.searchsorted((edges_s[1:] + edges_s[:-1]) / 2, cuts_s))
    usual = np.concatenate([np.full(len(shot), np.median(shot)) for shot in shots if len(shot)])
    blur = (0.7 - (sharpness + 0.5) / (usual + 0.5)) / 0.3
    shake = _shake(statistics, cuts_s, edges_s)
    shake = (shake - 0.003 - 2 * np.median(shake)) / 0.006
    white = (statistics.samples.min(1) > 245).mean((1, 2))
    white = _step_means(white, statistics.sample_times_s, edges_s)
    return np.max([blur, shake, (white - np.median(white) - 0.05) / 0.15], axis=0).clip(0, 1)


def subjects(statistics: FrameStatistics, edges_s: np.ndarray) -> np.ndarray:
    """Rate how far something small stands out in colour from all that surrounds it.

    This is centre-surround saliency. It tells a sail from an empty sea, which look the same to
    features of the whole frame.

    Args:
        statistics: The video's frame statistics.
        edges_s: The edges of its steps.

    Returns:
        For each step, from 0 at the video's median to 1 for a clear subject.

    Example:
        >>> subjects(meter.statistics(), np.array([0.0, 2, 4, 6]))  # doctest: +SKIP
        array([0., 1., 0.])
    """
    contrasts = []
    for first in range(0, len(statistics.samples), 512):
        samples = statistics.samples[first : first + 512].astype(np.int16)
        colours = samples[:, ::2] - samples[:, 1:2]  # Red and blue, each against green.
        centres = colours[..., 2:-2, 2:-2]
        rows, columns = centres.shape[2:]
        around = (colours[..., r : r + rows, c : c + columns] for r, c in _RING)
        least = np.min([np.abs(centres - other).max(1) for other in around], axis=0)
        ranked = np.sort(least.reshape(len(samples), -1))
        contrasts.append(np.column_stack([ranked[:, -2:].mean(1), ranked[:, -20]]))
    best, rest = _step_means(np.concatenate(contrasts), statistics.sample_times_s, edges_s).T
    alone = (best / np.maximum(rest, 4) - 2.5).clip(0, 1)  # Nothing stands out of a motley picture.
    return alone * (best / max(np.median(best), 8) - 1).clip(0, 1)


def _shake(statistics: FrameStatistics, cuts_s: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    """How far the camera strays from its smoothed path, in picture widths."""
    shifts = statistics.shift.copy()
    shifts[np.searchsorted(statistics.times_s, cuts_s).clip(0, len(shifts) - 1)] = 0
    shifts[np.diff(statistics.times_s, prepend=0) > _LONGEST_FRAME_S] = 0
    times_s, window = np.arange(0, edges_s[-1], _PATH_STEP_S), np.full(11, 1 / 11)
    strays = np.zeros(len(times_s))
    for moved in shifts.cumsum(0, dtype=float).T:
        path = np.interp(times_s, statistics.times_s, moved)
        strays += np.abs(path - np.convolve(np.pad(path, 5, "edge"), window, "valid"))
    return _step_means(strays, times_s, edges_s)


def _step_means(values: np.ndarray, times_s: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    return resample(values, np.append(times_s, np.inf), edges_s)
