"""Timelines, read back by OpenTimelineIO."""

from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.export.timeline import write_edl, write_otio
from gatcaru.media.timecode import RATES, Timebase
from tests.media.checks import context, generate, ranges, read_tracks

NTSC = 30000 / 1001
BASES = [*map(Timebase, RATES), Timebase(NTSC, True), Timebase(2 * NTSC, True)]


@cache
def labels(base):
    """Every label of the first 71 minutes, counted one by one by SMPTE's rule."""
    second, mark = round(base.rate), ";" if base.drop else ":"
    skipped = {30: 2, 60: 4}[second] if base.drop else 0
    return [
        f"{minute // 60:02}:{minute % 60:02}:{seconds:02}{mark}{frames:02}"
        for minute, seconds, frames in product(range(71), range(60), range(second))
        if minute % 10 == 0 or seconds or frames >= skipped
    ]


@given(st.sampled_from(BASES), st.integers(0, 70), st.integers(-5, 5))
def test_timecodes_around_each_minute(base, minute, offset):
    frame = max(0, round(minute * 60 * (base.rate if base.drop else round(base.rate))) + offset)
    label = labels(base)[frame]
    assert (base.label(frame), base.frame(label)) == (label, frame)


def written(export, folder, rate):
    write_otio(export, folder)
    write_edl(export, folder)
    return (
        read_tracks(folder / "timeline.otio", rate),
        read_tracks(folder / "timeline.edl", rate),
        (folder / "timeline.edl").read_text(encoding="utf-8").splitlines(),
    )


@pytest.mark.needs("ffmpeg", "otiocat")
@pytest.mark.parametrize(
    ("timecode", "first", "mode", "times"),
    [
        ("01:00:00:00", 108000, "NON-DROP", "01:00:00:15 01:00:02:00 01:00:00:00 01:00:01:15"),
        ("01:00:59;00", 109662, "DROP", "01:00:59;15 01:01:01;02 01:00:00;00 01:00:01;15"),
    ],
)
def test_edits_count_from_the_source_timecode(timecode, first, mode, times, tmp_path):
    picture = "testsrc2=s=64x36:r=30000/1001"
    path = generate(tmp_path / "A001 C003.mov", picture, "sine", f"-timecode {timecode}", 3)
    export = context({path: 3.003}, [(0.5, False), (2.002, True), (3.003, False)])
    timeline, edl, lines = written(export, tmp_path, NTSC)
    assert [ranges(track) for track in (*timeline, edl[0])] == [[(first + 15, 45)]] * 3
    media = timeline[0].children[0].media_references.DEFAULT_MEDIA
    assert (media.target_url, media.available_range.start_time.value) == (str(path), first)
    assert lines[1:] == [
        f"FCM: {mode} FRAME",
        "",
        f"001  A001C003 AA/V  C        {times}",
        "* FROM CLIP NAME: A001 C003.mov",
    ]
    assert export.notices == []


@pytest.mark.needs("ffmpeg", "otiocat")
def test_several_sources(tmp_path):
    videos = {
        generate(tmp_path / "Holiday day 1.mp4", sound="sine", seconds=3): 3,
        generate(tmp_path / "Holiday day 2.mp4", "testsrc2=s=64x36:r=50"): 1,
        generate(tmp_path / "海\n.mp4", sound="sine"): 1,
        generate(
            tmp_path / "x.mov", options="-timecode 10:00:00:05 -metadata:s:v reel_name=B007"
        ): 1,
    }
    export = context(videos, [(1, False), (3.4, True), (4.2, False), (6, True)])
    timeline, edl, lines = written(export, tmp_path, 25)
    picture, sound = timeline
    assert ranges(picture) == ranges(sound) == [(25, 50), (0, 20), (5, 20), (900005, 25)]
    media = [clip.media_references.DEFAULT_MEDIA for clip in picture.children]
    assert [reference.target_url for reference in media] == [*map(str, videos)]
    assert [item.OTIO_SCHEMA for item in sound.children] == ["Clip.2", "Gap.1", "Clip.2", "Gap.1"]
    lengths = [clip.source_range.duration for clip in picture.children]
    assert sum(length.value / length.rate for length in lengths) == pytest.approx(4.2)
    assert ranges(edl[0]) == [(25, 50), (0, 10), (5, 20), (900005, 25)]
    reels = [line.split()[1] for line in lines if line[:3].isdigit()]
    assert reels == ["HOLIDAYD", "HOLID001", "REEL001", "B007"]
    assert "timeline.otio" in export.notices[0]
