"""Files of formats 1 and 2, which every later release must open. Never make them again."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import gatcaru
from gatcaru.checkpoint import Checkpoint
from gatcaru.data.labels import Caption, Highlight
from gatcaru.data.store import Store
from gatcaru.model.trained import Model
from tests.made import ROOT

FOLDER = ROOT / "tests/format_1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def test_the_store_opens_whole():
    store = Store(FOLDER / "store")
    assert store.splits() == EXPECTED["splits"]
    assert store.streams("0").arrays["picture"].sum() == pytest.approx(EXPECTED["picture_sum"])
    labels = store.labels("0")
    assert labels.ratings.values.shape == (2, 8) and labels.benchmark.reduce == "max"
    assert labels.highlights == (Highlight(1, 3, 2),) and labels.captions == (
        Caption("ein Hund", 0, 4),
    )


def test_the_checkpoint_gives_the_same_scores_and_words():
    model, streams = (
        Model(Checkpoint.load(FOLDER / "run"), torch.device("cpu")),
        Store(FOLDER / "store").streams("0"),
    )
    np.testing.assert_allclose(model.score(streams), EXPECTED["scores"], atol=1e-3)
    assert model.describe([streams]) == ["Ein hund."]


def test_an_old_store_is_extended_with_its_own_settings(film, tmp_path):
    """0.2.0 knew nothing of speech, so its stores stay without it."""
    old = {"step_s": 2.0, "backbone": "pixels", "size": 16, "grid": 8, "sound": "none"}
    (transcript := tmp_path / "words.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nHello.\n")
    rows = [{"id": name, "video": film, "transcript": transcript} for name in ("old", "new")]
    first = gatcaru.write_manifest(tmp_path / "first.jsonl", rows[:1])
    gatcaru.prepare(first, tmp_path / "store", config={"features": old | {"speech": "none"}})
    file = Store(tmp_path / "store").file("old")
    header = file.header()
    header = {"entry": header["entry"] | {"features": old}, "labels": header["labels"]}
    replace(file, format=1).write(header, file.read())
    prepared = gatcaru.prepare(gatcaru.write_manifest(first, rows), tmp_path / "store")
    assert (prepared.count("unchanged"), prepared.count("extracted")) == (1, 1)
    assert Store(tmp_path / "store").streams("new").arrays.keys() == {"picture", "motion"}


def test_a_store_and_a_checkpoint_of_format_2_give_the_same_scores():
    folder = ROOT / "tests/format_2"
    store, checkpoint = Store(folder / "store"), Checkpoint.load(folder / "run")
    assert checkpoint.config.model.balance and checkpoint.features == store.features
    assert store.features.revision(store.features.speech).startswith("e8f8c211")
    model = Model(checkpoint, torch.device("cpu"))
    for id, scores in json.loads((folder / "expected.json").read_text()).items():
        np.testing.assert_allclose(model.score(store.streams(id)), scores, atol=1e-3)


def test_the_summary_loses_nothing():
    path = FOLDER / "summary.json"
    old, new = json.loads(path.read_text()), json.loads(gatcaru.Summary.load(path).to_json())
    assert holds(new, old | {"format": 2})


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old, strict=True))
    return new == old
