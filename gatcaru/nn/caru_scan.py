"""CARU's recurrence as one operation with a hand-derived gradient.

The loops are compiled, in `caru_cpu`. The input projections and the weights' gradient are large
matrix products, and stay in torch.
"""

from typing import Any

import torch
from torch import Tensor

from gatcaru.nn import caru_cpu


def scan(projected: Tensor, weight: Tensor, bias: Tensor, state: Tensor | None) -> Tensor:
    """States (batch, steps, H) for projected inputs (batch, steps, 2H); see `CARU`.

    It runs on the CPU whatever the device: on a GPU, a loop in Python would launch thousands of
    tiny operations.
    """
    dtype = torch.promote_types(projected.dtype, torch.float32)
    moved = [x if x is None else x.to("cpu", dtype) for x in (projected, weight, bias, state)]
    return _Scan.apply(*moved).to(projected)


class _Scan(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, start: Tensor | None
    ) -> Tensor:
        size, ctx.first = weight.shape[1], int(start is None)
        states, gates = inputs.new_empty(*inputs.shape[:2], size), inputs.new_empty(inputs.shape)
        if start is None:
            start = states[:, 0] = inputs[:, 0, :size].tanh()
        caru_cpu.forward(weight, bias, ctx.first, start, inputs, states, gates)
        ctx.save_for_backward(weight, start, inputs, states, gates)
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        weight, *saved = ctx.saved_tensors
        start, _, states, gates = saved
        d_inputs, d_gates = torch.empty_like(gates), torch.empty_like(gates)
        d_start = start.new_zeros(start.shape)
        caru_cpu.backward(weight, ctx.first, *saved, d_states, d_start, d_inputs, d_gates)
        opening = torch.zeros_like(d_gates[:, 0]) if ctx.first else d_gates[:, 0].clone()
        # With each first step zeroed, one product pairs every other step with the state before it.
        d_gates[:, 0] = 0
        rows = d_gates.flatten(0, 1)
        d_weight = rows[1:].T @ states.flatten(0, 1)[:-1] + opening.T @ start
        if ctx.first:
            d_opening = (d_start + d_states[:, 0]) * (1 - start.square())
            d_inputs[:, 0] = torch.cat([d_opening, torch.zeros_like(start)], dim=1)
        return d_inputs, d_weight, rows.sum(0) + opening.sum(0), None if ctx.first else d_start
