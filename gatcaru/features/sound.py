"""Sound to log-mel patches, and patches to the shipped trunk's maps."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torchaudio.transforms import MelSpectrogram

from gatcaru.media.sound import SAMPLE_RATE
from gatcaru.nn.vggrenet import VGGreNet
from gatcaru.tensorfile import TensorFile

TRUNK = TensorFile(Path(__file__).parents[1] / "weights/sound.safetensors", "Reinstall gatcaru.")
PATCH_FRAMES = 96


@cache
def _mel() -> MelSpectrogram:
    return MelSpectrogram(
        SAMPLE_RATE, 512, 400, 160, f_min=125, f_max=7500, n_mels=64, power=1, center=False
    )


def log_mel(samples: Tensor) -> Tensor:
    """VGGish's front end: samples (..., n) at 16 kHz to (..., frames of 10 ms, 64 bands)."""
    return (_mel()(samples) + 0.01).log().transpose(-1, -2)


@cache
def _trunk(device: torch.device) -> VGGreNet:
    trunk = VGGreNet(1, TRUNK.header()["width"])
    trunk.load_state_dict({name: torch.from_numpy(array) for name, array in TRUNK.read().items()})
    return trunk.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


@torch.inference_mode()
def encode_sound(pieces: np.ndarray, device: torch.device, *, maps: bool) -> np.ndarray:
    """Samples (steps, patches, n) to a stream.

    Maps keep the strongest response among a step's patches, so a short sound is not diluted.
    Without `maps` the patches are laid end to end, as (steps, 1, frames, 64).
    """
    patches = log_mel(torch.from_numpy(pieces))
    if not maps:
        return patches.flatten(1, 2)[:, None].half().contiguous().numpy()
    encoded = _trunk(device).maps(patches.flatten(0, 1)[:, None].to(device))
    return encoded.unflatten(0, patches.shape[:2]).amax(1).half().contiguous().cpu().numpy()
