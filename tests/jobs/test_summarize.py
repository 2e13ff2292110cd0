import json
import os
import shutil
from itertools import pairwise

import av
import numpy as np
import pytest

import gatcaru
from gatcaru import GatcaruError, Summary
from tests import made

QUICK = ("--captioner", "none", "--no-speech")


def listing(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def check(folder):
    """What holds for every result."""
    summary = Summary.load(folder / "summary.json")
    duration_s, kept_s = summary.video.duration_s, np.ptp(summary.clips, axis=1).sum()
    assert summary.scenes[0].start_s == 0 and summary.scenes[-1].end_s == duration_s
    assert all(one.end_s == other.start_s for one, other in pairwise(summary.scenes))
    assert 0 < kept_s / min(duration_s, max(5, 0.15 * duration_s)) <= 1 + 1e-9
    with (
        av.open(f"file:{folder / 'summary.mp4'}") as cut,
        av.open(f"file:{summary.video.path}") as source,
    ):
        assert cut.duration / 1e6 == pytest.approx(kept_s, abs=0.05)
        assert bool(cut.streams.audio) == bool(source.streams.audio)
    assert listing(folder) == [
        "captions.vtt",
        "descriptions.vtt",
        "report.html",
        "summary.json",
        "summary.mp4",
    ]


def test_every_real_clip(data, tmp_path):
    result = made.run("summarize", *(data / "clips").iterdir(), "-o", tmp_path, *QUICK)
    assert result.returncode == 0, result.stderr
    folders = [path for path in tmp_path.iterdir() if path.is_dir()]
    assert len(folders) == 11 and (tmp_path / "index.html").read_text().count("report.html") == 11
    for folder in folders:
        check(folder)
        assert Summary.load(folder / "summary.json").video.losses == []


@pytest.mark.parametrize("frames", [1, 10, 50, 1500])
def test_a_still_picture_of_any_length_has_a_summary(frames, quick, tmp_path):
    check(
        quick.summarize(made.write_video(tmp_path / "a.mp4", [made.picture(0)] * frames)).save(
            tmp_path
        )
    )


def test_odd_names_and_bad_files_in_one_run(film, tmp_path):
    names = ["-dash", "café 100% 'a' \"b\"", "re:plan %03d"]
    for name in names:
        shutil.copy(film, tmp_path / f"{name}.mp4")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("hello")
    with av.open(tmp_path / "sound.mp4", "w") as output, av.open(film) as source:
        stream = output.add_stream_from_template(source.streams.audio[0])
        for packet in (packet for packet in source.demux(audio=0) if packet.size):
            packet.stream = stream
            output.mux(packet)
    bad = {
        "missing": "does not exist",
        "empty": "is empty",
        "text": "is not a video",
        "sound": "has no picture",
    }
    result = made.run(
        "summarize", *QUICK, "--", *(f"{name}.mp4" for name in [*bad, *names]), cwd=tmp_path
    )
    errors = [line for line in result.stderr.splitlines() if line.startswith("Error")]
    assert result.returncode == 1 and len(errors) == 4 and "Traceback" not in result.stderr
    assert all(
        f"{name}.mp4: {cause}" in line
        for line, (name, cause) in zip(errors, bad.items(), strict=True)
    )
    assert listing(tmp_path / "summaries") == sorted([*names, "index.html"])
    for name in names:
        check(tmp_path / "summaries" / name)


def test_a_folder_run_twice_skips_what_is_done_and_keeps_namesakes_apart(film, tmp_path):
    for day, shot in (("one", 0), ("two", 1)):
        (tmp_path / day).mkdir()
        made.write_video(tmp_path / day / "clip.mp4", [made.picture(shot)] * 25)
    for side_file in ("clip.LRV", "clip.THM", "._clip.mp4"):
        shutil.copy(film, tmp_path / "one" / side_file)
    first, second = (made.run("summarize", ".", *QUICK, cwd=tmp_path) for _ in range(2))
    assert (first.returncode, first.stdout) == (0, second.stdout) and second.stderr.count(
        "already done"
    ) == 2
    out = tmp_path / "summaries"
    assert listing(out) == ["clip", "clip-2", "index.html"]
    assert [
        made.shot_of(made.frames_of(out / n / "summary.mp4")[0][1]) for n in ("clip", "clip-2")
    ] == [0, 1]


def test_edits_are_rendered_and_never_lost(film, quick, tmp_path):
    folder = quick.caption(film).save(tmp_path, export="clips")
    edited = json.loads((folder / "summary.json").read_text())
    edited["scenes"][1] |= {"selected": True, "caption": "Mine."}
    (folder / "summary.json").write_text(json.dumps(edited))
    (folder / "captions.vtt").write_text("my own")
    gatcaru.render(folder / "summary.json")
    assert {made.shot_of(frame) for _, frame in made.frames_of(folder / "summary.mp4")} == {1}
    assert "00:00:00.000 --> 00:00:02.400\nMine." in (folder / "descriptions.vtt").read_text()
    assert listing(folder / "clips") == ["001.mp4"]
    assert "Mine." in (text := (folder / "summary.json").read_text())
    assert quick.summarize(film).save(tmp_path) == folder
    assert (folder / "summary.edited-1.json").read_text() == text
    assert (folder / "captions.edited-1.vtt").read_text() == "my own"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"selected": false', '"selcted": true', "scenes 1 selcted"),
        ('"selected": false', '"selected": True', "line"),
        ('"end_s": 3.0', '"end_s": 8', "scene 1 must end"),
        ('"format": 2', '"format": 3', "Upgrade"),
    ],
)
def test_a_bad_edit_is_named(old, new, cause, film, quick, tmp_path):
    (path := tmp_path / "summary.json").write_text(
        quick.caption(film).to_json().replace(old, new, 1)
    )
    with pytest.raises(GatcaruError, match=cause):
        gatcaru.render(path)


def test_no_input_and_no_folder_of_the_users_is_overwritten(film, quick, tmp_path):
    (tmp_path / "summary").mkdir()
    video = shutil.copy(film, tmp_path / "summary/summary.mp4")
    assert quick.summarize(video).save(tmp_path).name == "summary-2"
    assert (
        listing(tmp_path / "summary") == ["summary.mp4"] and video.read_bytes() == film.read_bytes()
    )


def test_a_failed_download_keeps_the_scores_and_the_cut(film, tmp_path):
    result = made.run(
        "summarize",
        film,
        "-o",
        tmp_path,
        "--captioner",
        "some/model",
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
    )
    assert result.returncode == 1 and "run the command again" in result.stderr
    check(tmp_path / "film")


def test_after_the_first_run_nothing_touches_the_network(film, quick, monkeypatch):
    expected = quick.summarize(film)
    os.utime(film)
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("a connection was made"))
    assert gatcaru.summarize(film, captioner="none").scenes == expected.scenes
