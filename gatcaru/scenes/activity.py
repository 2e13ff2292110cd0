"""Background subtraction: where the camera is fixed, and when something happens before it.

Motion is found by three-frame differencing against each cell's own noise, after dividing out
changes of light. Whatever came with that motion stays active for as long as it is in the picture.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gatcaru.scenes.spans import union
from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.streams import runs
from gatcaru.times import Span, joined

_BLOCK = 80  # Samples that share one background.
_REACH, _PROBES = 240, 48  # The background comes from this many samples within that reach.
_LAG = 3
_LEAST_VIDEO_S = 30.0  # A shorter video does not show what is usual in it.
_LEAST_MOTION, _SURE_MOTION = 8, 32  # Levels of brightness. Between them the cell's noise decides.
_FOREGROUND = 35
_FIXED_SHARE = 0.6
_LONGEST_REST_S = 45.0  # What rests for longer has become background.


@dataclass(frozen=True)
class Activity:
    """The spans of a video in which the camera is fixed, and those parts of them with action."""

    fixed: np.ndarray  # (n, 2)
    active: np.ndarray  # (n, 2)


def find_activity(statistics: FrameStatistics, duration_s: float) -> Activity:
    """Compare a video's sampled pictures with its own background.

    Args:
        statistics: The video's frame statistics.
        duration_s: Its duration.

    Returns:
        Ordered spans. Both are empty for a moving camera, and for an edited film.

    Example:
        >>> find_activity(meter.statistics(), 600.0).active  # doctest: +SKIP
        array([[41.25, 55.  ]])
    """
    samples = statistics.samples
    if duration_s < _LEAST_VIDEO_S:
        return Activity(union([]), union([]))
    fixed, moving, changed, present = np.zeros((4, len(samples)), bool)
    restless = _restless(samples)
    for first in range(0, len(samples), _BLOCK):
        block = np.arange(first, min(first + _BLOCK, len(samples)))
        near = max(0, block[-1] - _BLOCK - _REACH), min(first + _BLOCK + _REACH, len(samples)) - 1
        probes = np.linspace(*near, _PROBES).round().astype(int)
        if _is_fixed(samples, probes):
            fixed[block] = True
            moving[block], changed[block], present[block] = _detect(
                samples, block, probes, restless
            )
    # Motion in one sample alone is a flicker, or a pulse of the compression.
    moving = changed | (moving & (np.convolve(moving, [1, 1, 0, 1, 1])[2:-2] > 0))
    edges_s = np.concatenate([[0], statistics.sample_times_s[1:], [duration_s]]).tolist()
    active: list[Span] = []
    for first, stop in runs(moving | present):
        # A frame that is held for long does not move for long.
        bursts = [
            (edges_s[first + a], min(edges_s[first + b], edges_s[first + b - 1] + 1))
            for a, b in runs(moving[first:stop])
        ]
        active += joined(bursts, _LONGEST_REST_S)
    return Activity(union([(edges_s[a], edges_s[b]) for a, b in runs(fixed)]), union(active))


def _is_fixed(samples: np.ndarray, probes: np.ndarray) -> bool:
    """Whether the pictures' edges, in both directions, are mostly still in place a block later."""
    others = np.where(probes + _BLOCK < len(samples), probes + _BLOCK, abs(probes - _BLOCK))
    pairs = samples[np.stack([probes, others.clip(0, len(samples) - 1)]), 1].astype(np.float32)
    in_place = np.ones(len(probes), bool)
    for axis in (-1, -2):
        edges, later = np.diff(pairs, axis=axis).reshape(2, len(probes), -1)
        strong = np.abs(edges) >= np.quantile(np.abs(edges), 0.75, axis=1, keepdims=True)
        found = np.abs(later - edges) < 2 + 0.35 * np.abs(edges)
        in_place &= (found & strong).sum(1) > strong.sum(1) / 2
    return bool(in_place.mean() >= _FIXED_SHARE)


def _restless(samples: np.ndarray) -> np.ndarray:
    """How much each cell moves all through the video, as a printed clock or a tree does.

    The middle of the picture is left out: what always moves there is what the camera is aimed at.
    """
    probes = np.random.default_rng(0).integers(len(samples), size=256)  # In step with no clock.
    motion = _spread(np.quantile(_motion(samples, probes), 0.92, axis=0))
    motion[4:14, 9:23] = 0
    return motion


def _detect(
    samples: np.ndarray, block: np.ndarray, probes: np.ndarray, restless: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each sample: whether anything moves, changes at once, or hides the background."""
    pictures, noise = samples[block], _motion(samples, probes)
    usual = _spread(np.quantile(noise, 0.8, axis=0))
    sure = _SURE_MOTION + 2 * np.median(usual)  # A sensor's noise is in every cell.
    limits = np.maximum(np.minimum(_LEAST_MOTION + 3 * usual, sure), 2 * restless)
    moving = (_motion(samples, block) / limits - 1).clip(0).sum((1, 2)) > 0.5
    step = _difference(pictures, samples[np.maximum(block - 1, 0)])
    changed = (step > np.maximum(sure, limits)).mean((1, 2)) > 0.03  # A new slide, say.

    # The empty scene is the stillest, even where somebody stands in it most of the time.
    stillest = np.argsort(((noise + _motion(samples, probes, 2 * _LAG)) / limits).max((1, 2)))
    background = np.median(samples[probes[stillest[: _PROBES // 5]]], axis=0)
    differs = _difference(pictures, background) > _FOREGROUND + 2 * np.maximum(usual, restless)
    # A thing has an outline, which the shadow of a cloud has not.
    ratios = np.log((pictures + np.float32(8)) / (background + 8))
    outline = np.abs(np.diff(ratios)).max(1) > 0.25
    return moving, changed, (outline & (differs[..., 1:] | differs[..., :-1])).sum((1, 2)) >= 2


def _difference(pictures: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each cell's largest difference in any colour, (n, 18, 32), at equal exposure."""
    pictures, others = pictures + np.float32(8), others + np.float32(8)  # Black has no ratio.
    ratios = (pictures[..., ::3, ::3] / others[..., ::3, ::3]).reshape(len(pictures), 3, -1)
    gains = np.sort(ratios)[..., ratios.shape[2] // 2, None, None]
    return np.abs(pictures - gains * others, dtype=np.float32).max(1)


def _motion(samples: np.ndarray, indexes: np.ndarray, lag: int = _LAG) -> np.ndarray:
    """How far each cell differs both from shortly before and from shortly after."""
    before, after = (samples.take(indexes + step, axis=0, mode="clip") for step in (-lag, lag))
    return np.minimum(_difference(samples[indexes], before), _difference(samples[indexes], after))


def _spread(cells: np.ndarray) -> np.ndarray:
    """The largest value in and around each cell, since leaves and water do not keep to one."""
    return sliding_window_view(np.pad(cells, 1), (3, 3)).max((2, 3))
