"""Bi-CARU's forward and backward pass on a CUDA GPU, beside cuDNN's GRU and a loop in Python.

python -m benchmarks.gpu
"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.utils.benchmark import Timer

from gatcaru.nn import BiCARU


def _step(layer: nn.Module, inputs: Tensor) -> None:
    output = layer(inputs)
    (output[0] if isinstance(output, tuple) else output).sum().backward()


def _milliseconds(layer: nn.Module, inputs: Tensor) -> float:
    (step := partial(_step, layer.cuda(), inputs))()
    timer = Timer("step()", globals={"step": step})
    return 1000 * timer.blocked_autorange(min_run_time=0.5).median


def main() -> None:
    """Print a table of milliseconds."""
    print(torch.cuda.get_device_name(), "| Batch | Steps | Width | Triton | cuDNN GRU | Loop |")
    for batch, steps, width in ((1, 330, 64), (32, 330, 64), (1, 600, 128), (32, 600, 128)):
        inputs = torch.randn(batch, steps, width, device="cuda", requires_grad=True)
        fused, looped = BiCARU(width, width), BiCARU(width, width)
        for cell in looped.children():
            cell.fused = False  # type: ignore[assignment]
        gru = nn.GRU(width, width, batch_first=True, bidirectional=True)
        times = [f"{_milliseconds(layer, inputs):.2f}" for layer in (fused, gru, looped)]
        print(batch, steps, width, *times, sep=" | ")


if __name__ == "__main__":
    main()
