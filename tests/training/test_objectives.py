import itertools

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist, pdist

from gatcaru.training.objectives import correlation, ranking, reinforce, reward


def by_hand(vectors, picks):
    """DR-DSN's Eq. 3 and 5, for unit vectors."""
    kept = vectors[np.flatnonzero(picks)]
    diversity = pdist(kept, "cosine").mean() if len(kept) > 1 else 0
    return diversity + (np.exp(-cdist(vectors, kept).min(1).mean()) if len(kept) else 0)


def unit_vectors(steps):
    vectors = np.random.default_rng(0).normal(size=(steps, 3))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_the_reward_of_every_selection():
    vectors, picks = unit_vectors(6), np.array([*itertools.product((0.0, 1.0), repeat=6)])
    rewards = reward(torch.tensor(vectors), torch.tensor(picks))
    np.testing.assert_allclose(rewards, [by_hand(vectors, row) for row in picks], atol=1e-6)


def test_reinforce_follows_the_exact_gradient_of_the_expected_reward():
    vectors = unit_vectors(10)
    vectors[:7] = vectors[0]
    picks = torch.tensor([*itertools.product((0.0, 1.0), repeat=10)])
    rewards = torch.tensor([by_hand(vectors, row) for row in picks.numpy()])
    logits = torch.linspace(0.5, -0.5, 10, requires_grad=True)
    keep = (logits - logits.mean() + np.log(0.15 / 0.85)).sigmoid()
    expected = (picks * keep + (1 - picks) * (1 - keep)).prod(1).double() @ rewards
    (exact,) = torch.autograd.grad(expected, logits)
    torch.manual_seed(0)
    loss = sum(reinforce(logits, torch.tensor(vectors).float()) for _ in range(600))
    (sampled,) = torch.autograd.grad(-loss, logits)
    assert torch.cosine_similarity(sampled, exact, dim=0) > 0.95


def test_the_supervised_terms_ignore_padding_and_match_their_definitions():
    scores, target = np.random.default_rng(0).normal(size=(2, 7))
    padded = [torch.tensor([[*values, 9.0, -9.0]]) for values in (scores, target)]
    mask = torch.arange(9)[None] < 7
    assert correlation(*padded, mask).item() == pytest.approx(1 - np.corrcoef(scores, target)[0, 1])
    pairs = [(i, j) for i in range(7) for j in range(7) if target[i] > target[j]]
    expected = np.average(
        [np.log1p(np.exp(scores[j] - scores[i])) for i, j in pairs],
        weights=[target[i] - target[j] for i, j in pairs],
    )
    assert ranking(*padded, mask).item() == pytest.approx(expected)
