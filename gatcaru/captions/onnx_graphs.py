"""SmolVLM's two networks as ONNX graphs, with the makers' weights rounded to eight bits.

Both weights and activations are scaled in small blocks, since a few channels of these models are
hundreds of times as large as the rest.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper
from safetensors import safe_open

from gatcaru.files import atomic, write_bytes

_RUNTIME = "com.microsoft"  # The domain of ONNX Runtime's own operators.
_PAGE = 4096
_POSITIONS = 1024


class _Graph:
    """A graph under construction, whose constants go straight into a file beside it."""

    def __init__(self, weight: Callable[[str], np.ndarray], file: BinaryIO, location: str) -> None:
        self.weight, self._file, self._location = weight, file, location
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []

    def input(self, name: str, shape: list[Any], kind: int = TensorProto.FLOAT) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str) -> str:
        self.outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return name

    def constant(self, array: np.ndarray) -> str:
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=f"c{len(self.constants)}", data_type=kind, dims=array.shape)
        if array.nbytes < _PAGE:
            tensor.raw_data = array.tobytes()
        else:
            offset = self._file.seek(-self._file.tell() % _PAGE, 1)
            self._file.write(array.tobytes())
            tensor.data_location = TensorProto.EXTERNAL
            place = {"location": self._location, "offset": offset, "length": array.nbytes}
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
        self.constants.append(tensor)
        return tensor.name

    def apply(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Add a node and give its result. `outputs` names its results if there are several."""
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        outputs = attributes.pop("outputs", [f"n{len(self.nodes)}"])
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs[0]

    def linear(self, x: str, *layers: str, bias: bool = False, **attributes: Any) -> str:
        """One or more layers that read the same input, with their results side by side."""
        weight = np.concatenate([self.weight(f"{layer}.weight") for layer in layers])
        rows, columns = weight.shape
        size = 64 if columns % 128 else 128
        blocks = np.pad(weight, [(0, 0), (0, -columns % size)]).reshape(rows, -1, size)
        scales = np.maximum(np.abs(blocks).max(2), 1e-12) / np.float32(127)
        inputs = [x, (blocks / scales[..., None] + 128.5).astype(np.uint8), scales]
        if bias:
            inputs += ["", "", np.concatenate([self.weight(f"{layer}.bias") for layer in layers])]
        sizes = {"K": columns, "N": rows, "bits": 8, "block_size": size, "accuracy_level": 4}
        return self.apply("MatMulNBits", *inputs, domain=_RUNTIME, **sizes, **attributes)


def _vision(graph: _Graph, config: dict[str, Any]) -> None:
    """`patches` (1, patches, pixels), row by row, to the picture's `tokens` (tokens, width)."""
    sizes, group, tower = config["vision_config"], config["scale_factor"], "model.vision_model"
    side = sizes["image_size"] // sizes["patch_size"]

    def norm(x: str, name: str) -> str:
        scale, shift = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        return graph.apply("LayerNormalization", x, scale, shift, epsilon=1e-6)

    kernel = graph.weight(f"{tower}.embeddings.patch_embedding.weight").transpose(2, 3, 1, 0)
    kernel = kernel.reshape(-1, kernel.shape[-1])
    places = graph.weight(f"{tower}.embeddings.position_embedding.weight")
    x = graph.apply("MatMul", graph.input("patches", [1, side**2, len(kernel)]), kernel)
    x = graph.apply("Add", x, places + graph.weight(f"{tower}.embeddings.patch_embedding.bias"))
    for index in range(sizes.get("num_hidden_layers", 12)):
        layer = f"{tower}.encoder.layers.{index}"
        y = norm(x, f"{layer}.layer_norm1")
        qkv = [graph.linear(y, f"{layer}.self_attn.{part}_proj", bias=True) for part in "qkv"]
        heads = sizes["num_attention_heads"]
        y = graph.apply("MultiHeadAttention", *qkv, domain=_RUNTIME, num_heads=heads)
        x = graph.apply("Add", x, graph.linear(y, f"{layer}.self_attn.out_proj", bias=True))
        y = graph.linear(norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp.fc1", bias=True)
        y = graph.apply("FastGelu", y, domain=_RUNTIME)
        x = graph.apply("Add", x, graph.linear(y, f"{layer}.mlp.fc2", bias=True))
    # Each square of patches becomes one token of the language model.
    x = norm(x, f"{tower}.post_layernorm")
    x = graph.apply("Reshape", x, np.array([side // group, group, side // group, -1], np.int64))
    x = graph.apply("Transpose", x, perm=[0, 2, 1, 3])
    x = graph.apply("Reshape", x, np.array([(side // group) ** 2, -1], np.int64))
    graph.linear(x, "model.connector.modality_projection.proj", outputs=[graph.output("tokens")])


def _language(graph: _Graph, config: dict[str, Any]) -> None:
    """`embeddings` (rows, new tokens, width) to the last token's `logits` (rows, vocabulary).

    `last` is each row's last position, and `length` is one more than the largest of them.
    """
    sizes, model = config["text_config"], "model.text_model"
    heads, shared, head = (
        sizes[k] for k in ("num_attention_heads", "num_key_value_heads", "head_dim")
    )

    def norm(x: str, name: str) -> str:
        scale = graph.weight(f"{name}.weight")
        return graph.apply("SimplifiedLayerNormalization", x, scale, epsilon=sizes["rms_norm_eps"])

    x = graph.input("embeddings", ["rows", "new", sizes["hidden_size"]])
    lengths = [
        graph.input("last", ["rows"], TensorProto.INT32),
        graph.input("length", [], TensorProto.INT32),
    ]
    angles = np.outer(np.arange(_POSITIONS), sizes["rope_theta"] ** -(np.arange(0, head, 2) / head))
    rotation = [graph.constant(wave(angles).astype(np.float32)) for wave in (np.cos, np.sin)]
    for index in range(sizes["num_hidden_layers"]):
        layer = f"{model}.layers.{index}"
        y = norm(x, f"{layer}.input_layernorm")
        y = graph.linear(y, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
        slots = (2 * index, 2 * index + 1)  # The layer's keys and its values.
        past = [graph.input(f"past{slot}", ["rows", shared, "room", head]) for slot in slots]
        y = graph.apply(
            "GroupQueryAttention",
            *(y, "", "", *past, *lengths, *rotation),
            outputs=[f"attention{index}", *(graph.output(f"present{slot}") for slot in slots)],
            domain=_RUNTIME,
            num_heads=heads,
            kv_num_heads=shared,
            do_rotary=1,
        )
        x = graph.apply("Add", x, graph.linear(y, f"{layer}.self_attn.o_proj"))
        y = norm(x, f"{layer}.post_attention_layernorm")
        gate = graph.linear(y, f"{layer}.mlp.gate_proj")
        gate = graph.apply("QuickGelu", gate, domain=_RUNTIME, alpha=1.0)  # This is SiLU.
        y = graph.apply("Mul", gate, graph.linear(y, f"{layer}.mlp.up_proj"))
        x = graph.apply("Add", x, graph.linear(y, f"{layer}.mlp.down_proj"))
    x = norm(graph.apply("Gather", x, np.array(-1, np.int64), axis=1), f"{model}.norm")
    graph.linear(x, "lm_head", outputs=[graph.output("logits")])


def convert(model: Path, folder: Path) -> None:
    """Write `vision.onnx` and `language.onnx` from a model's folder, each after its weights."""
    config = json.loads((model / "config.json").read_bytes())
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME, 1)]
    for name, build in (("vision", _vision), ("language", _language)):
        with (
            safe_open(model / "model.safetensors", "numpy") as weights,
            atomic(folder / f"{name}.data") as partial,
            partial.open("wb") as file,
        ):
            graph = _Graph(weights.get_tensor, file, f"{name}.data")
            build(graph, config)
        whole = helper.make_graph(graph.nodes, name, graph.inputs, graph.outputs, graph.constants)
        content = helper.make_model(whole, opset_imports=opsets, ir_version=10).SerializeToString()
        write_bytes(folder / f"{name}.onnx", content)
