"""The cut holds the frames that the ffmpeg command decodes at the chosen times."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatcaru.media.cut import write_cut
from gatcaru.media.scan import scan
from gatcaru.media.seek import frames_in
from gatcaru.media.sound import SAMPLE_RATE, sound_in
from gatcaru.media.source import probe
from gatcaru.media.subtitles import read_tracks
from tests import made
from tests.made import ffmpeg
from tests.media.checks import generate, nearest, pictures, pieces

pytestmark = pytest.mark.needs("ffmpeg")

OPEN = "-c:v libx264 -x264-params repeat-headers=1:open-gop=1:keyint=24:scenecut=0:b-adapt=0"
REFRESH = "-c:v libx264 -x264-params repeat-headers=1:intra-refresh=1:keyint=25"
X265 = "-c:v libx265 -x265-params log-level=none:keyint=24"
BEEPS = "aevalsrc='0.5*sin(6000*t)*between(mod(t,2),1,1.1)':s=48000"


def scanned(source, **hooks):
    return scan(source, step_s=2, size=16, on_picture=lambda _: None, **hooks)


def check_frames(path, originals, folder):
    """The scan finds every frame and no damage, each seek is exact, and so is a cut."""
    source, count = probe(path), len(originals)
    decoded_s = [0]
    found = scanned(source, on_thumbnail=lambda time_s, _: decoded_s.append(time_s))
    assert np.diff(decoded_s).max() < 0.21
    assert (found.duration_s, found.decode_warnings) == (pytest.approx(count / 25, abs=0.002), [])
    assert found.frame_times_s == pytest.approx(np.arange(count) / 25, abs=0.002)
    for index in [0, *range(2, count, 7), count - 1]:
        [(_, shown)] = frames_in(source, [(index / 25, index / 25)])
        frame = shown.frame.to_ndarray(format="gray")[None, ..., None].astype(np.float32)
        assert nearest(frame, originals) == [index]
        assert np.abs(frame - originals[index]).mean() < 1.5
    ranges = [(20, 30), (47, 52), (90, 110), (count - 12, count)]
    spans = [(first / 25, stop / 25) for first, stop in ranges]
    write_cut(pieces(source, spans), folder / "cut.mp4")
    wanted = [index for first, stop in ranges for index in range(first, stop)]
    assert nearest(pictures(folder / "cut.mp4"), originals) == wanted


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("open.mp4", OPEN),
        ("open.mkv", OPEN),
        ("open.ts", OPEN),
        ("refresh.mp4", REFRESH),
        ("refresh.ts", REFRESH),
        ("hevc.mp4", X265),
        ("hevc-layers.ts", f"{X265}:temporal-layers=1"),
    ],
)
def test_every_structure_of_frames(name, options, tmp_path):
    path = generate(tmp_path / name, options=options, seconds=6)
    check_frames(path, pictures(path), tmp_path)


@pytest.mark.parametrize("options", [OPEN, REFRESH])
@pytest.mark.parametrize("name", ["copy.mp4", "copy.mkv", "copy.ts"])
def test_a_video_that_was_trimmed_by_stream_copy(name, options, tmp_path):
    whole = generate(tmp_path / "whole.mp4", options=options, seconds=9)
    ffmpeg("-ss", 2.4, "-i", whole, "-c", "copy", path := tmp_path / name)
    check_frames(path, pictures(path), tmp_path)


@pytest.mark.parametrize(
    ("suffix", "options", "offsets_s"),
    [
        ("mpg", "-c:v mpeg2video -q:v 3 -bf 2 -c:a mp2 -f vob", (0, 0, 0)),
        ("mpg", "-c:v mpeg2video -q:v 3 -c:a ac3 -f vob", (500, 0, 900)),
        ("ts", "-c:v libx264 -g 25", (0, 0, 0)),
        ("m2ts", "-flags +ilme+ildct -c:a ac3", (0, 0, 0)),
        ("mkv", "-live 1", (0, 0, 0)),
        ("ts", "-c:v libx264", (0, 9, 3000)),
        ("ts", "-c:v mpeg2video -q:v 3 -bf 2", (40000, 0, 95440)),  # The last one wraps around.
    ],
)
def test_a_clock_that_restarts_or_leaps(suffix, options, offsets_s, tmp_path):
    parts = [
        generate(
            tmp_path / f"{number}.{suffix}",
            f"testsrc2=s=160x96:r=25,trim=start={4 * number},setpts=PTS-STARTPTS",
            BEEPS,
            f"{options} -output_ts_offset {offset_s}",
            seconds=4,
        )
        for number, offset_s in enumerate(offsets_s)
    ]
    (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(p.read_bytes() for p in parts))
    check_frames(path, np.concatenate([pictures(part) for part in parts]), tmp_path)
    source, heard = probe(path), []
    scanned(source, on_sound=heard.append)
    assert source.stated_s == pytest.approx(12, abs=0.002)
    beeps_s = made.beeps_s(np.concatenate(heard), SAMPLE_RATE)
    assert beeps_s == pytest.approx([1, 3, 5, 7, 9, 11], abs=0.025)
    later = np.concatenate(list(sound_in(source, (6.5, 10))), axis=1)[0]
    assert made.beeps_s(later, SAMPLE_RATE) == pytest.approx([0.5, 2.5], abs=0.025)


@pytest.mark.parametrize(
    ("suffix", "count", "duration_s"),
    [("mkv", 2, 4), ("mkv", 3, 4), ("flv", 2, 2), ("mp4", 2, 2), ("mov", 3, 2)],
)
def test_joined_files_are_read_whole_or_reported(suffix, count, duration_s, tmp_path):
    part = generate(tmp_path / f"part.{suffix}", seconds=2)
    (path := tmp_path / f"joined.{suffix}").write_bytes(part.read_bytes() * count)
    found = scanned(probe(path))
    assert found.duration_s >= duration_s
    assert any("left out" in text for text in found.decode_warnings) == (
        found.duration_s < 2 * count
    )


@pytest.mark.parametrize("options", ["", "-live 1"])
def test_reordered_frames_at_a_low_rate_are_no_restart(options, tmp_path):
    options += " -x264-params b-adapt=0:scenecut=0"
    path = generate(tmp_path / "slides.mkv", "color=s=64x36:r=1", None, options, seconds=30)
    found = scanned(probe(path))
    assert (found.duration_s, found.decode_warnings) == (30, [])


def test_a_frame_held_while_the_sound_goes_on_is_no_leap(tmp_path):
    picture = "testsrc2=s=160x96:r=25,select='not(between(t,1,13))'"
    path = generate(tmp_path / "screen.ts", picture, BEEPS, "-vsync vfr", seconds=15)
    assert scanned(probe(path)).duration_s == pytest.approx(15, abs=0.05)


@pytest.fixture(scope="module")
def open_gop(tmp_path_factory):
    path = generate(tmp_path_factory.mktemp("open") / "open.mp4", options=OPEN, seconds=6)
    return probe(path)


@settings(max_examples=20)
@given(st.lists(st.integers(0, 150), min_size=2, max_size=8, unique=True).map(sorted))
def test_any_spans_give_each_of_their_frames_once(open_gop, edges):
    ranges = list(zip(edges[::2], edges[1::2], strict=False))
    frames = frames_in(open_gop, [(first / 25, stop / 25) for first, stop in ranges])
    assert [(index, round(shown.frame.time * 25)) for index, shown in frames] == [
        (index, frame) for index, bounds in enumerate(ranges) for frame in range(*bounds)
    ]


def test_the_subtitles_of_joined_files_follow_the_picture(tmp_path):
    (text := tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello.\n")
    plain = generate(tmp_path / "plain.mkv", seconds=3)
    ffmpeg("-i", plain, "-i", text, "-c", "copy", "-live", 1, part := tmp_path / "part.mkv")
    (path := tmp_path / "joined.mkv").write_bytes(part.read_bytes() * 2)
    [track] = read_tracks(probe(path))
    assert [cue.start_s for cue in track.cues] == pytest.approx([1, 4], abs=0.05)
