import pytest
import torch
from torch.autograd import gradcheck
from torch.nn import functional as F

from gatcaru.nn import AFT, ChebyshevPool, Fusion, GraphAttention, SpatialAttention


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def double(*shape):
    return torch.randn(*shape, dtype=torch.float64, requires_grad=True)


@pytest.mark.parametrize(("values", "bound"), [([1, 2, 3, 4], 0.351639), ([0, 0, 0, 1], 0.142258)])
def test_chebyshev_matches_a_hand_computation(values, bound):
    pooled = ChebyshevPool()(torch.tensor(values, dtype=torch.float32).reshape(4, 1, 1))
    assert pooled.item() == pytest.approx(bound, abs=2e-6)


@pytest.mark.parametrize("offset", [-1e4, 0, 1e4])
@pytest.mark.parametrize("spread", [0, 1e-3, 1e3])
def test_chebyshev_stays_a_probability_with_finite_gradients(offset, spread):
    x = (offset + spread * torch.randn(16, 3, 3)).requires_grad_()
    y = ChebyshevPool()(x)
    y.sum().backward()
    assert ((y >= 0) & (y <= 1)).all() and x.grad.isfinite().all()


def test_sam_is_a_convolution_over_space_and_time():
    sam, maps = SpatialAttention(), torch.rand(1, 5, 6, 4, 4)
    pooled = torch.stack([ChebyshevPool()(maps)[:, :, 0], maps.amax(2)], dim=1)
    pooled = pooled / pooled.mean((3, 4), keepdim=True) - 1
    kernel = sam.wide.weight.unflatten(1, (3, 2)).transpose(1, 2)
    hidden = F.conv3d(pooled, kernel, sam.wide.bias, padding=(1, 3, 3)).relu()
    expected = sam.narrow(hidden[0].transpose(0, 1)).sigmoid()[:, 0]
    torch.testing.assert_close(sam(maps)[0], expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize(("graph", "reach"), [("complete", 9), ("window", 2), ("window", 30)])
def test_graph_attention_agrees_with_masked_multihead_attention(graph, reach):
    ours, nodes = GraphAttention(8, 2, graph=graph, neighbours=reach), torch.randn(1, 9, 8)
    theirs = torch.nn.MultiheadAttention(8, 2, batch_first=True)
    theirs.in_proj_weight, theirs.in_proj_bias = ours.project.weight, ours.project.bias
    torch.nn.init.eye_(theirs.out_proj.weight)
    apart = torch.tensor([[abs(i - j) > reach for i in range(9)] for j in range(9)])
    expected, _ = theirs(nodes, nodes, nodes, attn_mask=apart)
    torch.testing.assert_close(ours.exchange(nodes)[1].flatten(2), expected)


def test_knn_hears_only_the_nearest():
    layer = GraphAttention(8, 2, graph="knn", neighbours=2)
    nodes = torch.cat([torch.rand(1, 3, 8), -torch.rand(1, 3, 8)], dim=1)
    torch.testing.assert_close(layer(nodes)[:, :3], layer(nodes[:, :3]))


def test_aft_follows_its_equation():
    aft, values, messages = AFT(6), torch.randn(3, 2), torch.randn(3, 2)
    gate = torch.ones(2)
    for value, message in zip(values, messages, strict=True):
        gate = gate * 2 / (1 + (message - value).exp())
    torch.testing.assert_close(aft(values, messages), aft.output(torch.cat(list(gate * messages))))


def test_fusion_takes_an_absent_stream_for_zeros():
    fusion, picture = Fusion({"picture": 4, "sound": 3}, 8), torch.randn(1, 5, 4)
    silent = fusion({"picture": picture, "sound": torch.zeros(1, 5, 3)})
    torch.testing.assert_close(fusion({"picture": picture}), silent)
    assert not torch.allclose(fusion({"picture": picture, "sound": torch.ones(1, 5, 3)}), silent)


def test_gradients():
    assert gradcheck(ChebyshevPool(), double(5, 2, 2))
    assert gradcheck(SpatialAttention().double(), double(1, 3, 4, 2, 2))
    assert gradcheck(AFT(4).double(), (double(3, 2, 2), double(3, 2, 2)))
    fusion = Fusion({"a": 3}, 4).double()
    assert gradcheck(lambda x: fusion({"a": x}), double(1, 2, 3))
    for graph in ("complete", "window"):
        assert gradcheck(GraphAttention(4, 2, graph=graph, neighbours=1).double(), double(1, 4, 4))


@pytest.mark.parametrize("graph", ["complete", "window", "knn", None])
def test_padding_changes_nothing(graph):
    layer = GraphAttention(8, 2, graph=graph, neighbours=3) if graph else SpatialAttention()
    x = torch.randn(2, 9, 8) if graph else torch.rand(2, 9, 5, 3, 3)
    torch.testing.assert_close(layer(x, torch.tensor([9, 3]))[1, :3], layer(x[1:, :3])[0])
