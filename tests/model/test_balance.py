"""A model that learned the picture and the words from different videos weighs the two."""

import numpy as np
import pytest
import torch

import gatcaru
from gatcaru.checkpoint import Checkpoint
from gatcaru.model.balance import blend, speech_weights
from gatcaru.model.trained import Model
from gatcaru.streams import Streams, even_edges

STEPS = 300
EDGES_S = even_edges(2 * STEPS, 2)


def looks(shots, jitter=0.05):
    """Unit vectors for steps that show the given shots, which are about 0.4 apart."""
    rng = np.random.default_rng(0)
    vectors = 1.2 + rng.normal(size=(max(shots) + 1, 64))[shots]
    vectors += jitter * rng.normal(size=vectors.shape)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


PICTURES = {
    "still": (looks(np.zeros(STEPS, int), 0), 1),
    "a new slide every 8 s": (looks(np.arange(STEPS) // 4), 1),
    "three cameras": (looks(np.arange(STEPS) // 5 % 3, 0.15), 1),
    "a speaker who moves": (looks(np.zeros(STEPS, int), 0.45), 1),
    "a film": (looks(np.arange(STEPS) // 2, 0.3), 0),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_words_decide_where_the_picture_has_little_to_show(kind):
    embeddings, expected = PICTURES[kind]
    assert speech_weights(EDGES_S, embeddings, np.full(STEPS, 0.7)) == pytest.approx(expected)
    assert speech_weights(EDGES_S, embeddings, np.full(STEPS, 0.05)) == pytest.approx(0)


def test_a_talk_and_a_film_in_one_timeline_each_keep_their_own_scores():
    embeddings = np.vstack([PICTURES["still"][0], PICTURES["a film"][0]])
    weights = speech_weights(even_edges(4 * STEPS, 2), embeddings, np.ones(2 * STEPS))
    assert weights[:250] == pytest.approx(1) and weights[350:] == pytest.approx(0)
    assert np.abs(np.diff(weights)).max() <= 0.101
    picture, speech = np.random.default_rng(0).normal(size=(2, 2 * STEPS))
    scores = blend(100 * picture + 7, speech, weights)
    np.testing.assert_allclose(scores[:250], speech[:250], atol=0.3)
    np.testing.assert_allclose(scores[350:], picture[350:], atol=0.3)


@pytest.mark.parametrize("duration_s", [0.1, 2, 3, 5])
def test_a_few_steps_have_weights_too(duration_s):
    edges_s = even_edges(duration_s, 2)
    steps = len(edges_s) - 1
    weights = speech_weights(edges_s, np.ones((steps, 1)), np.ones(steps))
    assert len(weights) == steps and np.isfinite(blend(weights, weights, weights)).all()


def video(rng, names):
    """Each named stream's first channel is its own opinion of the steps."""
    return {name: rng.normal(size=(60, 32)).astype("f4") for name in names}


def trained(folder, kinds):
    rng, rows = np.random.default_rng(0), []
    for number, names in enumerate(kinds * 6):
        arrays = video(rng, names)
        features = {name: {"path": x, "step_s": 2} for name, x in arrays.items()}
        ratings = {"path": arrays[names[-1]][:, 0], "step_s": 2}
        rows.append({"id": str(number), "features": features, "ratings": ratings})
    store = gatcaru.prepare(gatcaru.write_manifest(folder / "m.jsonl", rows), folder / "store")
    run = gatcaru.train(store, folder / "run", overrides=["head=linear", "model.smooth_s=0"])
    return Model(Checkpoint.load(run), torch.device("cpu"))


def agreement(model, arrays, name):
    return np.corrcoef(model.score(Streams(even_edges(120, 2), arrays)), arrays[name][:, 0])[0, 1]


def test_transcripts_alone_switch_the_balance_on(tmp_path):
    model = trained(tmp_path, [["picture"], ["speech"]])
    busy = video(np.random.default_rng(1), ["picture", "speech"])
    steady = busy | {"picture": busy["picture"] * 0.1 + 1}
    assert agreement(model, busy, "picture") > 0.8 and agreement(model, steady, "speech") > 0.8
    for name in busy:
        assert agreement(model, {name: busy[name]}, name) > 0.8


def test_videos_with_both_teach_their_own_balance(tmp_path):
    model = trained(tmp_path, [["picture", "speech"]])
    assert agreement(model, video(np.random.default_rng(1), ["picture", "speech"]), "speech") > 0.8
