"""Which device runs the models, and in which precision."""

import logging
from concurrent.futures import ThreadPoolExecutor

import torch

from gatcaru.errors import SetupError

logger = logging.getLogger(__name__)


def pick_device(name: str = "auto") -> torch.device:
    """The named device or, for `auto`, an accelerator that torch can drive, else the CPU."""
    if name == "cpu":
        return torch.device("cpu")
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        if accelerator and (fault := _fault(accelerator)):
            logger.warning("This torch cannot drive the GPU (%s), so the CPU is used.", fault)
            return torch.device("cpu")
        return accelerator or torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", accelerator and accelerator.type):
        raise SetupError(f"device {name!r} is not available here. Use 'auto' or 'cpu'.")
    if fault := _fault(device):
        raise SetupError(f"This torch cannot drive {name} ({fault}). Use 'cpu'.")
    return device


def _fault(device: torch.device) -> str | None:
    """Why a kernel fails there. Torch calls a GPU available even if it is too old for it."""
    try:
        (torch.ones(1, device=device) + 1).item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return None


def use_one_core() -> None:
    """Keep the calling thread's torch operations on that thread, for as long as it lives.

    OpenMP's helpers spin between operations. Beside a decoder, that costs a small network several
    times its own work.
    """
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(1) as other:  # That also changed the default, for threads yet to start.
        other.submit(torch.set_num_threads, usual)


def fast_dtype(device: torch.device) -> torch.dtype:
    """Sixteen bits where the hardware has them; emulated, they are slower than float32."""
    if device.type == "cpu":
        native = torch.cpu.get_capabilities().get("avx512_bf16")
        return torch.bfloat16 if native else torch.float32
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16


def mixed_precision(device: torch.device) -> torch.autocast:
    """Runs the heads in bfloat16 on a GPU that has it, which needs no loss scaling."""
    enabled = device.type == "cuda" and fast_dtype(device) == torch.bfloat16
    return torch.autocast("cuda" if enabled else "cpu", torch.bfloat16, enabled=enabled)
