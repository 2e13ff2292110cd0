"""Real processes that are killed, interrupted, or short of room."""

import os
import resource
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

import gatcaru
from gatcaru import GatcaruError
from gatcaru.checkpoint import Checkpoint
from gatcaru.data.store import Store
from gatcaru.files import exclusive
from gatcaru.tensorfile import TensorFile
from tests import made
from tests.jobs.test_prepare import contents
from tests.jobs.test_summarize import QUICK, check

# The command line, which signals itself just before its nth file is renamed into place.
DYING = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.
number, left = int(sys.argv.pop(1)), [int(sys.argv.pop(1))]
def hook(event, arguments):
    if event == "os.rename" and "__pycache__" not in str(arguments[1]):
        left[0] -= 1
        if left[0] == 0:
            os.kill(os.getpid(), number)
sys.addaudithook(hook)
from gatcaru.cli import main
main()
"""


def die(moment, *arguments, by=signal.SIGKILL):
    command = [sys.executable, "-c", DYING, *map(str, (int(by), moment, *arguments))]
    return subprocess.run(command, capture_output=True, text=True)


def test_prepare_killed_again_and_again(store, tmp_path):
    arguments = "prepare", made.manifest(tmp_path), "-o", tmp_path / "store"
    for moment in (1, 2, 5, 9, 3):
        assert die(moment, *arguments).returncode == -signal.SIGKILL
    stopped = die(3, *arguments, by=signal.SIGINT)
    assert (
        stopped.returncode == 130
        and "same command" in stopped.stderr
        and "Traceback" not in stopped.stderr
    )
    assert die(4, *arguments).returncode == -signal.SIGKILL  # All but the splits is now written.
    assert "20 unchanged" in made.run(*arguments).stdout
    assert Store(tmp_path / "store").splits() == Store(store).splits()
    np.testing.assert_equal(
        *(
            [file.read() for file in sorted(Store(s).files(), key=str)]
            for s in (store, tmp_path / "store")
        )
    )


def test_train_killed_again_and_again(tmp_path):
    rows = [row | {"captions": [f"clip {n % 2}"]} for n, row in enumerate(made.rows(8))]
    store = gatcaru.prepare(
        gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "store"
    ).store
    settings = ["train.epochs=4", "words.epochs=2", "words.width=8"]
    expected = Checkpoint.load(gatcaru.train(store, tmp_path / "whole", overrides=settings))
    arguments = "train", store, "-o", tmp_path / "run", *settings
    for moment in (3, 4, 3):  # In the scores, in the words, and as the checkpoint is saved.
        assert die(moment, *arguments).returncode == -signal.SIGKILL
        assert not (tmp_path / "run/model.safetensors").exists()
    assert "Resuming the words after epoch 2" in made.run(*arguments).stderr
    np.testing.assert_equal(Checkpoint.load(tmp_path / "run").weights, expected.weights)


def test_summarize_killed_at_every_write(film, quick, tmp_path):
    expected = quick.summarize(film)
    arguments = "summarize", film, "-o", tmp_path, *QUICK
    quick.summarize(film, length="2s").save(tmp_path)
    moment = 1
    while die(moment, *arguments).returncode:
        assert gatcaru.Summary.load(tmp_path / "film/summary.json").kept
        assert made.frames_of(tmp_path / "film/summary.mp4")
        moment += 1
    assert moment > 8 and gatcaru.Summary.load(tmp_path / "film/summary.json") == expected
    check(tmp_path / "film")


def test_a_full_disk_loses_nothing(film, quick, store, tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    folder = quick.summarize(film).save(tmp_path)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for arguments in (
        ("summarize", film, "-o", tmp_path, "--length", "50%", *QUICK),
        ("prepare", store.parent / "manifest.jsonl", "-o", tmp_path / "store"),
        ("train", store, "-o", tmp_path / "run"),
    ):
        result = made.run(*arguments, preexec_fn=no_room)
        assert (
            result.returncode == 1
            and "Free some space" in result.stderr
            and "Traceback" not in result.stderr
        )
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert not list(tmp_path.rglob("*partial"))


def test_a_folder_that_cannot_be_written(film, quick, tmp_path):
    quick.summarize(film)
    tmp_path.chmod(0o555)
    # Root writes anywhere, unless it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = as_user + made.command("summarize", film, "-o", tmp_path / "out", *QUICK)
    result = subprocess.run(command, capture_output=True, text=True)
    assert (
        result.returncode == 1
        and "Permission denied" in result.stderr
        and "may write to" in result.stderr
    )


def test_two_runs_on_one_store_or_one_run_folder(store, tmp_path):
    command = made.command("prepare", store.parent / "manifest.jsonl", "-o", tmp_path / "store")
    assert [process.wait() for process in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    np.testing.assert_equal(contents(tmp_path / "store"), contents(store))
    with exclusive(tmp_path / "run"):
        assert "another run is writing" in made.run("train", store, "-o", tmp_path / "run").stderr


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:-9] + bytes(9), lambda b: b""]
)
def test_damage_is_noticed_and_mended(damage, store, tmp_path):
    copy = Store(shutil.copytree(store, tmp_path / "store"))
    run = gatcaru.train(copy.path, tmp_path / "run", overrides=["head=linear"])
    trained = next(id for id, split in copy.splits().items() if split == "train")
    for path in (copy.file(trained).path, run / "model.safetensors"):
        path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(GatcaruError, match=r"is damaged.*prepare` again"):
        gatcaru.train(copy.path, tmp_path / "other")
    with pytest.raises(GatcaruError, match=r"is damaged.*train again"):
        gatcaru.evaluate(store, model=run)
    assert gatcaru.prepare(store.parent / "manifest.jsonl", copy.path).count("extracted") == 1
    np.testing.assert_equal(contents(copy.path), contents(store))


def test_a_checkpoint_from_a_newer_release_or_a_pickle_is_refused(tmp_path):
    TensorFile(tmp_path / "model.safetensors", "", format=99).write({}, {})
    with pytest.raises(GatcaruError, match="Upgrade"):
        Checkpoint.load(tmp_path)
    (tmp_path / "model.pt").write_bytes(b"cos\nmkdir\n(V%s/ran\ntR." % bytes(tmp_path))
    with pytest.raises(GatcaruError, match="damaged"):
        Checkpoint.load(tmp_path / "model.pt")
    assert not (tmp_path / "ran").exists()
