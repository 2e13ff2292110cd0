"""CARU's recurrence on a CUDA GPU, as one Triton kernel each way.

Each sequence is one program, which keeps the recurrent weights in its registers. The functions
take the same arguments as those of `caru_cpu`.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor


@triton.jit
def _tanh(x: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit(do_not_specialize=["first", "steps"])
def _forward(
    weight: tl.tensor,
    bias: tl.tensor,
    start: tl.tensor,
    inputs: tl.tensor,
    states: tl.tensor,
    gates: tl.tensor,
    first: int,
    steps: int,
    size: tl.constexpr,
    block: tl.constexpr,
) -> None:
    sequence, j = tl.program_id(0).to(tl.int64), tl.arange(0, block)
    real = j < size
    cells, square = j[:, None] * size + j[None, :], real[:, None] & real[None, :]
    weight_n = tl.load(weight + cells, square, 0.0)
    weight_z = tl.load(weight + size * size + cells, square, 0.0)
    bias_n, bias_z = tl.load(bias + j, real, 0.0), tl.load(bias + size + j, real, 0.0)
    d = tl.load(start + sequence * size + j, real, 0.0)
    for t in range(first, steps):
        row = (sequence * steps + t) * size
        x = tl.load(inputs + 2 * row + j, real, 0.0)
        input_gate = tl.load(inputs + 2 * row + size + j, real, 0.0)
        n = _tanh(tl.sum(weight_n * d[None, :], 1) + bias_n + x)
        z = tl.sigmoid(tl.sum(weight_z * d[None, :], 1) + bias_z + input_gate)
        d += tl.sigmoid(x) * z * (n - d)
        tl.store(gates + 2 * row + j, n, real)
        tl.store(gates + 2 * row + size + j, z, real)
        tl.store(states + row + j, d, real)


@triton.jit(do_not_specialize=["first", "steps"])
def _backward(
    weight_t: tl.tensor,
    start: tl.tensor,
    inputs: tl.tensor,
    states: tl.tensor,
    gates: tl.tensor,
    d_states: tl.tensor,
    d_start: tl.tensor,
    d_inputs: tl.tensor,
    d_gates: tl.tensor,
    first: int,
    steps: int,
    size: tl.constexpr,
    block: tl.constexpr,
) -> None:
    sequence, j = tl.program_id(0).to(tl.int64), tl.arange(0, block)
    real = j < size
    cells, square = j[:, None] * 2 * size + j[None, :], real[:, None] & real[None, :]
    weight_n = tl.load(weight_t + cells, square, 0.0)
    weight_z = tl.load(weight_t + size + cells, square, 0.0)
    opening = tl.load(start + sequence * size + j, real, 0.0)
    d = tl.zeros([block], tl.float32)
    for back in range(0, steps - first):
        t = steps - 1 - back
        row = (sequence * steps + t) * size
        content = tl.sigmoid(tl.load(inputs + 2 * row + j, real, 0.0))
        n = tl.load(gates + 2 * row + j, real, 0.0)
        z = tl.load(gates + 2 * row + size + j, real, 0.0)
        before = tl.where(t > 0, tl.load(states + row - size + j, real & (t > 0), 0.0), opening)
        d += tl.load(d_states + row + j, real, 0.0)
        taken = d * content * z
        d_log_rate = taken * (n - before)
        d_n, d_z = taken * (1 - n * n), d_log_rate * (1 - z)
        tl.store(d_inputs + 2 * row + j, d_n + d_log_rate * (1 - content), real)
        tl.store(d_inputs + 2 * row + size + j, d_z, real)
        tl.store(d_gates + 2 * row + j, d_n, real)
        tl.store(d_gates + 2 * row + size + j, d_z, real)
        d += tl.sum(weight_n * d_n[None, :] + weight_z * d_z[None, :], 1) - taken
    tl.store(d_start + sequence * size + j, d, real)


def forward(weight: Tensor, bias: Tensor, first: int, *batched: Tensor) -> None:
    """Fill the states and the gates."""
    _launch(_forward, (weight, bias), first, batched)


def backward(weight: Tensor, first: int, *batched: Tensor) -> None:
    """Fill the gradients of the start, the inputs and the gates."""
    _launch(_backward, (weight.T,), first, batched)


def _launch(
    kernel: triton.JITFunction, shared: tuple[Tensor, ...], first: int, batched: tuple[Tensor, ...]
) -> None:
    batch, steps, size = batched[2].shape
    block = triton.next_power_of_2(size)
    tensors = [tensor.contiguous() for tensor in (*shared, *batched)]
    with torch.cuda.device_of(batched[2]):
        kernel[(batch,)](*tensors, first, steps, size, block, num_warps=max(1, block // 16))
