"""The content-adaptive recurrent unit (Eq. 6), one way and both ways."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gatcaru.nn.masks import reverse, step_mask

# Below this many steps in all, loading the compiled scan costs more than it saves.
_FUSE_FROM_STEPS = 1000
_FUSE_ON_GPU_FROM_STEPS = 32  # Captions are shorter, and come in batches that a GPU does well.


class CARU(nn.Module):
    """A recurrent layer whose update is gated by the input's own content.

        x = W_vn v + b           n = tanh(W_hn d + b + x)
        z = sigmoid(W_hz d + b + W_vz v + b)
        l = sigmoid(x) * z       d' = (1 - l) * d + l * n

    Without a starting state the first output is tanh(x). In training and on long inputs the scan is
    one compiled loop; `fused` forces that on or off.
    """

    def __init__(self, input_size: int, hidden_size: int, *, fused: bool | None = None) -> None:
        super().__init__()
        self.input = nn.Linear(input_size, 2 * hidden_size)  # W_vn above W_vz
        self.hidden = nn.Linear(hidden_size, 2 * hidden_size)  # W_hn above W_hz
        self.fused = fused

    def forward(self, inputs: Tensor, state: Tensor | None = None) -> Tensor:
        """(batch, steps, input_size) to every step's state, (batch, steps, hidden_size)."""
        projected = self.input(inputs)
        if self._fuses(projected):
            from gatcaru.nn.caru_scan import scan

            return scan(projected, self.hidden.weight, self.hidden.bias, state)
        states = []
        for step in projected.unbind(1):
            state = self._step(step, state)
            states.append(state)
        return torch.stack(states, dim=1)

    def _fuses(self, projected: Tensor) -> bool:
        if self.fused is not None:
            return self.fused
        if not projected.is_cpu and projected.shape[1] < _FUSE_ON_GPU_FROM_STEPS:
            return False
        return projected.requires_grad or projected.shape[1] >= _FUSE_FROM_STEPS

    def _step(self, projected: Tensor, state: Tensor | None) -> Tensor:
        x, input_gate = projected.chunk(2, dim=-1)
        if state is None:
            return x.tanh()
        content, state_gate = F.linear(state, self.hidden.weight, self.hidden.bias).chunk(2, dim=-1)
        rate = x.sigmoid() * (state_gate + input_gate).sigmoid()
        return state + rate * ((content + x).tanh() - state)


class GRU(nn.GRU):
    """`nn.GRU` with CARU's signature, for the ablation."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(inputs)[0]


class BiCARU(nn.Module):
    """Two CARUs, of which the second starts at each sequence's own end."""

    def __init__(self, input_size: int, hidden_size: int, cell: type[CARU | GRU] = CARU) -> None:
        super().__init__()
        self.ahead = cell(input_size, hidden_size)
        self.back = cell(input_size, hidden_size)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(batch, steps, input_size) to (batch, steps, 2 * hidden_size), zero at the padding."""
        backward = reverse(self.back(reverse(inputs, lengths)), lengths)
        states = torch.cat([self.ahead(inputs), backward], dim=-1)
        return states if lengths is None else states * step_mask(inputs, lengths)[..., None]
