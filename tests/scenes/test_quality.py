import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, shift

from gatcaru.scenes.quality import defects, subjects
from gatcaru.scenes.statistics import FrameMeter

EDGES_S = np.arange(0.0, 11, 2)
NO_CUTS = np.zeros(0)
VIEW = gaussian_filter(np.random.default_rng(0).normal(128, 120, (60, 200)), 1)


def filmed(change=lambda frame, index: frame, offsets=lambda index: (0, 0)):
    """A pan of ten seconds, whose middle step is changed."""
    meter = FrameMeter()
    for index in range(150):
        changed = 60 <= index < 90
        down, right = offsets(index) if changed else (0, 0)
        gray = shift(VIEW, (down - 12, right - 20 - 0.5 * index), order=1)[:36, :64]
        frame = np.dstack([gray] * 3)
        meter.feed(
            index / 15, (change(frame, index) if changed else frame).clip(0, 255).astype("u1")
        )
    return meter.statistics()


def test_a_steady_pan_is_measured_and_is_no_defect():
    statistics = filmed()
    assert np.median(statistics.shift, axis=0) * 64 == pytest.approx([-0.5, 0], abs=0.1)
    assert defects(statistics, NO_CUTS, EDGES_S).max() == 0


@pytest.mark.parametrize(
    "fault",
    [
        {"change": lambda frame, _: gaussian_filter(frame, (2, 2, 0))},
        {"change": lambda frame, _: frame * 2},
        {"offsets": lambda index: (2 * np.sin(1.7 * index), 2 * np.sin(2.3 * index))},
    ],
    ids=["blurred", "blown out", "shaken"],
)
def test_a_badly_filmed_step_has_a_defect(fault):
    assert defects(filmed(**fault), NO_CUTS, EDGES_S) == pytest.approx([0, 0, 1, 0, 0], abs=0.1)


def test_a_small_thing_of_its_own_colour_is_a_subject():
    def with_a_sail(frame, _):
        frame[16:20, 30:34] = 230, 60, 40
        return frame

    assert subjects(filmed(with_a_sail), EDGES_S) == pytest.approx([0, 0, 1, 0, 0], abs=0.1)
