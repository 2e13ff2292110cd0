import pickle

import numpy as np
import pytest
from torch.utils.data import DataLoader, Subset

import gatcaru
from gatcaru import GatcaruError, Store
from tests import made


def test_a_store_gives_back_what_the_manifest_held(store):
    opened, rows = Store(store), {row["id"]: row for row in made.rows()}
    assert opened.ids == sorted(rows) == [sample["id"] for sample in opened]
    sample, row = pickle.loads(pickle.dumps(opened))["v0-4"], rows["v0-4"]
    np.testing.assert_array_equal(sample["streams"]["look"], row["features"]["look"]["path"])
    np.testing.assert_allclose(sample["target"], row["ratings"]["path"].mean(0), atol=1e-6)
    assert sample["edges_s"][:3].tolist() == [0, 2, 4]
    with pytest.raises(GatcaruError, match="has no video 'v9'"):
        opened.streams("v9")


def test_a_data_loader_takes_it_with_or_without_padding(tmp_path):
    rows = list(made.rows(3))  # The first has no sound.
    rows[2]["ratings"] = None
    store = Store(
        gatcaru.prepare(gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "s")
    )
    steps = [len(row["features"]["look"]["path"]) for row in rows]
    assert [batch["target"].shape for batch in DataLoader(store)] == [(1, n) for n in steps]

    (batch,) = DataLoader(Subset(store, store.ids_in("all")), 3, collate_fn=store.collate)
    assert batch["mask"].sum(1).tolist() == steps
    assert batch["has_stream"]["sound"].tolist() == [False, True, True]
    assert batch["target"][:, 0].isnan().tolist() == [False, False, True]
    sound = batch["streams"]["sound"]
    np.testing.assert_array_equal(sound[1, : steps[1]], rows[1]["features"]["sound"]["path"])
    assert not sound[0].any() and not sound[~batch["mask"]].any()
