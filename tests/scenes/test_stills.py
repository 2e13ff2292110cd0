import numpy as np
import pytest

from gatcaru.scenes.statistics import FrameMeter
from gatcaru.scenes.stills import stills_to_describe

NOWHERE = np.zeros((0, 2))


def trace_of(seeds):
    """Ten frames a second, for a second of each seed's noise."""
    meter = FrameMeter()
    for frame, seed in enumerate(np.repeat(seeds, 10)):
        meter.feed(frame / 10, np.random.default_rng(seed).integers(0, 256, (36, 64, 3), "u1"))
    return meter.statistics()


def test_a_long_scene_that_changes_is_seen_in_each_half():
    first, second = stills_to_describe(trace_of(range(8)), NOWHERE, (0, 8))
    assert 0 < first < 4 < second < 8


@pytest.mark.parametrize(("seeds", "span"), [(range(8), (2, 5)), ([1] * 8, (0, 8))])
def test_one_still_does_for_a_short_or_unchanging_scene(seeds, span):
    (only,) = stills_to_describe(trace_of(seeds), NOWHERE, span)
    assert span[0] < only < span[1]


def test_a_half_that_is_all_fade_is_not_shown():
    (only,) = stills_to_describe(trace_of(range(8)), np.array([[0, 4.5]]), (0, 8))
    assert only >= 4.5
