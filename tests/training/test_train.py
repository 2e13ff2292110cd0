import os
import socket
import subprocess

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gatcaru
from gatcaru import GatcaruError
from gatcaru.checkpoint import Checkpoint
from gatcaru.data.store import Store
from gatcaru.model.trained import Model
from gatcaru.nn import HEADS, Head, LinearHead
from tests import made

SHORT = ["train.epochs=3", "model.width=16"]


def weights(run):
    return Checkpoint.load(run).weights


@pytest.fixture(scope="module")
def run(store, tmp_path_factory):
    return gatcaru.train(store, tmp_path_factory.mktemp("run"), overrides=SHORT)


@pytest.mark.parametrize(
    "settings",
    [
        "model.skip=false train.lr=0.01",
        "model.skip=false train.lr=0.01 train.term=ranking train.batch_size=3 model.graph=window",
        "head=linear",
        "head=caan caan.supervised=true caan.hidden=16 caan.width=2 caan.generator_lr=0.003",
        "model.window_s=30",
    ],
)
def test_every_head_and_objective_learns(settings, store, tmp_path):
    run = gatcaru.train(store, tmp_path, overrides=SHORT + settings.split())
    report = gatcaru.evaluate(store, model=run)
    assert report["kendall_tau"] > 0.35 and report.coverage == "3 of 3 videos"
    assert abs(report.baselines["random"]["kendall_tau"]) < 0.15


def test_training_is_repeatable_and_logged(run, store, tmp_path):
    np.testing.assert_equal(
        weights(gatcaru.train(store, tmp_path / "a", overrides=SHORT)), weights(run)
    )
    other = weights(gatcaru.train(store, tmp_path / "b", overrides=[*SHORT, "seed=1"]))
    assert not np.array_equal(other["head/score.1.weight"], weights(run)["head/score.1.weight"])
    logged = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("scores/validation")
    curve = [epoch["validation"] for epoch in Checkpoint.load(run).history["scores"]]
    assert [event.value for event in logged] == pytest.approx(curve)


def test_training_stops_when_validation_does_not_improve(store, tmp_path):
    run = gatcaru.train(
        store, tmp_path, overrides=["train.patience=2", "train.epochs=200", "train.lr=0.01"]
    )
    curve = [epoch["validation"] for epoch in Checkpoint.load(run).history["scores"]]
    assert len(curve) < 200 and np.argmax(curve) == len(curve) - 3


def test_test_videos_have_no_effect_on_training(run, store, tmp_path):
    splits = Store(store).splits()
    rows = [
        row | {"split": splits[row["id"]]} for row in made.rows() if splits[row["id"]] != "test"
    ]
    smaller = gatcaru.prepare(
        gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "store"
    )
    np.testing.assert_equal(
        weights(gatcaru.train(smaller, tmp_path / "run", overrides=SHORT)), weights(run)
    )


def test_a_final_model_may_learn_from_the_test_videos_too(store, tmp_path):
    run = gatcaru.train(store, tmp_path, overrides=["head=linear", "train.hold_out_test=false"])
    assert len(Checkpoint.load(run).trained_on) == 20


def test_a_model_is_not_tested_on_its_own_videos_under_any_name(run, store, tmp_path):
    assert gatcaru.evaluate(store, model=run, split="all").coverage == "3 of 20 videos"
    splits = Store(store).splits()
    rows = [
        r | {"id": "new " + r["id"], "split": "test"}
        for r in made.rows()
        if splits[r["id"]] != "test"
    ]
    renamed = gatcaru.prepare(
        gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "store"
    )
    with pytest.raises(GatcaruError, match="trained this model"):
        gatcaru.evaluate(renamed, model=run)


def test_a_finished_run_is_never_overwritten(run, store):
    with pytest.raises(GatcaruError, match="other settings"):
        gatcaru.train(store, run, overrides=["seed=5"])
    assert gatcaru.train(store, run, overrides=SHORT) == run


def test_fine_tuning_keeps_what_was_learned(run, store, tmp_path):
    one = gatcaru.prepare(made.manifest(tmp_path, 1, seed=9), tmp_path / "store")
    tuned = gatcaru.train(one, tmp_path / "run", overrides=[f"train.init={run}", "train.epochs=1"])
    assert (
        gatcaru.evaluate(store, model=tuned)["kendall_tau"]
        > gatcaru.evaluate(store, model=run)["kendall_tau"] - 0.05
    )
    assert set(Checkpoint.load(tuned).trained_on) > set(Checkpoint.load(run).trained_on)


def test_a_head_of_your_own(store, tmp_path):
    class Mine(Head):
        def __init__(self, shapes, config):
            super().__init__(shapes, config)
            self.layer = torch.nn.Linear(shapes["look"][0], 1)

        def forward(self, batch):
            return self.layer(batch.streams["look"]).squeeze(-1)

    run = gatcaru.train(store, tmp_path, head=Mine, overrides=[*SHORT, "train.lr=0.02"])
    assert gatcaru.evaluate(store, model=run, head=Mine)["kendall_tau"] > 0.5
    with pytest.raises(GatcaruError, match="pass that class"):
        gatcaru.evaluate(store, model=run)


def test_nan_in_the_loss_stops_training_with_a_remedy(store, tmp_path):
    with pytest.raises(GatcaruError, match=r"NaN.*learning rate"):
        gatcaru.train(store, tmp_path, overrides=["train.lr=1e30"])
    assert not (tmp_path / "model.safetensors").exists()


def test_features_that_do_not_match_the_model_are_refused(run, store, film):
    with pytest.raises(GatcaruError, match="needs a stream 'picture'"):
        gatcaru.evaluate(store)
    with pytest.raises(GatcaruError, match="imported features"):
        gatcaru.summarize(film, model=run)


def test_the_log_names_its_metric(store, tmp_path, caplog):
    with caplog.at_level("INFO", "gatcaru"):
        run = gatcaru.train(store, tmp_path, overrides=[*SHORT, "train.epochs=1"])
    epoch = Checkpoint.load(run).history["scores"][0]
    assert (
        f"Scores, epoch 1: training loss {epoch['loss']:.4f}, "
        f"validation correlation {epoch['validation']:.4f} (best so far)"
    ) in caplog.messages


def test_a_run_is_stale_when_features_change_but_not_when_they_are_touched(tmp_path):
    def train():
        store = gatcaru.prepare(manifest, tmp_path / "store").store
        return gatcaru.train(store, tmp_path / "run", overrides=["head=linear"])

    rows = [row | {"split": "train"} for row in made.rows(3, sound=False)]
    manifest = gatcaru.write_manifest(tmp_path / "m.jsonl", rows)
    run = train()
    for path in tmp_path.rglob("*.npy"):
        os.utime(path, (1e9, 1e9))
    assert train() == run
    rows[0]["features"]["look"]["path"][5, 5] += 1
    gatcaru.write_manifest(manifest, rows)
    with pytest.raises(GatcaruError, match="other settings or data"):
        train()


def test_videos_without_labels_teach_the_network_to_keep_what_is_rare(tmp_path):
    """Through the whole of `train`: REINFORCE's rewards favour steps unlike the others."""

    def video(number):
        rng = np.random.default_rng(number)
        rare = rng.permutation(30) < 4
        look = rng.normal(size=32) + rng.normal(size=(30, 32)) * np.where(rare, 3, 0.1)[:, None]
        features = {"look": {"path": look.astype("f4"), "step_s": 2}}
        row = {"id": str(number), "features": features, "split": "train"}
        marks = {"split": "test", "ratings": {"path": rare * 1.0, "step_s": 2}}
        return row | marks if number < 4 else row

    manifest = gatcaru.write_manifest(tmp_path / "m.jsonl", map(video, range(24)))
    store = gatcaru.prepare(manifest, tmp_path / "store").store
    run = gatcaru.train(
        store, tmp_path / "run", overrides=[*SHORT, "train.lr=0.01", "train.epochs=6"]
    )
    # A perfect order of 4 steps among 30 has a tau-b of 0.49.
    assert gatcaru.evaluate(store, model=run)["kendall_tau"] > 0.4


def test_captions_are_learned_in_any_language_and_leave_the_scores_alone(run, store, tmp_path):
    texts = ["一只狗在跑。", "Die katze schläft.", "A bird sings loudly."]
    rng, kinds = np.random.default_rng(0), np.random.default_rng(1).normal(size=(3, 32))
    rows = [
        {
            "id": str(n),
            "features": {
                "look": {
                    "path": kinds[[n % 3] * 3 + [(n + 1) % 3] * 2] + 0.2 * rng.normal(size=(5, 32)),
                    "step_s": 2,
                }
            },
            "captions": [
                {"text": texts[n % 3], "end_s": 6},
                {"text": texts[(n + 1) % 3], "start_s": 6},
            ],
        }
        for n in range(20)
    ]
    described = gatcaru.prepare(
        gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "store"
    )
    words = ["words.epochs=4", "words.width=32", "words.lr=0.01", "words.dropout=0.1"]
    both = gatcaru.train([store, described], tmp_path / "run", overrides=SHORT + words)
    np.testing.assert_equal({name: weights(both)[name] for name in weights(run)}, weights(run))
    report = gatcaru.evaluate(described, model=both)
    for id, written in report.details["written"].items():
        assert written == [texts[int(id) % 3], texts[(int(id) + 1) % 3]]
    assert report["word_f_score"] == 100


def test_ddp_with_uneven_videos_mixed_labels_and_missing_sound(tmp_path):
    rows = [
        {k: v for k, v in row.items() if k != "ratings" or n % 4}
        for n, row in enumerate(made.rows(21))
    ]
    rows[1]["captions"] = rows[2]["captions"] = rows[3]["captions"] = rows[4]["captions"] = [
        "a dog runs"
    ]
    store = gatcaru.prepare(
        gatcaru.write_manifest(tmp_path / "m.jsonl", rows), tmp_path / "store"
    ).store
    settings = [
        *SHORT,
        "model.skip=false",
        "train.lr=0.02",
        "words.epochs=1",
        "words.width=8",
        "device=cpu",
    ]
    # What torchrun does, but with a rendezvous that listens on loopback alone.
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    rendezvous = torch.distributed.TCPStore(
        "127.0.0.1",
        port,
        is_master=True,
        wait_for_workers=False,
        master_listen_fd=listener.detach(),
    )
    shared = {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(rendezvous.port),
        "WORLD_SIZE": "2",
        "OMP_NUM_THREADS": "1",
    }
    shared |= {
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1],
    }
    command = made.command("train", store, "-o", tmp_path / "run", *settings)
    processes = [
        subprocess.Popen(command, env=os.environ | shared | {"RANK": r, "LOCAL_RANK": r})
        for r in "01"
    ]
    try:
        assert [process.wait(300) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    assert gatcaru.evaluate(store, model=tmp_path / "run", captioner="none")["kendall_tau"] > 0.35
    assert Checkpoint.load(tmp_path / "run").vocabulary == ["a", "dog", "runs"]


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_agrees_with_the_cpu(run, store, film):
    streams = Store(store).streams("v0-1")
    cpu, cuda = (
        Model(Checkpoint.load(run), torch.device(name)).score(streams) for name in ("cpu", "cuda")
    )
    np.testing.assert_allclose(cuda, cpu, atol=0.03)
    cpu, cuda = (
        gatcaru.caption(film, captioner="none", device=name).scores.values
        for name in ("cpu", "cuda")
    )
    np.testing.assert_allclose(cuda, cpu, atol=0.1)


def test_a_new_head_takes_one_entry_in_the_table(store, tmp_path, monkeypatch):
    with pytest.raises(GatcaruError, match="Use gatcaru, caan, linear"):
        gatcaru.train(store, tmp_path, overrides=["head=mine"])
    monkeypatch.setitem(HEADS, "mine", LinearHead)
    run = gatcaru.train(store, tmp_path, overrides=["head=Mine"])
    assert gatcaru.evaluate(store, model=run)["kendall_tau"] > 0.3
