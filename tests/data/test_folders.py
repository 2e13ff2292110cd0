from pathlib import Path

import pytest

from gatcaru.data.folders import RECEIPT, find_videos


def found(folder, *names, on_error=None):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [path.relative_to(folder).as_posix() for path in find_videos(folder, on_error)]


def test_every_possible_video_is_used_or_named(tmp_path, caplog):
    used = ["a.mp4", "b.MOD", "day/c.m2t", "day/d.TOD"]
    named = ["e.braw", "no-suffix", ".f.mp4", ".old/g.mov", "SUB/h.mp4"]
    silent = ["a.srt", "i.JPG", "._a.mp4", ".DS_Store", f"out/{RECEIPT}", "out/summary.mp4"]
    assert found(tmp_path, *used, *named, *silent, "out/clips/1.mp4") == used
    listed = [name for line in caplog.messages for name in line.rpartition(": ")[2].split(", ")]
    assert sorted(listed) == sorted(named)


def test_links_are_followed_once_and_never_in_circles(tmp_path):
    found(tmp_path, "in/real/a.mp4", "elsewhere/b.mp4")
    for link, target in {"alias": "in/real", "up": ".", "x": "elsewhere", "y": "elsewhere"}.items():
        (tmp_path / "in" / link).symlink_to(tmp_path / target)
    (tmp_path / "in/loop.txt").symlink_to("loop.txt")
    assert found(tmp_path / "in") == ["real/a.mp4", "x/b.mp4"]


@pytest.fixture
def locked(monkeypatch):
    """Folders named `locked` refuse to be listed, even by root."""
    iterdir = Path.iterdir

    def refusing(folder):
        if folder.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)


def test_an_unreadable_folder_does_not_stop_the_rest(tmp_path, locked):
    errors = {}
    names = "a.mp4", "locked/b.mp4", "z/c.mp4"
    assert found(tmp_path, *names, on_error=errors.__setitem__) == ["a.mp4", "z/c.mp4"]
    assert (
        list(errors) == [tmp_path / "locked"] and "Permission denied" in errors[tmp_path / "locked"]
    )
