from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.usual_pipeline import cubic_kts
from gatcaru.evaluation.knapsack import knapsack
from gatcaru.scenes.kts import kts


@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(1, 9)), min_size=1, max_size=8),
    st.integers(0, 30),
)
def test_the_knapsack_is_exact(items, capacity):
    values, weights = map(np.array, zip(*items, strict=True))
    chosen = knapsack(values, weights, capacity)
    best = max(values @ c for c in product((0, 1), repeat=len(items)) if weights @ c <= capacity)
    assert weights @ chosen <= capacity and values @ chosen == pytest.approx(best)


def shots(seed, steps, noise):
    rng = np.random.default_rng(seed)
    means = rng.normal(size=(steps, 8))[np.cumsum(rng.random(steps) < 0.12) % steps]
    features = means + noise * rng.normal(size=(steps, 8))
    return features / np.linalg.norm(features, axis=1, keepdims=True)


@given(st.integers(0, 10**6), st.integers(2, 9))
def test_kts_agrees_with_brute_force(seed, steps):
    features = shots(seed, steps, 0.3)

    def cost(points):
        parts = [features[a:b] for a, b in pairwise([0, *points, steps])]
        m = len(points)
        return sum(((x - x.mean(0)) ** 2).sum() for x in parts) + (
            m and m / 2 * (np.log(steps / m) + 1)
        )

    best = min(cost(points) for m in range(steps) for points in combinations(range(1, steps), m))
    assert cost(kts(features)) == pytest.approx(best)


@given(st.integers(0, 10**6), st.sampled_from([0.2, 0.6, 1.5]))
def test_kts_agrees_with_the_cubic_search(seed, noise):
    features = shots(seed, 120, noise)
    assert kts(features) == cubic_kts(features)


def test_kts_differs_only_by_splitting_segments_that_are_too_long():
    features = np.repeat(np.eye(3), [20, 70, 20], axis=0)
    assert kts(features) == [20, 90]
    first, extra, last = kts(features, max_steps=40)
    assert (first, last) == (20, 90) and 50 <= extra <= 60
