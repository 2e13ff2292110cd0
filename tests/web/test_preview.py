"""Segments for the browser, read back by the ffmpeg command and by PyAV alone."""

import numpy as np
import pytest

from gatcaru.media.preview import SEGMENT_S, browser_type, encode_segment, quick_to_seek
from gatcaru.media.source import probe
from tests import made

pytestmark = pytest.mark.needs("ffmpeg")


def converted(film, path, *options):
    made.ffmpeg("-i", film, *options, path)
    return probe(path)


def segment(videos, number, folder):
    (path := folder / "segment.mp4").write_bytes(encode_segment(videos, number))
    return made.frames_of(path), made.sound_of(path)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.avi", "-c:v mpeg4 -c:a pcm_s16le"), ("a.ts", "-c copy"), ("a.mp4", "-c:v copy -c:a ac3")],
)
def test_a_late_segment_has_its_picture_and_sound_on_time(name, options, film, tmp_path):
    source = quick_to_seek(converted(film, tmp_path / name, *options.split()), 12)
    assert browser_type(source) is None and source.clock is None
    frames, sound = segment([(source, (0, 12))], 2, tmp_path)
    flashes_s = [time_s for time_s, frame in frames if made.shot_of(frame) is None]
    assert flashes_s == pytest.approx([7 - 2 * SEGMENT_S], abs=0.001) and len(frames) == 80
    assert made.beeps_s(sound) == pytest.approx(flashes_s, abs=0.01)
    assert len(sound) == SEGMENT_S * made.RATE


def test_a_stream_whose_clock_restarts_is_still_read_whole(film, tmp_path):
    part = converted(film, tmp_path / "a.ts", "-c", "copy").path.read_bytes()
    (joined := tmp_path / "joined.ts").write_bytes(part * 2)
    frames, _ = segment([(quick_to_seek(probe(joined), 24), (0, 24))], 5, tmp_path)
    assert made.shot_of(frames[0][1]) == 1  # 16 s is 4 s into the second part.


def test_a_segment_runs_on_into_the_next_video(film, tmp_path):
    upright = probe(made.write_video(tmp_path / "b.mp4", [made.picture(4, size=(90, 160))] * 25))
    assert browser_type(probe(film)) == "video/mp4"
    frames, sound = segment([(upright, (0, 1)), (probe(film), (0, 12))], 0, tmp_path)
    assert {frame.shape for _, frame in frames} == {(90, 160, 3)}
    assert frames[24][1][:, :40].max() < 20 and made.shot_of(frames[25][1]) == 0
    assert made.beeps_s(sound) == pytest.approx([2], abs=0.01)


def test_the_sound_has_no_click_where_segments_join(tmp_path):
    tone = 0.5 * np.sin(np.arange(5 * made.RATE) * 2 * np.pi * 440 / made.RATE)
    path = made.write_video(tmp_path / "a.mp4", [made.picture(0)] * 25, fps=5, sound=tone)
    parts = []
    for number in (0, 1):
        (file := tmp_path / "part.mp4").write_bytes(encode_segment([(probe(path), (0, 5))], number))
        parts.append(made.ffmpeg("-i", file, "-vn", "-c", "copy", "-f", "adts", "-"))
    (tmp_path / "both.aac").write_bytes(b"".join(parts))
    join = slice(round((SEGMENT_S - 0.1) * made.RATE), round((SEGMENT_S + 0.1) * made.RATE))
    heard = made.sound_of(tmp_path / "both.aac")[join]
    assert np.abs(heard / heard.std() - tone[join] / tone[join].std()).max() < 0.15
