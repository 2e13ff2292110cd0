"""`predict`, and what `evaluate` says about the videos that it measured."""

import json

import numpy as np
import pytest
from scipy import stats

import gatcaru
from gatcaru import GatcaruError, Store
from gatcaru.cli import commands
from gatcaru.evaluation.plot import plot_scores, save_plot
from tests import made


@pytest.fixture(scope="module")
def run(store, tmp_path_factory):
    return gatcaru.train(store, tmp_path_factory.mktemp("run"), overrides=["head=linear"])


def prepare(folder, rows):
    return gatcaru.prepare(gatcaru.write_manifest(folder / "m.jsonl", rows), folder / "store")


def test_the_printed_scores_are_those_that_evaluate_measured(store, run, capsys):
    arguments = ["predict", str(store), "--model", str(run), "--split", "test", "--json"]
    commands(arguments, standalone_mode=False)
    printed, report = json.loads(capsys.readouterr().out), gatcaru.evaluate(store, model=run)
    assert list(printed) == Store(store).ids_in("test")
    for id, video in printed.items():
        assert set(video) == {"step_s", "scores"} and video["step_s"] == 2
        ratings = Store(store).labels(id).ratings.values
        tau = np.mean([stats.kendalltau(video["scores"], row)[0] for row in ratings])
        assert tau == pytest.approx(report.videos[id]["kendall_tau"]) and tau > 0.3


def test_the_plot_has_a_panel_for_each_video_under_any_name(run, tmp_path):
    seen, (new,) = next(made.rows(1)), made.rows(1, seed=5)
    store = Store(prepare(tmp_path, [seen, new | {"id": "$\\frac$ 猫", "ratings": None}]))
    scores = gatcaru.predict(store, model=run)
    figure = plot_scores(store, scores, store.entries["v0-0"].identities)
    unlabelled, labelled = figure.axes
    assert unlabelled.get_title("left") == "$\\frac$ 猫 (train, no labels)"
    assert labelled.get_title("left").endswith("used in training)")
    target, drawn = (patch.get_data().values for patch in labelled.patches)
    np.testing.assert_array_equal(drawn, scores["v0-0"])
    assert np.corrcoef(target, seen["ratings"]["path"].mean(0))[0, 1] == pytest.approx(1)
    save_plot(figure, tmp_path / "a.PNG")
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(GatcaruError, match="not an image's name"):
        gatcaru.predict(store, model=run, plot=tmp_path / "scores.txt")


def test_evaluate_says_why_it_left_videos_out_and_when_too_few_remain(store, run, tmp_path, caplog):
    trained = next(row for row in made.rows() if row["id"] in Store(store).ids_in("train"))
    good, bare, flat = ({**row, "ratings": None} for row in made.rows(3, seed=1))
    rows = [trained, good | {"highlights": [[2, 8]]}, bare, flat | {"highlights": []}]
    report = gatcaru.evaluate(prepare(tmp_path, rows), model=run, split="all")
    assert report.coverage == "1 of 4 videos" and list(report.videos) == ["v1-0"]
    assert report.details["left_out"] == {
        "used to train this model": [trained["id"]],
        "no labels that this model can be measured by": ["v1-1"],
        "labels that rate every moment alike": ["v1-2"],
    }
    assert caplog.text.count("Left out 1 of 4") == 3 and "too few to judge" in caplog.text


def test_a_benchmarks_measure_is_averaged_over_domains(run, tmp_path):
    rows = [
        row | {"highlights": [[0, 10]], "measure": "trapezoid_map", "domain": domain}
        for row, domain in zip(made.rows(3, seed=2), ["dog", "dog", "surfing"], strict=True)
    ]
    report = gatcaru.evaluate(prepare(tmp_path, rows), model=run, split="all")
    one, two, three = (video["trapezoid_map"] for video in report.videos.values())
    assert report["trapezoid_map"] == pytest.approx(((one + two) / 2 + three) / 2)
    assert report.to_dict()["domains"]["surfing"]["trapezoid_map"] == three
    assert report.baselines["constant"]["trapezoid_map"] == 100  # Ties keep their order.


def test_a_captioner_of_ones_own_is_measured(film, tmp_path):
    class Mine:
        def describe(self, scenes):
            return (text for text, _ in zip(["a red car", "a man sings"], scenes, strict=True))

    texts = [(0, 4, "a red car"), (5, 9, "a man talks")]
    captions = [{"start_s": start, "end_s": end, "text": text} for start, end, text in texts]
    manifest = gatcaru.write_manifest(
        tmp_path / "m.jsonl", [{"id": "a", "video": film, "captions": captions, "split": "test"}]
    )
    cheap = ["features.backbone=pixels", "features.sound=none", "features.speech=none"]
    store = gatcaru.prepare(manifest, tmp_path / "store", overrides=cheap)
    report = gatcaru.evaluate(store, captioner=Mine())
    assert report["word_f_score"] == pytest.approx(100 * (1 + 2 / 3) / 2)
    assert report.details["captioner"] == "Mine" and report["recall_at_1"] == 100
