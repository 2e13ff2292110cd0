import librosa
import numpy as np
import pytest

from gatcaru.features.loudness import BANDS, LoudnessMeter


@pytest.mark.parametrize("hertz", [200, 1000, 2000, 6900])
def test_a_tone_has_librosas_band_and_weighting(hertz):
    meter = LoudnessMeter()
    meter.feed(np.sin(2 * np.pi * hertz * np.arange(16000) / 16000).astype(np.float32))
    loudness = meter.loudness()
    edges_hz = librosa.mel_frequencies(BANDS + 1, fmin=100, fmax=7600)
    assert loudness.bands_db[9].argmax() == np.digitize(hertz, edges_hz) - 1
    assert loudness.levels_db[9] == pytest.approx(librosa.A_weighting(hertz) - 3.01, abs=0.1)
