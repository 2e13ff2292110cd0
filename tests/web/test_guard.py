"""Who may ask, and what is served."""

import json
import shutil

import pytest

from gatcaru.files import fingerprint
from tests import made
from tests.web.results import TOKEN


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("", {}),
        (TOKEN[:-1], {}),
        ("sécret", {}),
        (TOKEN, {"Host": "videos.example"}),
        (TOKEN, {"Host": "127.0.0.1.example"}),
        (TOKEN, {"Origin": "https://videos.example"}),
        (TOKEN, {"Origin": "http://localhost:8000"}),
        (TOKEN, {"Origin": "null"}),
        (TOKEN, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "video"}),
    ],
)
def test_other_users_and_other_sites_are_refused(token, headers, tab):
    base = tab.base.replace(TOKEN, token)
    for path in ("", "draft", "source", "files/summary.json", "thumbnails/0.jpg"):
        response = tab.client.get(f"{base}/{path}", headers=headers)
        assert response.status_code == 403 and TOKEN not in response.text
    change = {"revision": tab.draft["revision"], "edit": {"kind": "drop_all"}}
    assert tab.client.post(f"{base}/edit", json=change, headers=headers).status_code == 403
    assert tab.get("draft").json == tab.draft


def test_only_the_results_own_files_are_served(tab, folder, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (folder / "notes.txt").write_text("private")
    (folder / "captions.vtt").unlink()
    (folder / "captions.vtt").symlink_to(tmp_path / "private.txt")
    for name in (
        "notes.txt",
        "captions.vtt",
        "../../private.txt",
        "..%2F..%2Fprivate.txt",
        ".lock",
    ):
        assert tab.get(f"files/{name}").status_code == 404
    assert tab.client.get(f"/{TOKEN}/static/..%2Fapp.py").status_code == 404
    assert tab.get("files/descriptions.vtt").text.startswith("WEBVTT")


@pytest.mark.parametrize("is_video", [False, True])
def test_an_edited_summary_is_no_way_to_read_another_file(is_video, tab, folder, tmp_path):
    assert tab.get("source").status_code == 200
    other = tmp_path / "private.mp4"
    made.write_video(other, [made.picture(4)] * 5) if is_video else other.write_text("private")
    values = json.loads((folder / "summary.json").read_text())
    values["video"] |= {"path": str(other), "fingerprint": fingerprint(other)}
    (folder / "summary.json").write_text(json.dumps(values))
    for path in ("source", "segments/0.mp4", "thumbnails/0.jpg"):
        assert "is not the video" in tab.get(path).json["error"]


def test_a_missing_video_is_named_and_its_scenes_can_still_be_edited(tab, folder, film, tmp_path):
    values = json.loads((folder / "summary.json").read_text())
    values["video"]["path"] = str(moved := shutil.copy(film, tmp_path / "moved.mp4"))
    (folder / "summary.json").write_text(json.dumps(values))
    assert tab.get("source", headers={"Range": "bytes=4-"}).data == film.read_bytes()[4:]
    moved.unlink()
    assert "moved.mp4, is not there" in tab.get("video").json["playback"]["error"]
    tab.draft = tab.get("draft").json
    assert tab.edit("drop_all")["unsaved"]
