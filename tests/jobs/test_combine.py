import json
from itertools import groupby, pairwise
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatcaru
from gatcaru.analysis import analyser
from gatcaru.analysis.inputs import shooting_order
from gatcaru.times import split_span
from tests import made


def clip(path, shot, seconds=4, fps=10, size=(160, 90), sound=None):
    frames = [made.picture(shot, n / fps, size) for n in range(seconds * fps)]
    return made.write_video(path, frames, fps=fps, sound=sound)


@pytest.fixture
def holiday(tmp_path):
    (folder := tmp_path / "holiday").mkdir()
    clip(folder / "clip2.mp4", 0, sound=0.1 * np.sin(np.arange(4 * made.RATE) / 9))
    clip(folder / "clip10.mp4", 1, fps=25, size=(90, 160))
    (folder / "clip10.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nLook at that boat.\n")
    return folder


def test_one_film_follows_edits_and_added_clips(holiday, tmp_path, monkeypatch):
    summarizer = gatcaru.Summarizer(captioner="none")
    [done] = summarizer.summarize_all(
        holiday, tmp_path / "out", length="100%", combine=True, export="all"
    )
    assert done.folder == tmp_path / "out/holiday"
    assert [Path(video.path).name for video in done.summary.sources] == ["clip2.mp4", "clip10.mp4"]
    with av.open(done.folder / "summary.mp4") as film:
        assert film.duration / 1e6 == pytest.approx(8, abs=0.05) and film.streams.audio
    assert "00:00:05.000 --> " in (done.folder / "captions.vtt").read_text()
    assert "clip10.mp4,0.0," in (done.folder / "scenes.csv").read_text()

    values = json.loads((done.folder / "summary.json").read_text())
    for scene in values["scenes"]:
        scene["selected"] = scene["end_s"] <= 4
    (done.folder / "summary.json").write_text(json.dumps(values))
    assert "boat" not in gatcaru.render(done.folder).text
    assert {made.shot_of(frame) for _, frame in made.frames_of(done.folder / "summary.mp4")} == {0}

    clip(holiday / "clip11.mp4", 2)
    (holiday / "clip12.mp4").write_text("broken")
    analysed, analyse = [], analyser.analyse
    monkeypatch.setattr(
        analyser, "analyse", lambda s, *a: analysed.append(s.path) or analyse(s, *a)
    )
    [again] = summarizer.summarize_all(holiday, tmp_path / "out", length="100%", combine=True)
    assert again.folder == done.folder and analysed == [holiday / "clip11.mp4"]
    assert again.summary.video.duration_s == 12 and not again.summary.complete
    assert "clip12.mp4: is not a video" in again.summary.notices[0]


@pytest.mark.needs("ffmpeg")
def test_creation_times_come_before_names(film, tmp_path):
    for name, hour in (("a", 12), ("b", None), ("c", 9), ("d", 15)):
        tag = ["-metadata", f"creation_time=2024-05-01T{hour:02}:00:00Z"] if hour else []
        made.ffmpeg("-i", film, "-t", 1, "-c", "copy", *tag, tmp_path / f"{name}.mp4")
    assert [path.stem for path in shooting_order(tmp_path.iterdir())] == ["c", "a", "b", "d"]


@given(st.lists(st.integers(1, 3000), min_size=1, max_size=6), st.data())
def test_a_span_is_split_among_the_videos_that_it_covers(lengths_ms, data):
    start = data.draw(st.integers(0, sum(lengths_ms) - 1))
    end = data.draw(st.integers(start + 1, sum(lengths_ms)))
    owners = np.repeat(np.arange(len(lengths_ms)), lengths_ms)[start:end]
    pieces = split_span((start / 1000, end / 1000), [length / 1000 for length in lengths_ms])
    assert [(index, round(1000 * (b - a))) for index, (a, b) in pieces] == [
        (index, len(list(run))) for index, run in groupby(owners)
    ]
    assert all(later[1][0] == 0 for _, later in pairwise(pieces))


def test_a_folder_that_cannot_be_read_is_named_in_the_summary(holiday, quick, monkeypatch):
    (locked := holiday / "locked").mkdir()
    iterdir = Path.iterdir

    def refusing(path):
        if path == locked:
            raise PermissionError(13, "Permission denied", str(path))
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refusing)
    summary = quick.combine(holiday)
    assert len(summary.sources) == 2 and not summary.complete and "locked" in summary.notices[0]
