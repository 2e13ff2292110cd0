"""No file in a folder of results is ever stale, half new or lost."""

import json
import shutil
from pathlib import Path

import pytest

import gatcaru
from gatcaru import GatcaruError, Summary
from gatcaru.errors import ConflictError
from gatcaru.export import results
from gatcaru.files import exclusive
from tests import made

WORDS = [
    ("A heron lands on a roof.", "The password for the cellar is marzipan."),
    ("A tram crosses a bridge.", "We took the early tram into the old town."),
    ("Two boys fly a kite.", "The wind was strong enough for the big kite."),
]


@pytest.fixture
def described(film, quick):
    summary = quick.caption(film)
    for scene, (caption, speech) in zip(summary.scenes, WORDS, strict=False):
        scene.selected, scene.caption, scene.speech = True, caption, speech
    return summary


def edit(folder, change):
    values = json.loads((folder / "summary.json").read_text())
    change(values)
    (folder / "summary.json").write_text(json.dumps(values))
    return gatcaru.render(folder)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_deselected_scene_leaves_no_word_in_what_is_shared(described, quick, tmp_path):
    quick.summarize(made.write_video(tmp_path / "b.mp4", [made.picture(0)] * 25)).save(tmp_path)
    folder = described.save(tmp_path, export="srt,chapters,otio")
    shared = [*folder.glob("captions.*"), *folder.glob("descriptions.*"), tmp_path / "index.html"]
    shared += [folder / n for n in ("report.html", "summary.mp4", "chapters.txt", "timeline.otio")]

    def told():
        return b"".join(path.read_bytes() for path in shared).lower()

    assert b"heron" in told() and b"marzipan" in told()
    rendered = edit(folder, lambda values: values["scenes"][0].update(selected=False))
    assert b"heron" not in told() and b"marzipan" not in told() and b"kite" in told()
    assert "tram" in rendered.text and rendered.text == Summary.load(folder / "summary.json").text

    rendered = edit(folder, lambda values: values["scenes"][1].update(caption="Grandma waves."))
    assert "Grandma waves" in rendered.text and "Grandma" in (tmp_path / "index.html").read_text()
    edit(folder, lambda values: values.update(text="Our day out."))
    assert edit(folder, lambda v: v["scenes"][1].update(selected=False)).text == "Our day out."


def test_captioning_after_a_cut_leaves_no_old_cut(film, quick, tmp_path):
    folder = quick.summarize(film).save(tmp_path)
    assert (folder / "summary.mp4").exists()
    assert quick.caption(film).save(tmp_path) == folder and not (folder / "summary.mp4").exists()


def test_results_follow_videos_that_move(film, quick, tmp_path):
    (tmp_path / "a/videos").mkdir(parents=True)
    shutil.copy(film, tmp_path / "a/videos")
    [first] = quick.summarize_all(tmp_path / "a/videos", tmp_path / "a/out")
    edit(first.folder, lambda values: values.update(text="Mine."))

    (tmp_path / "a").rename(tmp_path / "b")  # The results move too.
    assert gatcaru.render(tmp_path / "b/out/film").video.path == str(tmp_path / "b/videos/film.mp4")

    (tmp_path / "b/videos").rename(tmp_path / "elsewhere")  # The videos move alone.
    with pytest.raises(GatcaruError, match="is not there"):
        gatcaru.render(tmp_path / "b/out/film")
    quick.summarize_all(tmp_path / "elsewhere", tmp_path / "b/out")
    rendered = gatcaru.render(tmp_path / "b/out/film")
    assert (rendered.video.path, rendered.text) == (str(tmp_path / "elsewhere/film.mp4"), "Mine.")


@pytest.mark.parametrize("name", ["captions.vtt", "summary.mp4", "summary.json"])
def test_a_file_that_is_held_open_leaves_the_folder_as_it_was(
    name, film, quick, tmp_path, monkeypatch
):
    folder = quick.summarize(film, length="2s").save(tmp_path)
    (folder / "report.html").write_text("my own")
    before, replace = contents(folder), Path.replace

    def as_on_windows(old, new):
        if folder / name in (old, new):
            raise PermissionError(13, "The file is being used by another process")
        return replace(old, new)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(GatcaruError, match=f"{name}: cannot be replaced"):
        quick.summarize(film, length="6s").save(tmp_path)
    assert contents(folder) == before


def test_save_and_render_commit_under_the_same_lock(described, tmp_path, monkeypatch):
    commit, commits = results.commit, []

    def locked_commit(staged, folder, *arguments, **options):
        with pytest.raises(GatcaruError, match="another run"), exclusive(folder):
            pass
        commits.append(commit(staged, folder, *arguments, **options))

    monkeypatch.setattr(results, "commit", locked_commit)
    gatcaru.render(described.save(tmp_path))
    assert len(commits) == 2


def test_an_edit_that_is_made_during_a_render_is_not_overwritten(described, tmp_path):
    path = described.save(tmp_path) / "summary.json"
    theirs = path.read_text().replace("A heron", "A stork")
    with pytest.raises(ConflictError):
        gatcaru.render(path, progress=lambda *_: path.write_text(theirs))
    assert path.read_text() == theirs
