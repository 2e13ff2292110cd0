"""A module's weights as the arrays that files hold."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn


def to_arrays(module: nn.Module) -> dict[str, np.ndarray]:
    """A copy of the weights and buffers."""
    return {name: value.cpu().numpy().copy() for name, value in module.state_dict().items()}


def load_arrays(
    module: nn.Module, arrays: Mapping[str, np.ndarray], *, strict: bool = True
) -> None:
    """The inverse of `to_arrays`."""
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()}, strict)
