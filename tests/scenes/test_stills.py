import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.scenes.statistics import FrameMeter
from gatcaru.scenes.stills import candidates_of, choose_stills
from tests import made

NOWHERE = np.zeros((0, 2))


def statistics_of(seeds):
    """Ten frames a second, for a second of each seed's noise."""
    meter = FrameMeter()
    for frame, seed in enumerate(np.repeat(seeds, 10)):
        meter.feed(frame / 10, np.random.default_rng(seed).integers(0, 256, (36, 64, 3), "u1"))
    return meter.statistics()


@given(st.integers(0, 7900), st.integers(40, 8000))
def test_candidates_rise_and_stay_inside_their_span(start_ms, length_ms):
    start_s, end_s = start_ms / 1000, min(8, (start_ms + length_ms) / 1000)
    times_s = candidates_of(statistics_of(range(8)), NOWHERE, (start_s, end_s)).times_s
    assert np.all(np.diff([start_s, *times_s, end_s]) > 0)


def test_a_part_that_is_all_fade_is_not_shown():
    scene = candidates_of(statistics_of(range(8)), np.array([[0, 4.5]]), (0, 8))
    assert min(scene.times_s) >= 4.5


def test_only_a_long_scene_may_get_a_second_frame():
    statistics = statistics_of(range(10))
    assert [candidates_of(statistics, NOWHERE, (0, end_s)).most for end_s in (8, 10)] == [1, 2]


def test_the_typical_picture_comes_before_a_stray_one_and_a_repeat_is_not_added():
    stray, usual = made.picture(3), made.picture(1)
    assert choose_stills([stray, usual, usual, usual], 1) == [1]
    assert choose_stills([stray, usual, usual, usual], 2) == [0, 1]
    assert choose_stills([usual, usual], 2) == [0]
