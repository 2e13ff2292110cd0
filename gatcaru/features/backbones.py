"""Frozen image models, which turn batches of frames into the picture's streams."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gatcaru.config.features import VGG16, FeatureConfig, Precision
from gatcaru.devices import fast_dtype, pick_device
from gatcaru.errors import SetupError
from gatcaru.features.download import backbone_folder
from gatcaru.features.vgg_int8 import MEAN, STD, Int8Vgg
from gatcaru.hub import loading

Backbone = Callable[[np.ndarray], dict[str, np.ndarray]]
"""RGB frames (n, size, size, 3) to named arrays, each (n, ...)."""

_Layers = tuple[Tensor | None, Tensor]


def load_backbone(features: FeatureConfig, device: str, precision: Precision) -> Backbone:
    """The configured model, on the fastest path that `precision` allows."""
    if features.backbone == "pixels":
        return lambda frames: {"picture": frames.transpose(0, 3, 1, 2)}
    encode = _load(features, device, precision)

    def encode_small(frames: np.ndarray) -> dict[str, np.ndarray]:
        streams = encode(frames)
        if streams["picture"].shape[2] > features.grid:
            maps = torch.from_numpy(streams["picture"])
            streams["picture"] = F.adaptive_avg_pool2d(maps, features.grid).numpy()
        return streams

    return encode_small


def _load(features: FeatureConfig, device_name: str, precision: Precision) -> Backbone:
    name, size, folder = features.backbone, features.size, backbone_folder(features)
    device = pick_device(device_name)
    if name == VGG16 and device.type == "cpu" and precision in ("auto", "int8"):
        return Int8Vgg(folder, torch.get_num_threads())
    if precision == "int8":
        raise SetupError("precision=int8 is for VGG16 on the CPU. Use precision=auto.")
    dtype = torch.float32 if precision == "fp32" else fast_dtype(device)
    with loading(name, "a timm or transformers image model"):
        described = json.loads((folder / "config.json").read_bytes())
        trunk = _timm(folder, size) if "architecture" in described else _transformers(folder)
        backbone = partial(_encode, trunk.eval().to(device), device, dtype)
        backbone(np.zeros((1, size, size, 3), np.uint8))
    return backbone


class _Trunk(nn.Module):
    """A model with its normalisation.

    `run` gives a middle layer, or None, and the last: maps (n, C, H, W) or tokens (n, tokens, C).
    """

    def __init__(self, model: Any, run: Callable[[Tensor], _Layers], mean: Any, std: Any) -> None:
        super().__init__()
        self.model, self.run = model.to(memory_format=torch.channels_last), run
        self.mean = nn.Buffer(torch.tensor(mean).reshape(3, 1, 1) * 255)
        self.std = nn.Buffer(torch.tensor(std).reshape(3, 1, 1) * 255)

    def forward(self, frames: Tensor) -> dict[str, Tensor]:
        middle, maps = self.run((frames.permute(0, 3, 1, 2) - self.mean) / self.std)
        streams = {}
        if middle is not None:
            streams["texture"] = middle.mean(1 if middle.ndim == 3 else (2, 3))
        if maps.ndim == 3:
            side = math.isqrt(maps.shape[1])
            if side * side < maps.shape[1]:  # Class and register tokens come first.
                streams["gist"] = maps[:, 0]
            maps = maps[:, -side * side :].transpose(1, 2).unflatten(2, (side, side))
        return {"picture": maps, **streams}


def _timm(folder: Path, size: int) -> _Trunk:
    import timm

    create = partial(timm.create_model, f"local-dir:{folder}", pretrained=True)
    described = json.loads((folder / "config.json").read_bytes())
    settings = described["pretrained_cfg"]
    model = create(img_size=size) if settings.get("fixed_input_size") else create()
    if described["architecture"].startswith("vgg"):
        layers = model.features[:-1]  # Before the last pooling, where the map is twice as fine.
        fifth = max(i for i, layer in enumerate(layers) if isinstance(layer, nn.MaxPool2d)) + 1

        def run_vgg(pixels: Tensor) -> _Layers:
            middle = layers[:fifth](pixels)
            return middle, layers[fifth:](middle)

        return _Trunk(layers, run_vgg, settings["mean"], settings["std"])

    def run(pixels: Tensor) -> _Layers:
        maps = model.forward_features(pixels)
        return None, maps.movedim(3, 1) if getattr(model, "output_fmt", "") == "NHWC" else maps

    return _Trunk(model, run, settings["mean"], settings["std"])


def _transformers(folder: Path) -> _Trunk:
    from transformers import AutoModel

    model = AutoModel.from_pretrained(
        folder, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
    )
    model = getattr(model, "vision_model", model)
    settings = json.loads((folder / "preprocessor_config.json").read_bytes())

    def run(pixels: Tensor) -> _Layers:
        result = model(
            pixel_values=pixels, interpolate_pos_encoding=True, output_hidden_states=True
        )
        return result.hidden_states[len(result.hidden_states) * 2 // 3], result.last_hidden_state

    return _Trunk(model, run, settings.get("image_mean", MEAN), settings.get("image_std", STD))


def _encode(
    trunk: _Trunk, device: torch.device, dtype: torch.dtype, frames: np.ndarray
) -> dict[str, np.ndarray]:
    with torch.inference_mode(), torch.autocast(device.type, dtype, dtype != torch.float32):
        streams = trunk(torch.from_numpy(frames).to(device))
    return {name: values.half().contiguous().cpu().numpy() for name, values in streams.items()}
