import numpy as np
import pytest

from gatcaru.media.sound import SAMPLE_RATE, sound_in
from gatcaru.media.source import probe
from tests import made


@pytest.mark.needs("ffmpeg")
def test_sound_that_is_stored_far_ahead_of_its_picture_is_read(tmp_path):
    # At one frame a second, x264's look-ahead holds the picture back for most of a minute.
    inputs = "-f", "lavfi", "-i", "testsrc2=s=64x48:r=1", "-f", "lavfi", "-i", "sine=r=16000"
    made.ffmpeg(*inputs, "-t", 120, "-g", 20, "-c:a", "flac", path := tmp_path / "a.mkv")
    for start_s in (3, 25, 41, 110):
        samples = np.hstack(list(sound_in(probe(path), (start_s, start_s + 2))))
        assert np.abs(samples).reshape(-1, SAMPLE_RATE // 10).max(1).min() > 0.1
