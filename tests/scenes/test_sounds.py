import subprocess

import numpy as np
import pytest

from gatcaru.features.loudness import STEP_S, LoudnessMeter
from gatcaru.scenes.sounds import find_sounds

RATE = 16000
TIMES_S = np.arange(120 * RATE) / RATE
HISS = np.random.default_rng(0).normal(size=len(TIMES_S))
BACKGROUNDS = {
    "silence": 0 * HISS,
    "hum": 0.02 * np.sin(2 * np.pi * 100 * TIMES_S) + 0.003 * HISS,
    "a ticking clock": HISS * np.where(TIMES_S % 1 < 0.05, 0.02, 0.001),
    "a fan that starts": HISS * np.where(TIMES_S > 80, 0.02, 0.001),
}


def loudness_of(samples, block=5000):
    meter = LoudnessMeter()
    for first in range(0, len(samples), block):
        meter.feed(samples[first : first + block].astype(np.float32))
    return meter.loudness()


@pytest.mark.parametrize(("hertz", "weight_db"), [(250, -8.6), (1000, 0), (4000, 1.0)])
def test_levels_follow_the_published_a_weighting(hertz, weight_db):
    levels_db = loudness_of(0.1 * np.sin(2 * np.pi * hertz * TIMES_S[:RATE])).levels_db
    assert levels_db[2:] == pytest.approx(-23 + weight_db, abs=0.2)


def test_levels_do_not_depend_on_the_size_of_the_blocks():
    small, large = (loudness_of(HISS[: 30 * RATE], block).bands_db for block in (317, 30 * RATE))
    assert small == pytest.approx(large, abs=0.05) and len(small) == pytest.approx(600, abs=1)


def test_the_stream_marks_the_step_in_which_a_sound_begins():
    samples = (HISS * np.where((TIMES_S > 4.5) & (TIMES_S < 8), 0.1, 0.001))[: 12 * RATE]
    _, peak, _, onset = loudness_of(samples).stream(np.arange(0.0, 13, 2)).T
    assert peak[[0, 1, 2, 3, 5]] == pytest.approx([0, 0, 2, 2, 0], abs=0.1)  # 40 dB
    assert (onset > 0.5).tolist() == [False, False, True, False, False, False]
    assert not LoudnessMeter().loudness().stream(np.array([0.0, 2])).any()


@pytest.mark.parametrize("background", BACKGROUNDS)
def test_a_real_bark_stands_out_and_the_background_does_not(data, background):
    command = f"ffmpeg -v error -i 00-1-100032-A.opus -ac 1 -ar {RATE} -f f32le -".split()
    bark = np.frombuffer(subprocess.check_output(command, cwd=data / "esc10/audio"), np.float32)
    samples = BACKGROUNDS[background].copy()
    samples[30 * RATE :][: len(bark)] += 0.3 * bark
    (((start_s, end_s), _),) = find_sounds(loudness_of(samples).bands_db, STEP_S)
    assert start_s < 30 + np.abs(bark).argmax() / RATE < end_s < start_s + 1
