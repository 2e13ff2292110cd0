"""Sound to log-mel patches, and patches to the shipped trunk's maps."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torchaudio.transforms import MelSpectrogram

from gatcaru.devices import pick_device
from gatcaru.media.sound import SAMPLE_RATE
from gatcaru.model.weights import load_arrays
from gatcaru.nn.vggrenet import VGGreNet
from gatcaru.tensorfile import TensorFile

TRUNK = TensorFile(Path(__file__).parents[1] / "weights/sound.safetensors", "Reinstall gatcaru.")
PATCH_FRAMES = 96


def log_mel(samples: Tensor) -> Tensor:
    """VGGish's front end: samples (..., n) at 16 kHz to (..., frames of 10 ms, 64 bands)."""
    return (_mel_spectrogram()(samples) + 0.01).log().transpose(-1, -2)


@cache
def _mel_spectrogram() -> MelSpectrogram:
    with torch.inference_mode(False):  # Training may use it too.
        return MelSpectrogram(
            SAMPLE_RATE, 512, 400, 160, f_min=125, f_max=7500, n_mels=64, power=1, center=False
        )


class SoundEncoder:
    """Turns samples (steps, patches, n) into the `sound` stream.

    With `maps`, the stream holds the shipped trunk's strongest response among a step's patches,
    so a short sound is not diluted. Without, it holds the log-mel patches laid end to end, as
    (steps, 1, frames, 64).
    """

    def __init__(self, device: str, *, maps: bool) -> None:
        self._device, self._trunk = pick_device(device), None
        if maps:
            trunk = VGGreNet(1, TRUNK.header()["width"]).eval()
            load_arrays(trunk, TRUNK.read())
            self._trunk = trunk.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @torch.inference_mode()
    def __call__(self, pieces: np.ndarray) -> dict[str, np.ndarray]:
        patches = log_mel(torch.from_numpy(pieces))
        if self._trunk is None:
            stream = patches.flatten(1, 2)[:, None]
        else:
            maps = self._trunk.maps(patches.flatten(0, 1)[:, None].to(self._device))
            stream = maps.unflatten(0, patches.shape[:2]).amax(1)
        return {"sound": stream.half().contiguous().cpu().numpy()}
