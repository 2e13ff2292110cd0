"""The scripts, and the evaluator against values from PGL-SUM's code and SciPy."""

import json
import shutil

import numpy as np
import pytest
from scipy.io import savemat

import gatcaru
from data_prep import msrvtt, summe, tvsum
from gatcaru.data.manifest import read_manifest
from gatcaru.evaluation.evaluator import Evaluator
from gatcaru.evaluation.report import average


def evaluators(rows, folder):
    """With a step for each pick."""
    for item in read_manifest(gatcaru.write_manifest(folder / "m.jsonl", rows)):
        labels = item.labels()
        frames = np.append(labels.benchmark.arrays["picks"], labels.benchmark.n_frames)
        yield Evaluator(labels, frames / labels.benchmark.fps)


def measure(evaluators, scores):
    return average(
        evaluator.measure(scores(np.arange(len(evaluator.edges_s) - 1))) for evaluator in evaluators
    )


def sine(i):
    return 0.5 + 0.5 * np.sin(i / 7)


def saw(i):
    return (0.0618034 * i) % 1


def test_tvsum_reference_values(data, tmp_path):
    all_50 = list(evaluators(tvsum.rows(data / "tvsum", [], None), tmp_path))
    for scores, f, tau, rho in ((sine, 45.286, -0.0008, -0.0009), (saw, 50.304, 0.0063, 0.0084)):
        result = measure(all_50, scores)
        assert result["f_score"] == pytest.approx(f, abs=0.05)
        assert (result["kendall_tau"], result["spearman_rho"]) == pytest.approx(
            (tau, rho), abs=6e-5
        )
    assert measure(all_50, lambda i: np.full(len(i), 0.5))["f_score"] == pytest.approx(
        56.6, abs=0.1
    )
    humans = average(evaluator.humans() for evaluator in all_50)
    assert humans["f_score"] == pytest.approx(53.8, abs=0.1)
    assert (humans["kendall_tau"], humans["spearman_rho"]) == pytest.approx(
        (0.177, 0.204), abs=6e-4
    )


def test_summe_reference_values(data, tmp_path):
    assert len(list(summe.rows(data / "summe", None))) == 14
    shutil.copytree(data / "summe/GT", tmp_path / "GT")
    (tmp_path / "videos").mkdir()
    for path in (tmp_path / "GT").iterdir():
        (tmp_path / "videos" / f"{path.stem}.mp4").touch()
    all_25 = list(evaluators(summe.rows(tmp_path, data / "summe/change_points.json"), tmp_path))
    assert measure(all_25, sine)["f_score"] == pytest.approx(43.587, abs=0.001)
    assert measure(all_25, saw)["f_score"] == pytest.approx(37.223, abs=0.001)
    assert average(evaluator.humans() for evaluator in all_25)["f_score"] == pytest.approx(
        54.3, abs=0.05
    )


def test_the_shipped_model_refuses_to_be_tested_on_tvsum(data, tmp_path):
    row = min(tvsum.rows(data / "tvsum", [], None), key=lambda row: row["benchmark"]["n_frames"])
    store = gatcaru.prepare(gatcaru.write_manifest(tmp_path / "m.jsonl", [row]), tmp_path / "store")
    with pytest.raises(gatcaru.GatcaruError, match="trained this model"):
        gatcaru.evaluate(store, split="all")
    assert gatcaru.evaluate(store, split="train")["kendall_tau"] > 0.1


def test_msrvtt_copy(data):
    rows = list(msrvtt.rows(data / "msrvtt"))
    assert len(rows) == 850 and sum(row["split"] == "test" for row in rows) == 150


def test_the_authors_layouts(tmp_path):
    for name in ("data", "video", "GT", "videos", "TrainValVideo"):
        (tmp_path / name).mkdir()
    for name in ("video/abc", "videos/Jumps", "TrainValVideo/video0"):
        (tmp_path / f"{name}.mp4").touch()
    (tmp_path / "data/ydata-tvsum50-anno.tsv").write_text("abc\tVT\t1,2,3,4\nabc\tVT\t4,3,2,2\n")
    (tmp_path / "data/ydata-tvsum50-info.tsv").write_text(
        "category\tvideo_id\tlength\nVT\tabc\t0:02\n"
    )
    (row,) = tvsum.rows(tmp_path, [], None)
    assert (
        row["video"].exists()
        and row["ratings"]["step_s"] == 0.5
        and row["ratings"]["path"].shape == (2, 4)
    )

    savemat(tmp_path / "GT/Jumps.mat", {"FPS": 25.0, "user_score": [[0, 2], [1, 3], [0, 0]]})
    (row,) = summe.rows(tmp_path, None)
    assert row["video"].exists() and row["ratings"]["path"].tolist() == [0.5, 1, 0]

    info = {
        "videos": [{"video_id": "video0", "split": "validate"}],
        "sentences": [{"video_id": "video0", "caption": "a"}],
    }
    (tmp_path / "train_val_videodatainfo.json").write_text(json.dumps(info))
    (item,) = read_manifest(gatcaru.write_manifest(tmp_path / "m.jsonl", msrvtt.rows(tmp_path)))
    assert item.split == "validation" and item.labels().captions[0].text == "a"
