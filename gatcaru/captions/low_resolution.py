"""SmolVLM's vision tower on a small picture of any aspect, instead of a 512-pixel square."""

import math
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

PATCHES = 432
"""About how many patches a picture is cut into. The tower was trained on 1,024."""

_REGISTERS = 24


def grid_of(height: int, width: int, side: int) -> tuple[int, int]:
    """Rows and columns of patches that keep a picture's aspect, neither more than `side`."""
    scale = min(math.sqrt(PATCHES / (height * width)), side / max(height, width))
    return max(1, round(height * scale)), max(1, round(width * scale))


def encode_small(tower: Any, still: np.ndarray) -> Tensor:
    """An RGB picture to features (1, 1024, channels), laid out as the full-size tower's are.

    A few positions at the square's edges have learned to act as registers, and their embeddings
    are up to 16 times as long as the rest. Averaged into a smaller grid they ruin it, so they
    are left out of that and run as tokens of their own.
    """
    side, patch = tower.embeddings.num_patches_per_side, tower.embeddings.patch_size
    rows, columns = grid = grid_of(still.shape[0], still.shape[1], side)
    places = tower.embeddings.position_embedding.weight
    picture = Image.fromarray(still).resize((columns * patch, rows * patch))
    pixels = torch.tensor(np.asarray(picture) / 127.5 - 1).permute(2, 0, 1).to(places)
    patches = tower.embeddings.patch_embedding(pixels).flatten(1).T

    registers = places.norm(dim=1).topk(_REGISTERS).indices
    ordinary = torch.ones_like(places[:, :1]).index_fill(0, registers, 0)
    shares = _resized(ordinary, (side, side), grid, "area").clamp(min=1e-3)
    small = _resized(places * ordinary, (side, side), grid, "area") / shares
    apart = (_resized(patches, grid, (side, side), "nearest") + places)[registers]
    states = tower.encoder(torch.cat([patches + small, apart])[None]).last_hidden_state
    return _resized(tower.post_layernorm(states[0, :-_REGISTERS]), grid, (side, side))[None]


def _resized(
    tokens: Tensor, old: tuple[int, int], new: tuple[int, int], mode: str = "bilinear"
) -> Tensor:
    """Tokens (cells, channels) from one grid to another."""
    maps = tokens.T.unflatten(1, old)[None].float().cpu()  # MPS cannot pool by uneven factors.
    return F.interpolate(maps, new, mode=mode)[0].flatten(1).T.to(tokens).contiguous()
