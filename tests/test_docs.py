"""The walk-throughs, run as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import kendalltau

import gatcaru
from data_prep import tvsum
from gatcaru.cli import commands
from tests import made
from tests.made import ROOT


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def follow(page, between=lambda: None):
    for line in "".join(blocks(page, "console")).splitlines():
        program, *arguments = shlex.split(os.path.expandvars(line))
        if program == "python":
            subprocess.run([sys.executable, ROOT / arguments[0], *arguments[1:]], check=True)
            between()
        else:
            commands(arguments, standalone_mode=False)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_summarise_my_videos(film, tmp_path):
    made.film(tmp_path / "trip.mp4", cuts_s=[], flashes_s=[], duration_s=6)
    (tmp_path / "holiday").mkdir()
    shutil.copy(film, "holiday/trip.mp4")
    follow("docs/summarize.md")
    assert "Nothing matches" in gatcaru.Summary.load("summaries/trip/summary.json").notices[0]
    assert gatcaru.Summary.load("captions/trip/summary.json").scenes[0].caption
    assert all(
        (tmp_path / "summaries" / name).exists()
        for name in (
            "index.html",
            "trip/timeline.otio",
            "trip-2/summary.mp4",
            "holiday/summary.mp4",
        )
    )

    names = {"gatcaru": gatcaru}
    exec("".join(blocks("docs/python.md", "python")), names)
    assert (names["folder"] / "captions.srt").exists() and names["film"].sources
    assert names["described"].scenes[0].caption in ("A bright scene.", "A dark scene.")


def test_train_on_my_own_folder(tmp_path, capsys):
    (tmp_path / "labels.csv").write_text(blocks("docs/train.md", "csv")[0])
    (tmp_path / "matches").mkdir()
    for number, (start, end) in enumerate([(3, 5), (5, 8), (1, 3), (9, 11), (3, 5), (6, 8)], 1):
        frames = [
            made.picture(number % 2 if start <= t <= end else 2, number + t) for t in range(12)
        ]
        made.write_video(tmp_path / f"matches/match{number}.mp4", frames, fps=1)
    follow("docs/train.md")
    best = max(
        gatcaru.Summary.load("summaries/match1/summary.json").kept, key=lambda scene: scene.score
    )
    assert best.start_s < 4 < best.end_s and best.caption == "A player scores."
    assert "event_recall" in capsys.readouterr().out


def test_reproduce_the_benchmark_on_its_shortest_videos(data, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GATCARU_DATA", str(data))
    rated = {name: rest for name, *rest in tvsum.read_ratings(data / "tvsum")}
    shortest = sorted(rated, key=lambda name: rated[name][1])[:4]

    def keep_four():
        lines = (manifest := tmp_path / "stores/tvsum.jsonl").read_text().splitlines(True)
        manifest.write_text("".join(line for line in lines if json.loads(line)["id"] in shortest))

    follow("docs/benchmark.md", keep_four)
    assert "4 of 50 videos" in capsys.readouterr().out
    # The reported tau is SciPy's, from the kept predictions and the authors' own ratings.
    report = json.loads((tmp_path / "runs/default/report.json").read_text())
    taus = []
    for path in tmp_path.glob("runs/default/*/predictions.json"):
        for name, predicted in json.loads(path.read_text()).items():
            ratings, duration_s = rated[name]
            picks = np.arange(0, ratings.shape[1], 15)
            steps = ((picks + 0.5) / ratings.shape[1] * duration_s / predicted["step_s"]).astype(
                int
            )
            scores = np.take(predicted["scores"], steps, mode="clip")
            taus += [kendalltau(scores, row[picks])[0] for row in ratings]
    assert len(taus) == 4 * 3 * 20 and report["kendall_tau"] == pytest.approx(
        np.mean(taus), abs=0.01
    )


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
