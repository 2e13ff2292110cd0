import numpy as np
import pytest

from gatcaru.scenes.activity import find_activity
from gatcaru.scenes.spans import union
from gatcaru.scenes.statistics import FrameMeter

TIMES_S = np.arange(0, 180, 0.25)
ROOM = np.random.default_rng(0).integers(60, 200, (9, 16, 3)).repeat(4, 0).repeat(4, 1)


def empty_room():
    return np.tile(ROOM.astype(np.float32), (len(TIMES_S), 1, 1, 1))


def with_a_visit(frames):
    """Somebody walks in from 60 s, stands quite still for 20 s, and has gone at 84 s."""
    for index in np.flatnonzero((TIMES_S >= 60) & (TIMES_S < 84)):
        left = round(np.interp(TIMES_S[index], [60, 62, 82, 84], [0, 28, 28, 58]))
        frames[index, 10:28, left : left + 6] = 10
    return frames


def activity_of(frames):
    meter = FrameMeter()
    for time_s, frame in zip(TIMES_S, frames.clip(0, 255).astype(np.uint8), strict=True):
        meter.feed(time_s, frame)
    return find_activity(meter.statistics(), 180)


def with_a_clock(frames):
    digits = np.random.default_rng(0).integers(0, 2, (180, 2, 6, 1)) * 255
    frames[:, :2, 50:56] = digits[TIMES_S.astype(int)]
    return frames


TIME = TIMES_S[:, None, None, None]
NUISANCES = {
    "none": lambda x: x,
    "sensor noise": lambda x: x + np.random.default_rng(0).normal(0, 12, x.shape),
    "drifting light": lambda x: x * (1 + 0.2 * np.sin(TIME / 20)) + 10 * np.sin(TIME / 13),
    "a lamp goes out": lambda x: x * np.where(TIME > 120, 0.5, 1),
    "a cloud": lambda x: x * (1 - 0.4 * np.exp(-(((np.arange(64)[:, None] - TIME / 2) / 12) ** 2))),
    "a printed clock": with_a_clock,
}


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_a_visit_is_one_whole_event_and_nothing_else_is(nuisance):
    activity = activity_of(NUISANCES[nuisance](with_a_visit(empty_room())))
    assert activity.fixed.tolist() == [[0, 180]]
    assert activity.active.ravel() == pytest.approx([60, 84], abs=0.3)


def test_what_arrives_and_stays_becomes_background():
    frames = empty_room()
    for index in np.flatnonzero(TIMES_S >= 60):
        left = round(np.interp(TIMES_S[index], [60, 63], [0, 28]))
        frames[index, 10:20, left : left + 12] = 10
    assert activity_of(frames).active.ravel() == pytest.approx([60, 63], abs=0.3)


def test_what_moves_all_the_time_in_the_middle_is_never_idle():
    frames = empty_room()
    frames[:, 14:22, 28:36] = np.random.default_rng(0).integers(0, 256, (len(TIMES_S), 1, 1, 3))
    assert np.diff(union(activity_of(frames).active, gap_s=1)).sum() > 179


def test_a_slow_pan_is_no_fixed_camera():
    frames = np.stack([np.roll(ROOM, int(time_s / 4), axis=1) for time_s in TIMES_S])
    assert activity_of(frames).fixed.size == 0
