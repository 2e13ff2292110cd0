"""Hard cuts, on their exact frame.

A cut is a change far larger than those around it, after which the picture does not come back.
The first pass skips frames, so where it is unsure or imprecise, all frames are looked at again.
"""

from collections.abc import Callable, Iterable

import numpy as np

from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.times import Span, joined

_NEAR_S, _FAR_S = 0.25, 1.1
_FLOOR = 3.0  # What compression and a keyframe's pulse stay under.
_LEAST_LOCAL_CHANGE = 12  # A cut changes at least one part of the picture by this much.
_LONE_LEVEL = 5.0  # The change that is taken as usual where frames are too far apart to tell.
_CUT, _SUSPECT, _JOLT = 2.5, 1.9, 1.5  # Times the usual change.


def find_cuts(
    statistics: FrameStatistics,
    frame_times_s: np.ndarray,
    look_again: Callable[[list[Span]], Iterable[FrameStatistics]],
) -> list[float]:
    """Times of the first frames of shots. `look_again` measures every frame of some spans."""
    times_s = statistics.times_s
    ranks = np.searchsorted(frame_times_s, times_s - 5e-4)
    sure = set(_spikes(statistics, _CUT))
    cuts, doubts = [], []
    for index in _spikes(statistics, _SUSPECT):
        first, stop = _near(times_s, index)
        if index in sure and ranks[index] - ranks[index - 1] <= 1:
            cuts.append(float(times_s[index]))
        elif ranks[stop - 1] - ranks[first] > stop - 1 - first:  # Frames were skipped here.
            doubts.append((float(times_s[index - 1]), float(times_s[index])))
    spans = joined((max(0, a - _NEAR_S), min(b + _NEAR_S, times_s[-1] + 0.003)) for a, b in doubts)
    edges_s = np.ravel(doubts)
    for whole in look_again(spans) if spans else ():
        found_s = whole.times_s[_spikes(whole, _CUT)]
        cuts += found_s[np.searchsorted(edges_s, found_s) % 2 == 1].tolist()  # Within a doubt.
    return sorted(set(cuts))


def find_jolts(statistics: FrameStatistics, cuts_s: np.ndarray) -> np.ndarray:
    """Times of sudden changes that are not surely cuts. No clip should start or end beside one."""
    change = np.pad(statistics.change, 1)
    jolts = np.flatnonzero(change[1:-1] > _JOLT * np.maximum(change[:-2], change[2:]) + 5 * _FLOOR)
    jolts = jolts[statistics.times_s[jolts] - statistics.times_s[jolts - 1] < _FAR_S / 2]
    before_s, after_s = statistics.times_s[jolts - 1], statistics.times_s[jolts]
    known = cuts_s.searchsorted(before_s, "right") < cuts_s.searchsorted(after_s, "right")
    return np.union1d(after_s[~known], before_s[~known] + 0.001)  # It lies between the two.


def _near(times_s: np.ndarray, index: int) -> tuple[int, int]:
    """The frames shortly before and after the change into frame `index`."""
    first = np.searchsorted(times_s, times_s[index - 1] - _NEAR_S)
    return int(first), int(np.searchsorted(times_s, times_s[index] + _NEAR_S, "right"))


def _spikes(statistics: FrameStatistics, ratio: float) -> list[int]:
    change = statistics.change
    padded = np.pad(change, 1)
    spikes = []
    for index in np.flatnonzero(
        (change > _FLOOR) & (change > np.minimum(padded[:-2], padded[2:]))
    ).tolist():
        first, stop = _near(statistics.times_s, index)
        others = sorted(_around(statistics, first, index, stop), reverse=True)
        # Not the largest, which may be another cut; nor the mean, since frames may be repeated.
        usual = others[len(others) > 2] if others else _LONE_LEVEL
        if change[index] > ratio * usual + _FLOOR and not _comes_back(
            statistics.thumbs, first, index, stop
        ):
            spikes.append(index)
    return spikes


def _around(statistics: FrameStatistics, first: int, index: int, stop: int) -> list[float]:
    """The changes near one. At a low frame rate, two on each side must do."""
    frames = range(
        max(1, min(first + 1, index - 2)), min(max(stop, index + 3), len(statistics.change))
    )
    near = [
        i
        for i in frames
        if i != index and abs(statistics.times_s[i] - statistics.times_s[index]) < _FAR_S
    ]
    return statistics.change[near].tolist()


def _comes_back(thumbs: np.ndarray, first: int, index: int, stop: int) -> bool:
    """Whether a frame before the change is like one after it, as around a flash or a keyframe."""
    before, after = thumbs[first:index].astype(np.int16), thumbs[index:stop]
    distances = np.abs(before[:, None] - after).mean(2)
    same = np.abs(before[-1] - after[0]).max() < _LEAST_LOCAL_CHANGE
    return bool(same or distances.min() < 0.4 * distances[-1, 0])
