"""CARU's recurrence on the CPU, as one compiled loop each way.

The input projections and the weights' gradient are large matrix products, and stay in torch.
Arrays are time-major here, so that a step's rows lie together.
"""

from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor

# Without "nnan" and "ninf": a diverged run must still show as NaN.
_compiled = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "arcp", "nsz"}
)


@_compiled
def _tanh(x: Any) -> Any:
    """Within 4e-7 in float32, and made of arithmetic alone, so that loops over it vectorise.

    Lambert's continued fraction gives tanh(x / 2), which the double-angle formula then doubles.
    """
    f = np.float32
    half = (f(9) if x > 9 else f(-9) if x < -9 else x) * f(0.5)
    s = half * half
    above = half * (f(34459425) + s * (f(4729725) + s * (f(135135) + s * (f(990) + s))))
    below = f(34459425) + s * (f(16216200) + s * (f(945945) + s * (f(13860) + s * f(45))))
    return f(2) * above * below / (above * above + below * below)


@_compiled
def _sigmoid(x: Any) -> Any:
    half = np.float32(0.5)
    return half + half * _tanh(half * x)


@_compiled
def _multiply(rows: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """out = rows @ matrix. For one row, BLAS's call costs more than the product."""
    if len(rows) > 1:
        np.dot(rows, matrix, out)
        return
    row, total = rows[0], out[0]
    total[:] = 0
    whole = len(row) - len(row) % 4
    for i in range(0, whole, 4):
        a, b, c, d = row[i], row[i + 1], row[i + 2], row[i + 3]
        p, q, r, s = matrix[i], matrix[i + 1], matrix[i + 2], matrix[i + 3]
        for j in range(len(total)):
            total[j] += a * p[j] + b * q[j] + c * r[j] + d * s[j]
    for i in range(whole, len(row)):
        for j in range(len(total)):
            total[j] += row[i] * matrix[i, j]


@_compiled
def _forward(
    inputs: np.ndarray,
    weight_t: np.ndarray,
    bias: np.ndarray,
    states: np.ndarray,
    gates: np.ndarray,
) -> None:
    """Fill states[1:] (T + 1, B, H) from states[0], and gates (T, B, 2H) with n beside z."""
    size = states.shape[2]
    for t in range(len(inputs)):
        _multiply(states[t], weight_t, gates[t])
        for b in range(inputs.shape[1]):
            x, n, z = inputs[t, b, :size], gates[t, b, :size], gates[t, b, size:]
            input_gate, gate_bias = inputs[t, b, size:], bias[size:]
            before, after = states[t, b], states[t + 1, b]
            for j in range(size):
                n[j] = _tanh(n[j] + bias[j] + x[j])
            for j in range(size):
                z[j] = _sigmoid(z[j] + gate_bias[j] + input_gate[j])
            for j in range(size):
                after[j] = before[j] + _sigmoid(x[j]) * z[j] * (n[j] - before[j])


@_compiled
def _backward(
    d_states: np.ndarray,
    inputs: np.ndarray,
    weight: np.ndarray,
    states: np.ndarray,
    gates: np.ndarray,
    d_inputs: np.ndarray,
    d_gates: np.ndarray,
) -> np.ndarray:
    """Fill the gradients of the inputs and of W d + b; return that of the starting state."""
    size, one = states.shape[2], np.float32(1)
    carried, through = np.zeros_like(states[0]), np.empty_like(states[0])
    for t in range(len(inputs) - 1, -1, -1):
        for b in range(inputs.shape[1]):
            x, n, z = inputs[t, b, :size], gates[t, b, :size], gates[t, b, size:]
            d_n, d_z = d_gates[t, b, :size], d_gates[t, b, size:]
            d_x, d_input_gate = d_inputs[t, b, :size], d_inputs[t, b, size:]
            before, d, d_own = states[t, b], carried[b], d_states[t, b]
            for j in range(size):
                d[j] += d_own[j]
            for j in range(size):
                d_x[j] = _sigmoid(x[j])  # Held here until its last use.
            for j in range(size):
                d_n[j] = d[j] * d_x[j] * z[j]
            for j in range(size):
                d[j] -= d_n[j]
            for j in range(size):
                d_z[j] = d_n[j] * (n[j] - before[j])
            for j in range(size):
                d_n[j] *= one - n[j] * n[j]
            for j in range(size):
                d_x[j] = d_n[j] + d_z[j] * (one - d_x[j])
            for j in range(size):
                d_z[j] *= one - z[j]
            for j in range(size):
                d_input_gate[j] = d_z[j]
        _multiply(d_gates[t], weight, through)
        carried += through
    return carried


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, start: Tensor) -> Tensor:
        inputs = inputs.contiguous()
        states, gates = inputs.new_empty(len(inputs) + 1, *start.shape), torch.empty_like(inputs)
        states[0] = start
        _forward(*_arrays(inputs, weight.T, bias, states, gates))
        ctx.save_for_backward(inputs, weight, states, gates)
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, ...]:
        inputs, weight, states, gates = ctx.saved_tensors
        d_inputs, d_gates = torch.empty_like(inputs), torch.empty_like(gates)
        d_start = _backward(
            *_arrays(d_states[1:], inputs, weight, states, gates, d_inputs, d_gates)
        )
        rows = d_gates.flatten(0, 1)
        d_weight = rows.T @ states[:-1].flatten(0, 1)
        return d_inputs, d_weight, rows.sum(0), torch.from_numpy(d_start) + d_states[0]


def scan(projected: Tensor, weight: Tensor, bias: Tensor, state: Tensor | None) -> Tensor:
    """States (batch, steps, H) for projected inputs (batch, steps, 2H); see `CARU`."""
    inputs = projected.transpose(0, 1)
    if state is not None:
        return _Scan.apply(inputs, weight, bias, state)[1:].transpose(0, 1)
    first, rest = inputs.split([1, len(inputs) - 1])
    return _Scan.apply(rest, weight, bias, first[0, :, : weight.shape[1]].tanh()).transpose(0, 1)
