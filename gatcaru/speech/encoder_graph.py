"""Whisper's encoder as an ONNX graph, for the CPU.

The encoder is over half of Whisper's work. ONNX Runtime's attention kernel never builds the
1500 x 1500 maps that CTranslate2's does, so it takes about half the time and far less memory.
"""

from pathlib import Path

from gatcaru.runtime.graph import RUNTIME, Weights, writing_graph

_EPSILON = 1e-5


def save_encoder(weight: Weights, layers: int, heads: int, path: Path) -> None:
    """Write the graph from `mel` (1, bands, 3000) to `encoded` (1500, width).

    The weights are in float32, and have the names that transformers' `WhisperEncoder` gives them.
    """
    with writing_graph(path, weight) as graph:
        x = graph.input("mel", [1, "bands", 3000])
        for name, stride in (("conv1", 1), ("conv2", 2)):
            parameters = weight(f"{name}.weight"), weight(f"{name}.bias")
            x = graph.apply("Conv", x, *parameters, pads=[1, 1], strides=[stride])
            x = graph.apply("Gelu", x, domain=RUNTIME)
        x = graph.apply("Transpose", graph.apply("Squeeze", x, [0]))
        x = graph.apply("Add", x, weight("embed_positions.weight"))
        for layer in (f"layers.{index}" for index in range(layers)):
            y = graph.layer_norm(x, f"{layer}.self_attn_layer_norm", _EPSILON)
            x = graph.apply("Add", x, graph.self_attention(y, f"{layer}.self_attn", heads, "qv"))
            y = graph.layer_norm(x, f"{layer}.final_layer_norm", _EPSILON)
            y = graph.apply("Gelu", graph.linear(y, f"{layer}.fc1", bias=True), domain=RUNTIME)
            x = graph.apply("Add", x, graph.linear(y, f"{layer}.fc2", bias=True))
        graph.output("encoded", graph.layer_norm(x, "layer_norm", _EPSILON))
