"""From reviewed cuts to labels, and on to a model that has learned from them."""

import csv
import shlex
import shutil

import numpy as np

import gatcaru
from gatcaru.cli import commands
from gatcaru.data.labels import Caption, Highlight
from gatcaru.summary import Video
from gatcaru.web.labels import SHEET_NAME, Mark
from tests import made
from tests.web.results import Tab, serve, summary_of

PIXELS = ["features.backbone=pixels", "features.size=32", "features.sound=none"]


def rows(folder):
    with (folder.parent / SHEET_NAME).open(encoding="utf-8-sig", newline="") as file:
        return [row[1:] for row in csv.reader(file)][1:]


def test_only_a_reviewed_cut_and_only_the_users_captions_become_labels(tab, folder, film, tmp_path):
    tab.edit("keep", at_s=4, selected=True)
    assert tab.client.post("/secret/labels").json == {"videos": 0}
    tab.do("reviewed", reviewed=True)
    assert rows(folder) == [["0.0", "9.0"]]
    assert tab.edit("caption", at_s=6, text="=A tram")["reviewed"] == "yes"
    assert rows(folder) == [["0.0", "5.4", ""], ["5.4", "9.0", "'=A tram"]]

    sheet, overrides = folder.parent / SHEET_NAME, [*PIXELS, "features.speech=none"]
    store = gatcaru.prepare(film.parent, tmp_path / "store", labels=sheet, overrides=overrides)
    labels = gatcaru.Store(store).labels("film.mp4")
    assert labels.highlights == (Highlight(0, 5.4), Highlight(5.4, 9))
    assert labels.captions == (Caption("=A tram", 5.4, 9),)

    tab.edit("drop_all")
    assert rows(folder) == [["", ""]]
    tab.do("reviewed", reviewed=False)
    assert rows(folder) == []


def test_a_later_suggestion_does_not_replace_the_labels(tab, folder, film):
    tab.do("reviewed", reviewed=True)
    summary_of(film, kept=[3]).save(folder.parent)
    tab.draft = tab.get("draft").json
    assert tab.edit("keep", at_s=1, selected=True)["reviewed"] == "outdated"
    tab.client.post("/secret/labels")
    assert rows(folder) == [["0.0", "3.0"], ["5.4", "9.0"]]


def test_a_sheet_that_the_user_edited_is_moved_aside(tab, folder):
    tab.do("reviewed", reviewed=True)
    (folder.parent / SHEET_NAME).write_text("mine")
    tab.edit("drop_all")
    assert [path.read_text() for path in folder.parent.glob("*.edited-*")] == ["mine"]


def test_a_combined_film_labels_each_clip_on_its_own_clock(film, tmp_path):
    record = summary_of(tmp_path, kept=[1, 2])
    paths = [str(shutil.copy(film, tmp_path / name)) for name in ("a.mp4", "b.mp4", "c.mp4")]
    record.sources = [
        Video(path=p, duration_s=s) for p, s in zip(paths, (5.4, 3.6, 3), strict=True)
    ]
    assert Mark.of(record, tmp_path).highlights == [[(3, 5.4, "")], [(0, 3.6, "")], []]


def shots(path, tints, seed):
    """Four seconds of each tint, in textures that no other video has."""
    frames = [made.picture(tint + 6 * seed, t / 2) for tint in tints for t in range(8)]
    return made.write_video(path, frames, fps=2)


def test_a_handful_of_reviews_teach_the_model_a_taste(quick, tmp_path):
    """The user likes the tint that the shipped model likes least, in a video that stays unseen."""
    rng, results = np.random.default_rng(0), tmp_path / "results"
    unseen = shots(tmp_path / "unseen.mp4", range(6), seed=9)
    before = quick.summarize(unseen, length="4s")
    liked = int(np.reshape(before.scores.values, (6, 2)).mean(1).argmin())

    def liked_share(summary):
        shared = (min(end, 4 * liked + 4) - max(start, 4 * liked) for start, end in summary.clips)
        return sum(max(0, seconds) for seconds in shared) / np.diff(summary.clips).sum()

    for seed in range(5):
        tints = rng.permutation(6).tolist()
        video = shots(tmp_path / f"day {seed}.mp4", tints, seed)
        folder = quick.summarize(video, length="4s").save(results)
        tab, start_s = Tab(serve(results), folder), 4 * tints.index(liked)
        tab.edit("drop_all")
        tab.edit("keep_span", start_s=start_s, end_s=start_s + 4)
        tab.do("reviewed", reviewed=True)

    prepare, train, use = map(shlex.split, tab.client.post("/secret/labels").json["commands"])
    for command in (prepare, train):
        commands(command[1:], standalone_mode=False)
    after = gatcaru.Summarizer(use[-1], captioner="none", speech=False).summarize(
        unseen, length="4s"
    )
    assert liked_share(before) < 0.2 and liked_share(after) > 0.8
