import json
from contextlib import suppress

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatcaru
from gatcaru import GatcaruError
from gatcaru.data.labels import Caption, Highlight
from gatcaru.data.manifest import read_manifest
from gatcaru.data.names import NameIndex
from gatcaru.data.splits import Fold, read_folds
from gatcaru.data.store import Store
from tests import made


def prepare(folder, *rows):
    return gatcaru.prepare(gatcaru.write_manifest(folder / "m.jsonl", rows), folder / "store")


def features(array, step_s=1):
    return {"path": np.asarray(array, "f4"), "step_s": step_s}


def test_streams_of_other_steps_meet_on_the_finest(tmp_path):
    streams = {"fine": features(np.ones((6, 2))), "coarse": features([[1], [2], [3], [9]], 2)}
    labels = {
        "highlights": [[1, "0:02"]],
        "captions": ["a", {"text": "b", "start_s": 1, "end_s": 2}],
    }
    store = Store(prepare(tmp_path, {"id": 7, "split": "Val", "features": streams, **labels}))
    assert store.streams("7").arrays["coarse"].ravel().tolist() == [1, 1, 2, 2, 3, 3]
    assert store.labels("7").highlights == (Highlight(1, 2),)
    assert store.labels("7").captions == (Caption("a"), Caption("b", 1, 2))
    assert store.splits() == {"7": "validation"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "vidoe": "b.mp4"}', "Did you mean 'video'"),
        ('{"id": "b"}', "needs 'video', 'features' or"),
        ('{"id": "a", "video": "b.mp4"}', "used twice"),
        ('{"id": "b", "video": "b.mp4", "highlights": [[5, 1]]}', "ends before"),
        ('{"id": "b", "video": "b.mp4", "measure": "chosen_share"}', "needs 'highlights'"),
        ("id,video", "JSON"),
    ],
)
def test_an_error_names_the_line(line, cause, tmp_path):
    (path := tmp_path / "m.jsonl").write_text(f'{{"id": "a", "video": "a.mp4"}}\n\n{line}\n')
    with pytest.raises(GatcaruError, match=f"line 3: .*{cause}"):
        read_manifest(path)


def test_bad_arrays_fail_their_own_video_only(tmp_path):
    np.save(pickled := tmp_path / "pickle.npy", np.array([{}], object))
    good = {"x": features(np.ones((40, 2)))}
    result = prepare(
        tmp_path,
        {"id": "good", "features": good},
        {"id": "nan", "features": {"x": features([[np.nan]])}},
        {"id": "pickle", "features": {"x": {"path": pickled, "step_s": 1}}},
        {"id": "turned", "features": good, "ratings": features(np.ones((40, 3)))},
    )
    assert list(Store(result).entries) == ["good"]
    for id, cause in {
        "nan": "NaN",
        "pickle": "not a whole .npy",
        "turned": "ratings cover",
    }.items():
        assert cause in result.failures[id]


def test_no_id_leads_outside_the_store(tmp_path):
    ids = ["../../out", str(tmp_path / "out"), "a/b", "A/B", "x" * 900, ".."]
    store = Store(
        prepare(tmp_path, *({"id": id, "features": {"x": features([[1]])}} for id in ids))
    )
    assert sorted(store.entries) == sorted(ids)
    assert {path.parent for path in tmp_path.parent.glob(f"{tmp_path.name}/**/*.safetensors")} == {
        store.path / "videos"
    }


values = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["path", "step_s", "text", "end_s"]), inner)
    ),
    max_leaves=5,
)


@given(
    st.dictionaries(
        st.sampled_from("id features split ratings highlights captions benchmark".split()),
        values,
        max_size=2,
    )
)
def test_any_row_is_read_or_refused_with_a_message(tmp_path_factory, row):
    (path := tmp_path_factory.getbasetemp() / "m.jsonl").write_text(
        json.dumps({"id": "a", "video": "a"} | row)
    )
    with suppress(GatcaruError):
        (item,) = read_manifest(path)
        assert all(0 <= mark.start_s <= mark.end_s for mark in item.labels().highlights or ())


def test_an_eccv16_file_round_trips(tmp_path):
    rng = np.random.default_rng(0)
    group = {
        "features": rng.random((7, 1024), np.float32),
        "gtscore": rng.random(7, np.float32),
        "gtsummary": np.array([0, 1, 0, 0, 0, 0, 0.0]),
        "picks": np.arange(7) * 15.0,
        "user_summary": (rng.random((3, 100)) < 0.2).astype("f4"),
        "change_points": np.array([[0, 9], [10, 99]], "i4"),
        "n_frame_per_seg": np.array([10, 90]),
        "n_frames": 100,
        "n_steps": 7,
        "video_name": b"Jumps",
    }
    with h5py.File(tmp_path / "in.h5", "w") as file:
        file.create_group("video_10").update(group)
        file.create_group("video_2").update(
            {name: group[name][:5] for name in ("features", "gtsummary")}
        )
    result = gatcaru.prepare(tmp_path / "in.h5", tmp_path / "store")
    assert not result.failures and Store(result).labels("video_10").benchmark.reduce == "max"
    assert Store(result).entries["video_2"].has_scores
    with h5py.File(gatcaru.export_store(result, tmp_path / "out.h5")) as file:
        assert set(file["video_10"]) == set(group)
        for name, value in group.items():
            np.testing.assert_array_equal(file["video_10"][name][()], value)


def test_any_store_exports_every_dataset_that_other_tools_read(store, tmp_path):
    with h5py.File(gatcaru.export_store(store, tmp_path / "out.h5")) as file:
        group, id = file["video_1"], file["video_1/video_name"][()].decode()
        steps, frames = group["n_steps"][()], group["n_frames"][()]
        assert len(file) == 20 and group["features"].shape == (steps, 64)
        assert (
            group["gtscore"].shape == group["gtsummary"].shape == group["picks"].shape == (steps,)
        )
        assert (
            group["user_summary"].shape == (3, frames) and sum(group["n_frame_per_seg"]) == frames
        )
        # DSNet takes every 15th frame of a summary, and needs one for each row of the features.
        assert group["picks"][()].tolist() == list(range(0, frames, 15))
        look = Store(store).streams(id).arrays["look"]
        np.testing.assert_allclose(group["features"][:, :32], look.repeat(4, 0), rtol=1e-6)


def test_both_split_formats(tmp_path):
    names, path = NameIndex({"a": ["video_1"], "video_2": []}), tmp_path / "splits"
    for text in (
        '[\n\t{"train_keys": ["video_1", "video_3"], "test_keys": ["video_2"]}]',
        "- test_keys:\n  - ../d/x.h5/video_2\n  train_keys:\n  - ../d/x.h5/video_1\n  - ../d/x.h5/video_3\n",
    ):
        path.write_text(text)
        assert read_folds(path, names) == ([Fold(["a"], ["video_2"])], 3)
    path.write_text("- {train_keys: [007], test_keys: [1_000]}")
    assert read_folds(path, NameIndex({"007": [], "1_000": []}))[0] == [Fold(["007"], ["1_000"])]
    path.write_text('[{"train_keys": ["a"], "test_keys": ["video_1"]}]')
    with pytest.raises(GatcaruError, match="both trains and tests"):
        read_folds(path, names)


def test_a_made_split_is_saved_and_no_video_ever_moves(tmp_path):
    first = Store(prepare(tmp_path, *made.rows(20))).splits()
    assert [list(first.values()).count(name) for name in ("train", "validation", "test")] == [
        14,
        3,
        3,
    ]
    copies = [row | {"id": "copy of " + row["id"]} for row in made.rows(20)]
    second = Store(prepare(tmp_path, *made.rows(30), *copies)).splits()
    assert all(second[id] == second[f"copy of {id}"] == split for id, split in first.items())
