import pytest
import torch

from gatcaru.nn import VGGreNet


@pytest.mark.parametrize("size", [(1, 1), (96, 64), (33, 200)])
def test_any_size_gives_one_vector(size):
    net = VGGreNet(1, width=2).eval()
    assert net(torch.randn(2, 1, *size)).shape == (2, 16)
    assert max(net.maps(torch.randn(2, 1, *size)).shape[2:]) <= 8


def test_one_block_is_reused():
    net, sides = VGGreNet(3, width=2), []
    net.block[0].register_forward_hook(lambda _, inputs, __: sides.append(inputs[0].shape[-1]))
    net(torch.randn(2, 3, 72, 72))
    assert sides == [9, 5, 3, 2]


def test_evaluation_agrees_with_training():
    torch.manual_seed(0)
    net, x = VGGreNet(1, width=2), torch.randn(256, 1, 32, 32)
    with torch.no_grad():
        trained = [net(x) for _ in range(70)][-1]
        assert (net.eval()(x) - trained).abs().mean() < 0.06 * trained.mean()


def test_gradients():
    torch.manual_seed(0)
    x = torch.randn(2, 1, 9, 9, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(VGGreNet(1, width=1).double().eval(), x)
