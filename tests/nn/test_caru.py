import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.autograd import gradcheck

from gatcaru.nn import CARU, BiCARU


@pytest.mark.parametrize("fused", [False, True])
def test_follows_equation_6(fused):
    torch.manual_seed(0)
    cell, inputs = CARU(3, 4, fused=fused), torch.randn(1, 5, 3)
    (w_vn, w_vz), (b_vn, b_vz) = cell.input.weight.chunk(2), cell.input.bias.chunk(2)
    (w_hn, w_hz), (b_hn, b_hz) = cell.hidden.weight.chunk(2), cell.hidden.bias.chunk(2)
    states = [torch.tanh(w_vn @ inputs[0, 0] + b_vn)]
    for v in inputs[0, 1:]:
        x = w_vn @ v + b_vn
        n = torch.tanh(w_hn @ states[-1] + b_hn + x)
        rate = x.sigmoid() * torch.sigmoid(w_hz @ states[-1] + b_hz + w_vz @ v + b_vz)
        states.append((1 - rate) * states[-1] + rate * n)
    torch.testing.assert_close(cell(inputs)[0], torch.stack(states))


def plain_and_fused(cell, inputs, state):
    results = []
    for cell.fused in (False, True):
        output = cell(inputs, state)
        wanted = [inputs, *cell.parameters(), *([state] if state is not None else [])]
        gradients = torch.autograd.grad(output.sin().sum(), wanted, materialize_grads=True)
        results.append((output, *gradients))
    return results


@given(
    st.integers(1, 4),
    st.integers(1, 9),
    st.integers(1, 19),
    st.booleans(),
    st.sampled_from([1, 30]),
)
def test_the_fused_scan_agrees_with_plain_torch(batch, steps, size, started, gain):
    torch.manual_seed(steps)
    cell, inputs = CARU(3, size), (gain * torch.randn(batch, steps, 3)).requires_grad_()
    state = torch.randn(batch, size, requires_grad=True) if started else None
    torch.testing.assert_close(*plain_and_fused(cell, inputs, state), atol=1e-3, rtol=1e-3)


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("started", [False, True])
@pytest.mark.parametrize(
    ("batch", "steps", "size"), [(1, 1, 5), (3, 40, 19), (2, 300, 64), (5, 70, 128), (2, 40, 200)]
)
def test_the_scan_on_a_gpu_agrees_with_plain_torch(batch, steps, size, started):
    torch.manual_seed(0)
    cell, inputs = CARU(3, size).cuda(), torch.randn(batch, steps, 3).cuda().requires_grad_()
    state = torch.randn(batch, size).cuda().requires_grad_() if started else None
    torch.testing.assert_close(*plain_and_fused(cell, inputs, state), atol=1e-3, rtol=1e-3)
    with torch.autocast("cuda", torch.bfloat16):
        halved = cell(inputs, state)
    torch.testing.assert_close(halved.float(), cell(inputs, state), atol=0.05, rtol=0.05)


def test_threads_change_no_result(monkeypatch):
    torch.manual_seed(0)
    layer, inputs = BiCARU(3, 6), torch.randn(7, 9, 3, requires_grad=True)
    monkeypatch.setattr("gatcaru.nn.caru_cpu._WORK_A_THREAD", 1)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        output = layer(inputs)
        gradients = torch.autograd.grad(output.sin().sum(), [inputs, *layer.parameters()])
        results.append((output, *gradients))
    torch.testing.assert_close(*results)


def test_the_hand_derived_gradient():
    torch.manual_seed(0)
    inputs = torch.randn(2, 5, 3, dtype=torch.float64, requires_grad=True)
    assert gradcheck(BiCARU(3, 4).double(), inputs)


def test_nan_is_not_hidden():
    assert CARU(1, 2, fused=True)(torch.tensor([[[0.0], [torch.nan]]]))[0, 1].isnan().all()


def test_the_backward_direction_starts_at_each_sequences_own_end():
    layer, inputs = BiCARU(3, 4), torch.randn(2, 8, 3)
    padded = layer(inputs, torch.tensor([8, 3]))
    torch.testing.assert_close(padded[1, :3], layer(inputs[1:, :3])[0])
    assert not padded[1, 3:].any()
