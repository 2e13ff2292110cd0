import json

import numpy as np
import pytest

import gatcaru
from data_prep import youtube_highlights
from gatcaru.data.store import Store
from tests import made

CLIPS = [[0, 100], [50, 150], [100, 200], [150, 250], [200, 300]]
MATCH = [-1, 0, 1, 1, -1]


@pytest.fixture
def authors(tmp_path):
    """The authors' layout, in which one listed video was never downloaded."""
    for name in ("a", "b"):
        (tmp_path / "dog" / name).mkdir(parents=True)
        (tmp_path / "dog" / name / "match_label.json").write_text(json.dumps([CLIPS, MATCH]))
    lists = [[["a", "gone"], "TraiTightL"], [["b"], "TestLooseL"]]
    (tmp_path / "dog/vlist.json").write_text(json.dumps(lists))
    return tmp_path


def test_the_authors_videos_get_the_middles_of_their_kept_clips(authors, capsys):
    made.write_video(authors / "dog/b/b.mp4", [made.picture(0, size=(32, 18))] * 300, fps=25)
    (row,) = youtube_highlights.rows(authors)
    assert (row["id"], row["domain"], row["split"]) == ("b", "dog", "test")
    np.testing.assert_allclose(row["highlights"], [[125 / 25, 225 / 25]])
    assert "2 listed videos are not there" in capsys.readouterr().err


def test_umts_features_are_cut_to_one_length(authors):
    folder = authors / "data/youtube"
    for name in ("a", "b"):
        for file, steps in zip(youtube_highlights.UMT_FILES.values(), (5, 5, 6), strict=True):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            np.save(folder / file.format(name), np.random.default_rng(ord(name)).random((steps, 4)))
    video = {"match": MATCH, "frames": 300, "fps": 30}
    (folder / "youtube_anno.json").write_text(json.dumps({"a": video, "b": video}))
    manifest = gatcaru.write_manifest(authors / "m.jsonl", youtube_highlights.rows(authors))
    store = Store(gatcaru.prepare(manifest, authors / "store").store)
    assert store.splits() == {"a": "train", "b": "test"}
    assert store.labels("a").target(store.edges_s("a")).tolist() == [0, 0, 1, 1, 0]


def test_a_wrong_folder_or_domain_is_named(data, tmp_path):
    with pytest.raises(SystemExit, match="holds no videos"):
        list(youtube_highlights.rows(tmp_path))
    with pytest.raises(SystemExit, match=r"no domain 'cat'\. Use dog, gymnastics"):
        list(youtube_highlights.rows(data / "youtube-highlights", ["cat"]))


def test_the_compact_copy_keeps_its_labels_and_chance_level(data, tmp_path):
    folder = data / "youtube-highlights"
    manifest = gatcaru.write_manifest(
        tmp_path / "m.jsonl", youtube_highlights.rows(folder, ["parkour"])
    )
    store = Store(gatcaru.prepare(manifest, tmp_path / "store").store)
    labels = json.loads((folder / "labels.json").read_text())
    assert len(store.entries) == 30
    for id, split in store.splits().items():
        target = store.labels(id).target(store.edges_s(id))
        np.testing.assert_allclose(target, np.array(labels[id]["match"]) > 0, atol=1e-6)
        assert split == labels[id]["split"]
    run = gatcaru.train(
        store.path, tmp_path / "run", overrides=["head=linear", "model.streams=[rgb]"]
    )
    report = gatcaru.evaluate(store.path, model=run)
    assert report.baselines["random"]["trapezoid_map"] == pytest.approx(49.5, abs=5)
    assert report["trapezoid_map"] > 65
