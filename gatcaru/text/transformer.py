"""Pretrained transformer encoders, run straight from their safetensors files.

Importing transformers takes several seconds, and torch takes two, while encoding a query takes a
tenth of one. So the layers are written here once, against four operations that both torch and
NumPy provide: torch runs large jobs in sixteen bits, and NumPy runs queries.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

Array = Any
"""A NumPy array or a torch tensor, whichever the `Transformer` runs on."""


@dataclass(frozen=True)
class Layout:
    """What a family of models calls the parts of a layer, and how it arranges them."""

    layer: str
    query_key_value: tuple[str, str, str]
    attention_output: str
    feed_forward: tuple[str, str]
    norms: tuple[str, str]
    norm_first: bool
    gelu: str


BERT = Layout(
    "encoder.layer.{}.",
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention.output.dense",
    ("intermediate.dense", "output.dense"),
    ("attention.output.LayerNorm", "output.LayerNorm"),
    norm_first=False,
    gelu="none",
)
SIGLIP = Layout(
    "encoder.layers.{}.",
    ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "self_attn.out_proj",
    ("mlp.fc1", "mlp.fc2"),
    ("layer_norm1", "layer_norm2"),
    norm_first=True,
    gelu="tanh",
)


class Transformer:
    """A stack of encoder layers whose weights are read from a file as they are first needed.

    Args:
        path: The safetensors file.
        prefix: What the names of this encoder's weights begin with.
        layout: The family of the model.
        layers: How many layers it has.
        heads: How many attention heads a layer has.
        epsilon: What its layer normalisation adds to the variance.
        device: A torch device's name, or None to run on NumPy.
        exact: Use float32 even where sixteen bits are faster.
    """

    def __init__(
        self,
        path: Path,
        prefix: str,
        layout: Layout,
        *,
        layers: int,
        heads: int,
        epsilon: float,
        device: str | None,
        exact: bool = False,
    ) -> None:
        self._path, self._prefix, self._layout = path, prefix, layout
        self._layers, self._heads, self._epsilon = layers, heads, epsilon
        self._ops: Any = _NumPy() if device is None else _Torch(device, exact)
        self._weights: dict[str, Array] = {}

    def array(self, values: np.ndarray) -> Array:
        """Values as the layers take them."""
        return self._ops.array(values)

    def numpy(self, x: Array) -> np.ndarray:
        """A layer's result as float32."""
        return self._ops.numpy(x)

    def weight(self, name: str) -> Array:
        """One of the model's arrays."""
        if name not in self._weights:
            with safe_open(self._path, "numpy") as file:
                self._weights[name] = self.array(file.get_tensor(self._prefix + name))
        return self._weights[name]

    def lookup(self, name: str, ids: np.ndarray) -> Array:
        """Rows of an embedding table, which is most of the file and is never read whole."""
        unique, places = np.unique(ids, return_inverse=True)
        with safe_open(self._path, "numpy") as file:
            table = file.get_slice(self._prefix + name)
            rows = np.concatenate([table[id : id + 1] for id in unique.tolist()])
        return self.array(rows[places.reshape(ids.shape)])

    def linear(self, name: str, x: Array) -> Array:
        """The named affine map."""
        weight = self.weight(f"{name}.weight")
        return self._ops.linear(x, weight.reshape(len(weight), -1), self.weight(f"{name}.bias"))

    def norm(self, name: str, x: Array) -> Array:
        """The named layer normalisation."""
        weight, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self._ops.layer_norm(x, weight.shape, weight, bias, self._epsilon)

    def attend(self, query: Array, key: Array, value: Array, bias: Array | None = None) -> Array:
        """Multi-head attention over (batch, tokens, width). `bias` is added to its logits."""
        split = [
            x.reshape(*x.shape[:2], self._heads, -1).swapaxes(1, 2) for x in (query, key, value)
        ]
        return self._ops.attention(*split, bias).swapaxes(1, 2).reshape(query.shape)

    def feed_forward(self, prefix: str, x: Array) -> Array:
        """The two linear maps of a layer, with GELU between them."""
        up, down = (prefix + name for name in self._layout.feed_forward)
        return self.linear(down, self._ops.gelu(self.linear(up, x), approximate=self._layout.gelu))

    def __call__(self, x: Array, real: np.ndarray | None = None) -> Array:
        """Run all layers on tokens (batch, tokens, width). `real` is False at the padding."""
        layout = self._layout
        bias = None if real is None else self.array(np.where(real, 0, -1e4)[:, None, None])

        def attention(prefix: str, x: Array) -> Array:
            query, key, value = (self.linear(prefix + name, x) for name in layout.query_key_value)
            attended = self.attend(query, key, value, bias)
            return self.linear(prefix + layout.attention_output, attended)

        for prefix in map(layout.layer.format, range(self._layers)):
            for block, norm in zip((attention, self.feed_forward), layout.norms, strict=True):
                if layout.norm_first:
                    x = x + block(prefix, self.norm(prefix + norm, x))
                else:
                    x = self.norm(prefix + norm, x + block(prefix, x))
        return x


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


class _Torch:
    """The operations on a torch device."""

    def __init__(self, device: str, exact: bool) -> None:
        import torch
        from torch.nn import functional as F

        from gatcaru.devices import fast_dtype, pick_device

        self._tensor, self._device = torch.tensor, pick_device(device)
        self._dtype = torch.float32 if exact else fast_dtype(self._device)
        self.linear, self.layer_norm, self.gelu = F.linear, F.layer_norm, F.gelu
        self.attention = F.scaled_dot_product_attention

    def array(self, values: np.ndarray) -> Array:
        return self._tensor(values, dtype=self._dtype, device=self._device)

    def numpy(self, x: Array) -> np.ndarray:
        return x.float().cpu().numpy()


class _NumPy:
    """The same operations in float32 on the CPU."""

    def array(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(values, np.float32)

    numpy = array

    def linear(self, x: Array, weight: Array, bias: Array) -> Array:
        return (x.reshape(-1, x.shape[-1]) @ weight.T + bias).reshape(*x.shape[:-1], -1)

    def layer_norm(self, x: Array, _: object, weight: Array, bias: Array, epsilon: float) -> Array:
        centred = x - x.mean(-1, keepdims=True)
        return centred / np.sqrt(x.var(-1, keepdims=True) + epsilon) * weight + bias

    def gelu(self, x: Array, approximate: str) -> Array:
        """Always the tanh form, since NumPy has no erf. It is within 0.001 of the exact one."""
        return 0.5 * x * (1 + np.tanh(0.7978845608 * x * (1 + 0.044715 * x * x)))

    def attention(self, query: Array, key: Array, value: Array, bias: Array | None) -> Array:
        logits = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5
        logits = logits if bias is None else logits + bias
        weights = np.exp(logits - logits.max(-1, keepdims=True))
        return weights / weights.sum(-1, keepdims=True) @ value
