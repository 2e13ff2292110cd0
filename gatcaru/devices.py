"""Which device runs the models, and in which precision."""

import torch

from gatcaru.errors import SetupError


def pick_device(name: str = "auto") -> torch.device:
    """The named device or, for `auto`, the accelerator if there is one."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        device = None
    if device is None or device.type not in ("cpu", accelerator and accelerator.type):
        raise SetupError(f"device {name!r} is not available here. Use 'auto' or 'cpu'.")
    return device


def fast_dtype(device: torch.device) -> torch.dtype:
    """Sixteen bits where the hardware has them; emulated, they are slower than float32."""
    if device.type == "cpu":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16


def mixed_precision(device: torch.device) -> torch.autocast:
    """Runs the heads in bfloat16 on a GPU that has it, which needs no loss scaling."""
    enabled = device.type == "cuda" and fast_dtype(device) == torch.bfloat16
    return torch.autocast("cuda" if enabled else "cpu", torch.bfloat16, enabled=enabled)
