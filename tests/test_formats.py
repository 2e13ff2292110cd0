"""Files of format 1, which every later release must open. Never make them again."""

import json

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


def test_the_summary_loses_nothing():
    path = FOLDER / "summary.json"
    old, new = json.loads(path.read_text()), json.loads(gatcaru.Summary.load(path).to_json())
    assert holds(new, old | {"format": 2})


def holds(new, old):
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old
