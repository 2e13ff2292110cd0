"""CARU's recurrence on the CPU, as one compiled loop each way.

Sequences do not depend on each other, so a large batch is shared out among threads.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor

# Without "nnan" and "ninf": a diverged run must still show as NaN.
_compiled = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "arcp", "nsz"}
)
_WORK_A_THREAD = 250_000  # Values of the states. With fewer, a thread is not worth starting.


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
def _add_product(rows: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """out += rows @ matrix. BLAS would repack the matrix at each step, and start more threads."""
    count, inner, outer = len(rows), len(matrix), matrix.shape[1]
    whole = inner - inner % 4
    for i in range(0, whole, 4):  # Two rows by four terms fill the registers. Slices would be slow.
        for m in range(0, count - 1, 2):
            n = m + 1
            a, b, c, d = rows[m, i], rows[m, i + 1], rows[m, i + 2], rows[m, i + 3]
            e, f, g, h = rows[n, i], rows[n, i + 1], rows[n, i + 2], rows[n, i + 3]
            for j in range(outer):
                w, x, y, z = matrix[i, j], matrix[i + 1, j], matrix[i + 2, j], matrix[i + 3, j]
                out[m, j] += a * w + b * x + c * y + d * z
                out[n, j] += e * w + f * x + g * y + h * z
        if count % 2:
            n = count - 1
            a, b, c, d = rows[n, i], rows[n, i + 1], rows[n, i + 2], rows[n, i + 3]
            for j in range(outer):
                w, x, y, z = matrix[i, j], matrix[i + 1, j], matrix[i + 2, j], matrix[i + 3, j]
                out[n, j] += a * w + b * x + c * y + d * z
    for i in range(whole, inner):
        for m in range(count):
            for j in range(outer):
                out[m, j] += rows[m, i] * matrix[i, j]


@_compiled
def _forward(
    weight_t: np.ndarray,
    bias: np.ndarray,
    first: int,
    start: np.ndarray,
    inputs: np.ndarray,
    states: np.ndarray,
    gates: np.ndarray,
) -> None:
    """From step `first` on, fill states (B, T, H), and gates (B, T, 2H) with n beside z."""
    size = start.shape[1]
    state, products = start.copy(), np.zeros((len(start), 2 * size), start.dtype)
    for t in range(first, inputs.shape[1]):
        _add_product(state, weight_t, products)
        for b in range(len(start)):
            v, gate, product = inputs[b, t], gates[b, t], products[b]
            x, n, z, d, after = v[:size], gate[:size], gate[size:], state[b], states[b, t]
            for j in range(2 * size):
                gate[j] = product[j] + bias[j] + v[j]
                product[j] = 0
            for j in range(size):
                n[j] = _tanh(n[j])
            for j in range(size):
                z[j] = _sigmoid(z[j])
            for j in range(size):
                after[j] = d[j] = d[j] + _sigmoid(x[j]) * z[j] * (n[j] - d[j])


@_compiled
def _backward(
    weight: np.ndarray,
    first: int,
    start: np.ndarray,
    inputs: np.ndarray,
    states: np.ndarray,
    gates: np.ndarray,
    d_states: np.ndarray,
    carried: np.ndarray,
    d_inputs: np.ndarray,
    d_gates: np.ndarray,
) -> None:
    """Fill the gradients of the inputs and of W d + b. `carried` ends as that of `start`."""
    size, one = start.shape[1], np.float32(1)
    latest = np.empty((len(start), 2 * size), start.dtype)
    for t in range(inputs.shape[1] - 1, first - 1, -1):
        for b in range(len(start)):
            x, n, z = inputs[b, t, :size], gates[b, t, :size], gates[b, t, size:]
            d_gate, d_kept = latest[b], d_gates[b, t]
            d_n, d_z = d_gate[:size], d_gate[size:]
            d_x, d_input_gate = d_inputs[b, t, :size], d_inputs[b, t, size:]
            before = states[b, t - 1] if t else start[b]
            d, d_own = carried[b], d_states[b, t]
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
                d_input_gate[j] = d_z[j] = d_z[j] * (one - z[j])
            for j in range(2 * size):
                d_kept[j] = d_gate[j]
        _add_product(latest, weight, carried)


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _share_out(kernel: Callable[..., None], *batched: Tensor) -> None:
    """Run `kernel` on parts of the batch, in as many threads as torch uses."""
    arrays = _arrays(*batched)
    count = min(torch.get_num_threads(), len(arrays[0]), arrays[2].size // _WORK_A_THREAD)
    if count < 2:
        return kernel(*arrays)
    with ThreadPoolExecutor(count) as threads:
        list(threads.map(kernel, *(np.array_split(array, count) for array in arrays)))


def forward(weight: Tensor, bias: Tensor, first: int, *batched: Tensor) -> None:
    """Fill the states and the gates. `batched` are the last four arguments of `_forward`."""
    _share_out(partial(_forward, *_arrays(weight.T, bias), first), *batched)


def backward(weight: Tensor, first: int, *batched: Tensor) -> None:
    """Fill the gradients. `batched` are the last eight arguments of `_backward`."""
    _share_out(partial(_backward, *_arrays(weight), first), *batched)
