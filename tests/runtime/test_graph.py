import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.runtime.graph import round_weights, writing_graph
from gatcaru.runtime.sessions import open_session


@given(st.integers(0, 99), st.floats(-3, 3))
def test_two_neighbouring_products_fit_sixteen_bits(seed, mean):
    weight = np.random.default_rng(seed).normal(mean, size=(5, 64)).astype(np.float32)
    levels, steps = round_weights(weight)
    assert (np.abs(levels * steps[:, None] - weight) <= 0.501 * steps[:, None]).all()
    pairs = levels.astype(int).reshape(-1, 2)
    for sign in (1, -1):  # The worst input is 255 where a weight has this sign, and 0 elsewhere.
        assert (255 * (sign * pairs).clip(0).sum(1)).max() < 2**15


def test_a_linear_layer_is_exact_beside_a_huge_channel_and_a_huge_token(tmp_path):
    rng = np.random.default_rng(0)
    arrays = {"a.weight": rng.normal(size=(40, 128)), "a.bias": rng.normal(size=40)}
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    arrays["a.weight"][:, 7] /= 300
    x = rng.normal(size=(6, 128)).astype(np.float32)
    x[:, 7] *= 300
    x[1], x[2] = 1000 * x[1], 0
    with writing_graph(path := tmp_path / "a.onnx", arrays.get) as graph:
        graph.output("y", graph.linear(graph.input("x", ["n", 128]), "a", bias=True, balance=True))
    session = open_session(path, 1)
    [found], expected = session.run(None, {"x": x}), x @ arrays["a.weight"].T + arrays["a.bias"]
    assert (
        np.linalg.norm(found - expected, axis=1) < 0.03 * np.linalg.norm(expected, axis=1)
    ).all()
    np.testing.assert_allclose(session.run(None, {"x": x[:1]})[0], found[:1], rtol=1e-5)
