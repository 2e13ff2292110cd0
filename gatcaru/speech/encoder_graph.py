"""Whisper's encoder as an ONNX graph, for the CPU.

The encoder is over half of Whisper's work. ONNX Runtime's attention kernel never builds the
1500 x 1500 maps that CTranslate2's does, so it takes about half the time and far less memory.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_BLOCK = 128  # Weights, and at run time activations, have a scale for each block of this many.
_MICROSOFT = "com.microsoft"


def save_encoder(weights: Mapping[str, np.ndarray], layers: int, heads: int, path: Path) -> None:
    """Write the graph from `mel` (1, bands, 3000) to `encoded` (1, 1500, width).

    `weights` are in float32, and have the names that transformers' `WhisperEncoder` gives them.
    """
    graph = _Graph(weights)
    x = "mel"
    for name, stride in (("conv1", 1), ("conv2", 2)):
        x = graph.node("Conv", x, *graph.parameters(name), pads=[1, 1], strides=[stride])
        x = graph.node("Gelu", x, domain=_MICROSOFT)
    x = graph.node("Transpose", x, perm=[0, 2, 1])
    x = graph.node("Add", x, graph.constant(weights["embed_positions.weight"]))
    for layer in (f"layers.{index}" for index in range(layers)):
        y = graph.norm(x, f"{layer}.self_attn_layer_norm")
        projected = [graph.linear(y, f"{layer}.self_attn.{part}_proj") for part in "qkv"]
        y = graph.node("MultiHeadAttention", *projected, domain=_MICROSOFT, num_heads=heads)
        x = graph.node("Add", x, graph.linear(y, f"{layer}.self_attn.out_proj"))
        y = graph.linear(graph.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        y = graph.node("Gelu", y, domain=_MICROSOFT)
        x = graph.node("Add", x, graph.linear(y, f"{layer}.fc2"))
    graph.nodes.append(helper.make_node("Identity", [graph.norm(x, "layer_norm")], ["encoded"]))

    mel = helper.make_tensor_value_info("mel", TensorProto.FLOAT, [1, "bands", 3000])
    encoded = helper.make_tensor_value_info("encoded", TensorProto.FLOAT, [1, 1500, "width"])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [mel], [encoded], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)],
        ir_version=8,
    )
    onnx.save(model, path)


class _Graph:
    """An ONNX graph under construction. Each method returns the name of the value that it adds."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def parameters(self, layer: str) -> list[str]:
        return [self.constant(self.weights[f"{layer}.{part}"]) for part in ("weight", "bias")]

    def norm(self, x: str, layer: str) -> str:
        return self.node("LayerNormalization", x, *self.parameters(layer))

    def linear(self, x: str, layer: str) -> str:
        outputs, inputs = (weight := self.weights[f"{layer}.weight"]).shape
        blocks = np.pad(weight, ((0, 0), (0, -inputs % _BLOCK))).reshape(outputs, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(2), 1e-12) / 127
        levels = (np.round(blocks / scales[..., None]) + 128).astype(np.uint8)
        y = self.node(
            "MatMulNBits",
            *(x, self.constant(levels), self.constant(scales)),
            domain=_MICROSOFT,
            K=inputs,
            N=outputs,
            bits=8,
            block_size=_BLOCK,
            accuracy_level=4,  # Multiply in eight bits.
        )
        bias = self.weights.get(f"{layer}.bias")
        return y if bias is None else self.node("Add", y, self.constant(bias))
