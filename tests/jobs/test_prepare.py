import subprocess
import sys

import numpy as np
import pytest

import gatcaru
from gatcaru import GatcaruError
from gatcaru.data.store import Store
from gatcaru.media.sound import SAMPLE_RATE, read_sound
from tests import made

PIXELS = ["features.backbone=pixels", "features.size=32", "features.sound=logmel"]


def videos(folder, count, seconds=4):
    folder.mkdir(exist_ok=True)
    for n in range(count):
        made.write_video(
            folder / f"{n}.mp4", [made.picture(n, t) for t in range(seconds * 2)], fps=2
        )
    return folder


def contents(store):
    return {file.path.name: (file.header(), file.read()) for file in Store(store).files()}


def test_it_does_only_what_has_changed_and_carries_on_past_a_broken_file(tmp_path):
    folder, store, sheet = videos(tmp_path / "in", 3), tmp_path / "store", tmp_path / "labels.csv"
    (folder / "broken.mp4").write_text("no video")
    sheet.write_text("video,start,end\n0,1,2\n")
    first = made.run("prepare", folder, "-o", store, "--labels", sheet, *PIXELS)
    assert first.returncode == 1 and "broken.mp4: is not a video" in first.stderr
    assert (
        "3 extracted" in first.stdout and Store(store).labels("1.mp4").target(np.arange(3)) is None
    )

    made.write_video(folder / "2.mp4", [made.picture(5)] * 4, fps=2)
    sheet.write_text("video,start,end\n0,2,3\n")
    second = gatcaru.prepare(folder, store, labels=sheet)
    assert [outcome.status for outcome in second.outcomes] == [
        "relabelled",
        "unchanged",
        "extracted",
        "failed",
    ]

    sheet.write_text("video,start,end\n0,2,30\n")
    assert (
        "row 2: 0:30 is past the end"
        in gatcaru.prepare(folder, store, labels=sheet).failures["0.mp4"]
    )
    assert gatcaru.prepare(folder, store).count("unchanged") == 3
    assert Store(store).labels("0.mp4").highlights[0].end_s == 3
    with pytest.raises(GatcaruError, match="size=32, not 64"):
        gatcaru.prepare(folder, store, overrides=["features.size=64"])


def test_vggrenet_trains_on_pixels_and_sound_and_then_summarises(film, tmp_path):
    folder = videos(tmp_path / "in", 2)
    (folder / "film.mp4").symlink_to(film)
    store = gatcaru.prepare(folder, tmp_path / "store", overrides=PIXELS)
    run = gatcaru.train(
        store, tmp_path / "run", overrides=["train.epochs=2", "model.vggrenet_width=2"]
    )
    summary = gatcaru.summarize(film, model=run, captioner="none")
    assert np.ptp(summary.scores.values) == 1 and summary.kept[0].heat


def test_local_workers_make_the_same_store(tmp_path):
    folder = videos(tmp_path / "in", 4)
    alone = gatcaru.prepare(folder, tmp_path / "a", overrides=PIXELS)
    shared = gatcaru.prepare(folder, tmp_path / "b", overrides=PIXELS, workers=2)
    np.testing.assert_equal(contents(shared), contents(alone))


def test_a_cluster_that_loses_a_worker_makes_the_same_store(tmp_path):
    from distributed import LocalCluster

    folder = videos(tmp_path / "in", 16, seconds=20)
    alone = gatcaru.prepare(folder, tmp_path / "a", overrides=PIXELS)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **local) as cluster:
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--no-nanny",
            "--no-dashboard",
        ]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--nthreads", "1"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)

            def kill_one(stage, done, total):
                if done == 3:
                    workers[0].kill()

            shared = gatcaru.prepare(
                folder,
                tmp_path / "b",
                overrides=PIXELS,
                scheduler=cluster.scheduler_address,
                progress=kill_one,
            )
            assert workers[0].wait(10) == -9
        finally:
            for worker in workers:
                worker.kill()
    np.testing.assert_equal(contents(shared), contents(alone))


def test_a_highlight_that_only_a_sound_marks_is_found_by_listening(data, tmp_path):
    """Dogs bark in the highlights, other real sounds play elsewhere, and the picture says nothing."""
    rng, sounds = np.random.default_rng(0), sorted((data / "esc10/audio").iterdir())
    dogs, others = (
        list(rng.permutation([s for s in sounds if s.name.startswith("00") == dog]))
        for dog in (True, False)
    )
    rows = []
    for n in range(20):
        marked = rng.choice(8, 2, replace=False)
        slots = [
            np.resize(read_sound((dogs if slot in marked else others).pop()), 4 * SAMPLE_RATE)
            for slot in range(8)
        ]
        frames = [made.picture(100 * n + second // 8) for second in range(32)]
        video = made.write_video(tmp_path / f"{n}.mp4", frames, fps=1, sound=np.repeat(slots, 3))
        spans = [[4 * int(slot), 4 * int(slot) + 4] for slot in marked]
        rows.append(
            {
                "id": str(n),
                "video": video,
                "highlights": spans,
                "split": "train" if n < 13 else "test",
            }
        )
    manifest = gatcaru.write_manifest(tmp_path / "m.jsonl", rows)
    store = gatcaru.prepare(manifest, tmp_path / "store", overrides=["features.speech=none"])
    heard, deaf = (
        gatcaru.evaluate(store, model=gatcaru.train(store, tmp_path / name, overrides=overrides))
        for name, overrides in (("heard", []), ("deaf", ["model.streams=[picture,texture,motion]"]))
    )
    print(heard.metrics, deaf.metrics, heard.baselines["random"])
    assert heard["average_precision"] > 0.7 and deaf["average_precision"] < 0.5
    silent = made.write_video(tmp_path / "silent.mp4", frames, fps=1)
    assert gatcaru.summarize(silent, model=tmp_path / "heard", captioner="none").kept
