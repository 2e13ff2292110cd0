import json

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
