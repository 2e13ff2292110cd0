import json
import os

import pytest

import gatcaru
from gatcaru.evaluation import cross_validation
from tests import made

LINEAR = ["head=linear"]


def test_every_video_is_tested_once_beside_the_baselines(store, tmp_path):
    result = made.run(
        "crossval", store, "head=linear", "--seeds", 2, "--json", "-o", tmp_path / "cv"
    )
    report = json.loads(result.stdout)
    low, high = report["intervals"]["kendall_tau"]
    assert 0.4 < low < report["kendall_tau"] < high and "f_score" not in report
    assert report["coverage"] == "20 of 20 videos" and len(report["seeds"]) == 2
    assert (
        report["baselines"]["constant"]["kendall_tau"]
        == 0
        < report["baselines"]["human"]["kendall_tau"]
    )
    blurred = gatcaru.crossval(store, overrides=[*LINEAR, "model.smooth_s=60"])
    gain = gatcaru.compare(tmp_path / "cv", blurred)["kendall_tau"]
    assert gain.p_value < 0.001 and gain.difference.mean == pytest.approx(
        report["kendall_tau"] - blurred["kendall_tau"]
    )


def test_augmented_and_transfer_never_train_on_a_test_video(store, tmp_path, monkeypatch):
    rows = [*made.rows(6, seed=1), *(row | {"id": "copy " + row["id"]} for row in made.rows(20))]
    other = gatcaru.prepare(gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "store")
    seen, run_fold = [], cross_validation._run_round

    def spy(round, folder):
        recipe, test = round.recipe, round.test
        seen.append(
            ({e.entry.id.removeprefix("copy ") for e in recipe.train}, {e.entry.id for e in test})
        )
        return run_fold(round, folder)

    monkeypatch.setattr(cross_validation, "_run_round", spy)
    augmented = gatcaru.crossval(store, also_train=[other], overrides=LINEAR)
    transfer = gatcaru.crossval(store, also_train=[other], transfer=True, overrides=LINEAR)
    assert [(len(train), len(test)) for train, test in seen] == [(22, 4)] * 5 + [(6, 20)]
    assert not any(train & test for train, test in seen)
    assert (augmented.details["setting"], transfer.details["setting"]) == ("augmented", "transfer")
    assert transfer["kendall_tau"] > 0.4


def test_it_resumes_after_the_last_finished_fold(store, monkeypatch):
    expected = gatcaru.crossval(store, overrides=LINEAR)
    calls, run_fold = [], cross_validation._run_round

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return run_fold(*arguments)

    monkeypatch.setattr(cross_validation, "_run_round", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gatcaru.crossval(store, overrides=LINEAR)
    assert gatcaru.crossval(store, overrides=LINEAR) == expected and len(calls) == 6


def test_each_fold_keeps_its_model_and_its_predictions(store, tmp_path):
    report = gatcaru.crossval(store, overrides=LINEAR, output=tmp_path)
    kept = [
        json.loads((tmp_path / fold / "predictions.json").read_text())
        for fold in report.details["folds"]
    ]
    assert sorted(id for fold in kept for id in fold) == gatcaru.Store(store).ids
    again = gatcaru.predict(store, model=tmp_path / "seed-0-fold-2")
    for id, video in kept[1].items():
        assert video["scores"] == pytest.approx(again[id])


@pytest.mark.parametrize("change", ["values", "step"])
def test_changed_features_give_no_stale_result(change, tmp_path, monkeypatch):
    """A row with a video is known by that file, whatever its imported features. So are these."""
    monkeypatch.setattr("gatcaru.preparation.video._identities", lambda item, streams: [item.id])
    rows, cv, run = list(made.rows(10, sound=False)), tmp_path / "cv", tmp_path / "run"

    def prepare():
        return gatcaru.prepare(gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "s")

    before = gatcaru.crossval(prepare(), overrides=LINEAR, output=cv)
    gatcaru.train(tmp_path / "s", run, overrides=LINEAR)
    for path in (tmp_path / "m-arrays").iterdir():
        os.utime(path, (1, 1))
    assert gatcaru.train(prepare(), run, overrides=LINEAR) == run  # Only touched.

    for look in (row["features"]["look"] for row in rows):
        look |= {"path": look["path"][::-1]} if change == "values" else {"step_s": 1.92}
    after = gatcaru.crossval(prepare(), overrides=LINEAR, output=cv)
    assert after == gatcaru.crossval(tmp_path / "s", overrides=LINEAR)
    assert after["kendall_tau"] < before["kendall_tau"]
    with pytest.raises(gatcaru.GatcaruError, match="other settings or data"):
        gatcaru.train(tmp_path / "s", run, overrides=LINEAR)


def test_compare_says_to_resume_an_unfinished_run(store, tmp_path):
    def stop(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    finished = gatcaru.crossval(store, overrides=LINEAR, output=tmp_path)
    with pytest.raises(KeyboardInterrupt):  # The earlier report must not answer for this run.
        gatcaru.crossval(
            store, overrides=[*LINEAR, "model.ridge=1"], output=tmp_path, progress=stop
        )
    with pytest.raises(gatcaru.GatcaruError, match=r"unfinished.*resume"):
        gatcaru.compare(tmp_path, finished)
