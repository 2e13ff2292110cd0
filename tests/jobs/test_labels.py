"""No run of `prepare` loses a label or moves a video to another split."""

import datetime
import os
import shutil
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import gatcaru
from gatcaru.data.labels import Caption, Highlight
from gatcaru.data.store import Store
from tests import made

PIXELS = ["features.backbone=pixels", "features.size=32", "features.sound=none"]


class Teacher:
    def __init__(self, text):
        self.text = text

    def describe(self, scenes):
        return (self.text for _ in scenes)


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["a.mp4", "day 2/a.mp4"]):
        (path := tmp_path / "in" / name).parent.mkdir(exist_ok=True)
        made.write_video(path, [made.picture(seed, t) for t in range(8)], fps=1)
    return tmp_path / "in"


@pytest.fixture(params=["folder", "manifest"])
def source(request, folder):
    if request.param == "folder":
        return folder
    rows = [{"id": name, "video": folder / name} for name in ("a.mp4", "day 2/a.mp4")]
    return gatcaru.write_manifest(folder.parent / "m.jsonl", rows)


def prepare(source, sheet=None, **options):
    if sheet is not None:
        (options.setdefault("labels", source.parent / "labels.csv")).write_text(sheet)
    result = gatcaru.prepare(source, source.parent / "store", overrides=PIXELS, **options)
    assert not result.failures
    return Store(result)


def manifest(folder, rows):
    return gatcaru.write_manifest(folder / "m.jsonl", rows)


def test_a_sheet_changes_only_the_videos_and_the_columns_that_it_lists(source):
    prepare(source, "video,start,end,caption\na.mp4,3,5,A goal\n")
    prepare(source, "video,start,end\nday 2/a.mp4,,\n")
    prepare(source, "video,caption\nday 2/a,A walk\n")
    prepare(source, "video,start,end,selected,caption\na.mp4,1,2,1,A model's words\n")
    store = prepare(source)
    assert store.labels("a.mp4").highlights == (Highlight(1, 2),)
    assert store.labels("a.mp4").captions == (Caption("A goal", 3, 5),)
    assert store.labels("day 2/a.mp4").highlights == ()
    assert store.labels("day 2/a.mp4").captions == (Caption("A walk"),)
    assert prepare(source, "video,time,caption\na.mp4,4,\n").labels("a.mp4").captions == ()


def test_a_manifests_own_labels_follow_the_manifest(tmp_path):
    first, second = ({**row, "ratings": None} for row in made.rows(2))
    source = manifest(tmp_path, [first | {"highlights": [[1, 2]]}, second | {"captions": ["x"]}])
    prepare(source, "video,start,end\nv0-1,3,5\n")
    store = prepare(manifest(tmp_path, [first, second | {"captions": ["y"]}]))
    assert store.labels("v0-0").highlights is None
    assert store.labels("v0-1").highlights == (Highlight(3, 5),)
    assert store.labels("v0-1").captions == (Caption("y"),)


def test_a_wrong_time_keeps_the_earlier_labels_of_a_touched_video(folder):
    prepare(folder, "video,start,end\na.mp4,3,5\n")
    os.utime(folder / "a.mp4", (1, 1))
    (sheet := folder.parent / "wrong.csv").write_text("video,start,end\na.mp4,3,50\n")
    result = gatcaru.prepare(folder, folder.parent / "store", labels=sheet)
    assert "past the end" in result.failures["a.mp4"]
    assert Store(result).labels("a.mp4").highlights == (Highlight(3, 5),)


def test_distilled_captions_last_until_the_video_changes(folder):
    prepare(folder, distil=Teacher("First."))
    copy = shutil.copytree(folder, folder.with_name("copy"), copy_function=shutil.copyfile)
    made.write_video(copy / "a.mp4", [made.picture(7, t) for t in range(8)], fps=1)
    store = prepare(copy)
    assert store.labels("a.mp4").captions == ()
    assert {(c.text, c.model_labelled) for c in store.labels("day 2/a.mp4").captions} == {
        ("First.", True)
    }


def test_the_manuals_times_survive_excel(source):
    book = openpyxl.Workbook()
    book.active.append(["video", "start", "end"])
    book.active.append(["a.mp4", datetime.time(0, 3), datetime.time(0, 5)])
    book.active["B2"].number_format = book.active["C2"].number_format = "h:mm"
    book.save(path := source.parent / "labels.xlsx")
    assert prepare(source, labels=path).labels("a.mp4").highlights == (Highlight(3, 5),)


def test_labelling_later_moves_no_video_and_leaves_some_to_test(tmp_path):
    rows = list(made.rows(20))
    before = prepare(manifest(tmp_path, [{**row, "ratings": None} for row in rows])).splits()
    assert prepare(manifest(tmp_path, rows)).splits() == before
    assert np.unique(list(before.values()), return_counts=True)[1].tolist() == [3, 14, 3]


def test_a_store_of_format_1_keeps_its_sheets_labels_and_its_training_videos(tmp_path):
    rows = [{**row, "ratings": None} for row in made.rows(10)]
    store = prepare(manifest(tmp_path, rows), "video,start,end\nv0-0,3,5\n")
    for id, entry in store.entries.items():
        store.put(replace(entry, from_sheet=None), store.streams(id), store.labels(id))
    store.save_splits({"v0-0": "train"})
    later = prepare(manifest(tmp_path, [rows[0], *list(made.rows(10))[1:]]))
    assert set(later.splits().values()) == {"train"}
    assert later.labels("v0-0").highlights == (Highlight(3, 5),)


def test_subtitles_that_appear_beside_a_video_give_it_speech(folder):
    assert "speech" not in prepare(folder).entries["a.mp4"].shapes
    (folder / "a.srt").write_text("1\n00:00:01,000 --> 00:00:04,000\nWe are nearly there now.\n")
    result = gatcaru.prepare(folder, folder.parent / "store")
    assert [outcome.status for outcome in result.outcomes] == ["extracted", "unchanged"]
    assert "speech" in Store(result).entries["a.mp4"].shapes
