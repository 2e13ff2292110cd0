import json
import shutil

import numpy as np
import pytest
from PIL import Image
from skimage import data as photos

import gatcaru
from gatcaru.cli import commands
from tests import made


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`a.mp4` shows a cup, then a cat from 4 s. `b.mp4` shows a rocket, and has subtitles."""
    folder = tmp_path_factory.mktemp("videos")

    def held(photo, seconds):
        return [np.asarray(Image.fromarray(photo).resize((320, 240)))] * 2 * seconds

    made.write_video(folder / "a.mp4", held(photos.coffee(), 4) + held(photos.cat(), 4), fps=2)
    made.write_video(folder / "b.mp4", held(photos.rocket(), 8), fps=2)
    (folder / "b.srt").write_text(
        "1\n00:00:00,500 --> 00:00:03,000\nThe tickets were far too expensive.\n\n"
        "2\n00:00:04,000 --> 00:00:07,000\nThen we drove on to see Okonkwo.\n"
    )
    return folder


@pytest.fixture(scope="module")
def summarizer():
    return gatcaru.Summarizer(captioner="none")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cat", ("a.mp4", 4, 8, "picture")),
        ("a cup of coffee", ("a.mp4", 0, 4, "picture")),
        ("the price of admission was too high", ("b.mp4", 0.5, 3, "“The tickets")),
        ("okonkwo", ("b.mp4", 4, 7, "“Then we")),
    ],
)
def test_what_is_seen_or_said_is_found(text, expected, folder, summarizer):
    [hit] = summarizer.find(text, folder)
    assert (hit.video.name, hit.start_s, hit.end_s) == expected[:3]
    assert hit.match.startswith(expected[3]) and 0 < hit.score < 1


def test_a_later_search_reads_no_video_and_says_when_nothing_matches(
    folder, summarizer, monkeypatch, capsys
):
    assert summarizer.find("a herd of elephants", folder) == []
    monkeypatch.setattr("av.open", lambda *_, **__: pytest.fail("a video was read"))
    commands(["find", "a rocket", str(folder), "--json"], standalone_mode=False)
    assert json.loads(capsys.readouterr().out)[0]["video"] == str(folder / "b.mp4")
    commands(["find", "a herd of elephants", str(folder)], standalone_mode=False)
    assert "Nothing matches" in capsys.readouterr().out


@pytest.mark.parametrize(("query", "span"), [("cat", (4, 8)), ("a cup of coffee", (0, 4))])
def test_a_querys_hits_are_in_the_cut_and_marked(query, span, folder, summarizer):
    kept = summarizer.summarize(folder / "a.mp4", length="3s", query=query).kept
    assert all(span[0] <= s.start_s < s.end_s <= span[1] and s.match == "picture" for s in kept)
    assert kept


def test_a_broken_video_does_not_keep_the_others_out_of_the_cache(
    folder, summarizer, tmp_path, monkeypatch
):
    (tmp_path / "a.mp4").write_text("broken")
    for name in ("b.mp4", "b.srt"):
        shutil.copyfile(folder / name, tmp_path / name)
    hits = summarizer.find("okonkwo", tmp_path)
    monkeypatch.setattr("av.open", lambda *_, **__: pytest.fail("a video was read"))
    assert summarizer.find("okonkwo", tmp_path / "b.mp4") == hits != []
