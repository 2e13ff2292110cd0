"""SmolVLM's two networks as ONNX graphs, from the makers' weights."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from gatcaru.runtime.graph import RUNTIME, Graph, writing_graph

_POSITIONS = 1024
_EPSILON = 1e-6


def convert(model: Path, path: Path) -> None:
    """Write `vision.onnx` or `language.onnx`, whichever `path` names, from a model's folder."""
    config = json.loads((model / "config.json").read_bytes())
    with (
        safe_open(model / "model.safetensors", "numpy") as weights,
        writing_graph(path, weights.get_tensor) as graph,
    ):
        {"vision": _vision, "language": _language}[path.stem](graph, config)


def _vision(graph: Graph, config: dict[str, Any]) -> None:
    """`patches` (patches, pixels), row by row, to the picture's `tokens` (tokens, width)."""
    sizes, group, tower = config["vision_config"], config["scale_factor"], "model.vision_model"
    side, heads = sizes["image_size"] // sizes["patch_size"], sizes["num_attention_heads"]
    kernel = graph.weight(f"{tower}.embeddings.patch_embedding.weight").transpose(2, 3, 1, 0)
    kernel = kernel.reshape(-1, kernel.shape[-1])
    places = graph.weight(f"{tower}.embeddings.position_embedding.weight")
    x = graph.apply("MatMul", graph.input("patches", [side**2, len(kernel)]), kernel)
    x = graph.apply("Add", x, places + graph.weight(f"{tower}.embeddings.patch_embedding.bias"))
    for index in range(sizes.get("num_hidden_layers", 12)):
        layer = f"{tower}.encoder.layers.{index}"
        y = graph.layer_norm(x, f"{layer}.layer_norm1", _EPSILON)
        x = graph.apply("Add", x, graph.self_attention(y, f"{layer}.self_attn", heads))
        y = graph.layer_norm(x, f"{layer}.layer_norm2", _EPSILON)
        y = graph.apply("FastGelu", graph.linear(y, f"{layer}.mlp.fc1", bias=True), domain=RUNTIME)
        x = graph.apply("Add", x, graph.linear(y, f"{layer}.mlp.fc2", bias=True))
    # Each square of patches becomes one token of the language model.
    x = graph.layer_norm(x, f"{tower}.post_layernorm", _EPSILON)
    x = graph.apply("Reshape", x, [side // group, group, side // group, -1])
    x = graph.apply("Transpose", x, perm=[0, 2, 1, 3])
    x = graph.apply("Reshape", x, [(side // group) ** 2, -1])
    graph.output("tokens", graph.linear(x, "model.connector.modality_projection.proj"))


def _language(graph: Graph, config: dict[str, Any]) -> None:
    """`embeddings` (rows, new tokens, width) to the last token's `logits` (rows, vocabulary).

    `last` is each row's last position, and `length` is one more than the largest of them.
    """
    sizes, model = config["text_config"], "model.text_model"
    width, heads, shared, head = (
        sizes[k] for k in ("hidden_size", "num_attention_heads", "num_key_value_heads", "head_dim")
    )

    def norm(x: str, name: str) -> str:
        scale = graph.weight(f"{name}.weight")
        return graph.apply("SimplifiedLayerNormalization", x, scale, epsilon=sizes["rms_norm_eps"])

    x = graph.input("embeddings", ["rows", "new", width])
    in_rows = graph.apply("Concat", graph.apply("Shape", x, end=2), [-1], axis=0)
    x = graph.apply("Reshape", x, [-1, width])
    lengths = [
        graph.input("last", ["rows"], TensorProto.INT32),
        graph.input("length", [], TensorProto.INT32),
    ]
    angles = np.outer(np.arange(_POSITIONS), sizes["rope_theta"] ** -(np.arange(0, head, 2) / head))
    rotation = [graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
    for index in range(sizes["num_hidden_layers"]):
        layer = f"{model}.layers.{index}"
        y = norm(x, f"{layer}.input_layernorm")
        y = graph.linear(y, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"), balance=True)
        slots = (2 * index, 2 * index + 1)  # The layer's keys and its values.
        past = [graph.input(f"past{slot}", ["rows", shared, "room", head]) for slot in slots]
        y = graph.apply(
            "GroupQueryAttention",
            *(graph.apply("Reshape", y, in_rows), "", "", *past, *lengths, *rotation),
            outputs=[f"attention{index}", *(graph.output(f"present{slot}") for slot in slots)],
            domain=RUNTIME,
            num_heads=heads,
            kv_num_heads=shared,
            do_rotary=1,
        )
        y = graph.apply("Reshape", y, [-1, heads * head])
        x = graph.apply("Add", x, graph.linear(y, f"{layer}.self_attn.o_proj"))
        y = norm(x, f"{layer}.post_attention_layernorm")
        y = graph.linear(y, f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj", balance=True)
        gate, up = halves = f"gate{index}", f"up{index}"
        graph.apply("Split", y, outputs=halves, axis=1, num_outputs=2)
        gate = graph.apply("QuickGelu", gate, domain=RUNTIME, alpha=1.0)  # This is SiLU.
        y = graph.linear(graph.apply("Mul", gate, up), f"{layer}.mlp.down_proj")
        x = graph.apply("Add", x, y)
    x = graph.apply("Gather", graph.apply("Reshape", x, in_rows), -1, axis=1)
    graph.output("logits", graph.linear(norm(x, f"{model}.norm"), "lm_head", balance=True))
