import csv
import shutil

import av
import numpy as np
import pytest
from PIL import Image

from tests import made
from tests.media.checks import ranges, read_tracks

HOSTILE = '=1+1 --> </script><script>document.title="x"</script> & <b>{\\an8}'


@pytest.fixture(scope="module")
def folder(film, quick, tmp_path_factory):
    """Results that keep the first and third scenes: 0 to 3 s, and 5.4 to 9 s."""
    place = tmp_path_factory.mktemp("outputs")
    summary = quick.caption(shutil.copy(film, place / "=<script>.mp4"))
    first, _, third, _ = summary.scenes
    first.selected = third.selected = True
    first.caption, third.caption, third.speech, summary.text = (
        HOSTILE,
        "Blue.",
        "Hello\n\nthere",
        HOSTILE,
    )
    return summary.save(place, export="all")


def test_subtitles_are_on_the_cuts_clock_and_stay_text(folder):
    def cues(name):
        with av.open(folder / name) as container:
            packets = [packet for packet in container.demux() if packet.size]
            return [(p.pts, p.pts + p.duration, p.decode()[0].ass.decode()) for p in packets]

    for suffix in ("vtt", "srt"):
        [(start, end, said)] = cues(f"captions.{suffix}")
        assert 3000 <= start < end <= 6600 and said.endswith("Hello there")
        *first, last = cues(f"descriptions.{suffix}")
        assert (first[0][0], first[-1][1], *last[:2]) == (0, 3000, 3000, 6600)
        assert "--> </script><script>" in first[0][2].replace("\N{WORD JOINER}", "").replace(
            "\\N", " "
        )
    assert "<" not in (folder / "descriptions.vtt").read_text()
    assert (folder / "chapters.txt").read_text().startswith("0:00 ")


def test_the_table_is_on_the_sources_clock_and_holds_no_formula(folder):
    rows = list(csv.DictReader((folder / "scenes.csv").open(encoding="utf-8-sig", newline="")))
    assert [float(row["end_s"]) for row in rows] == [*made.CUTS_S, 12]
    assert (rows[0]["caption"], rows[0]["video"]) == (f"'{HOSTILE}", "'=<script>.mp4")


@pytest.mark.needs("otiocat")
@pytest.mark.parametrize("name", ["timeline.otio", "timeline.edl"])
def test_timelines_point_into_the_source(name, folder):
    picture, sound, *_ = read_tracks(folder / name, 25)
    assert ranges(picture) == [(0, 75), (135, 90)]
    assert (picture.kind, sound.kind) == ("Video", "Audio")


def test_clips_and_keyframes(folder):
    assert [len(made.frames_of(path)) for path in sorted(folder.glob("clips/*"))] == [75, 90]
    assert [made.shot_of(np.array(Image.open(p))) for p in sorted(folder.glob("keyframes/*"))] == [
        0,
        2,
    ]
