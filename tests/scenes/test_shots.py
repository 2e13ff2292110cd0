import numpy as np
import pytest

from gatcaru.analysis.shots import detect_shots
from gatcaru.media.source import probe
from tests import made


def test_fast_motion_at_a_low_frame_rate_is_no_cut(tmp_path):
    frames = [made.picture(2 * (n >= 15), n * 2.0) for n in range(30)]
    assert detect_shots(probe(made.write_video(tmp_path / "a.mp4", frames, fps=3))).cuts_s == [5]


def test_a_fade_is_a_boundary_and_is_neither_kept_nor_shown(quick, tmp_path):
    times_s = np.arange(250) / 25
    gains = np.clip(np.abs(times_s - 5) - 0.1, 0, 1)
    frames = [
        (made.picture(int(t > 5), t) * g).astype(np.uint8)
        for t, g in zip(times_s, gains, strict=True)
    ]
    path = made.write_video(tmp_path / "fade.mp4", frames)
    scenes = quick.caption(path).scenes
    assert [scene.end_s for scene in scenes] == pytest.approx([5, 10], abs=0.1)
    assert all(abs(scene.still_s - 5) > 0.7 for scene in scenes)
    assert all(b < 4.6 or a > 5.4 for a, b in quick.summarize(path, length="80%").clips)


def test_a_real_films_clips_flash_no_other_shot(quick, data):
    shots_s = np.array([29.792, 36.333, 37.542, 46.958, 56.042, 70.375])
    for length in ("30%", "60%", "90%"):
        for span in quick.summarize(data / "clips/tears-of-steel.webm", length=length).clips:
            within_s = shots_s[(shots_s > span[0]) & (shots_s < span[1])]
            assert np.abs(within_s[:, None] - span).min(initial=1) > 0.69


def test_a_real_video_that_fades_in_keeps_its_bright_end(quick, data):
    assert quick.summarize(data / "clips/rotated-surround.mp4", length="30%").clips[0][0] > 1.2


def test_a_real_video_that_is_all_black_has_a_valid_summary(quick, data):
    summary = quick.summarize(data / "clips/no-duration.webm", length="40%")
    assert np.diff(summary.clips).sum() == pytest.approx(0.4 * summary.video.duration_s, abs=0.002)
