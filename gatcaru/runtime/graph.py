"""Writing a network as an ONNX graph, with its linear layers in eight bits.

Integer products are quickest with one scale for each token and one for each output. But a few
channels of a transformer are hundreds of times as large as the rest, and would take the whole
range. So a layer's input and its weights are both turned by a Hadamard matrix, which spreads each
channel over its neighbours and leaves their product as it was.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper

from gatcaru.files import atomic, write_bytes

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

Weights = Callable[[str], np.ndarray]
"""Gives a model's array by its name."""

_PAGE = 4096
_BLOCK = 32  # The channels that are mixed. More cost time, and are no more exact.
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]]) / np.sqrt(2)] * 5).astype(np.float32)


class Graph:
    """A graph under construction. Each method returns the name of the value that it adds."""

    def __init__(self, weight: Weights, file: BinaryIO, location: str) -> None:
        self.weight, self._file, self._location = weight, file, location
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self._small: dict[object, str] = {}
        self._quantised: dict[str, tuple[str, str]] = {}

    def input(self, name: str, shape: list[Any], kind: int = TensorProto.FLOAT) -> str:
        """An input. A size in `shape` that is a string may vary."""
        self.inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, x: str | None = None) -> str:
        """An output: the value `x`, or else one that a node will give under this name."""
        self.outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        return self.apply("Identity", x, outputs=[name]) if x else name

    def constant(self, array: np.ndarray) -> str:
        """A constant. Large ones go straight into the file of weights."""
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=f"c{len(self.constants)}", data_type=kind, dims=array.shape)
        if array.nbytes <= _PAGE:
            tensor.raw_data = array.tobytes()
            name = self._small.setdefault((kind, array.shape, tensor.raw_data), tensor.name)
            if name != tensor.name:
                return name
        else:
            offset = self._file.seek(-self._file.tell() % _PAGE, 1)
            self._file.write(array.tobytes())
            tensor.data_location = TensorProto.EXTERNAL
            place = {"location": self._location, "offset": offset, "length": array.nbytes}
            for key, value in place.items():
                tensor.external_data.add(key=key, value=str(value))
        self.constants.append(tensor)
        return tensor.name

    def apply(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """A node. Inputs that are not names are constants. `outputs` names several results."""
        names = [x if isinstance(x, str) else self.constant(np.asarray(x)) for x in inputs]
        outputs = attributes.pop("outputs", [f"n{len(self.nodes)}"])
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs[0]

    def linear(self, x: str, *layers: str, bias: bool = False, balance: bool = False) -> str:
        """One or more layers that read `x` (tokens, width), with their results side by side.

        With `balance`, each channel's size is first shared between the input and the weights,
        which suits a layer that follows a normalisation with very uneven gains.
        """
        weight = np.concatenate([self.weight(f"{layer}.weight") for layer in layers])
        if balance:
            shares = np.sqrt(np.maximum(np.linalg.norm(weight, axis=0), np.float32(1e-6)))
            x, weight = self.apply("Mul", x, shares), weight / shares
        turned = weight.reshape(-1, _BLOCK) @ _HADAMARD
        levels, steps = round_weights(turned.reshape(weight.shape))
        if x not in self._quantised:
            self._quantised[x] = self._quantise(x, weight.shape[1])
        tokens, scales = self._quantised[x]
        inputs = tokens, levels.T, scales, steps, np.uint8(128), np.int8(0)
        y = self.apply("MatMulIntegerToFloat", *inputs, domain=RUNTIME)
        biases = [self.weight(f"{layer}.bias") for layer in layers if bias]
        return self.apply("Add", y, np.concatenate(biases)) if bias else y

    def layer_norm(self, x: str, layer: str, epsilon: float) -> str:
        """The named layer normalisation."""
        scale, shift = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        return self.apply("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def self_attention(self, x: str, layer: str, heads: int, biased: str = "qkv") -> str:
        """Attention among tokens (tokens, width), under transformers' usual names."""
        parts = [self.linear(x, f"{layer}.{part}_proj", bias=part in biased) for part in "qkv"]
        batched = [self.apply("Unsqueeze", part, [0]) for part in parts]
        y = self.apply("MultiHeadAttention", *batched, domain=RUNTIME, num_heads=heads)
        return self.linear(self.apply("Squeeze", y, [0]), f"{layer}.out_proj", bias=True)

    def _quantise(self, x: str, width: int) -> tuple[str, str]:
        """The turned tokens in eight bits around 128, and each one's scale (tokens, 1)."""
        x = self.apply("MatMul", self.apply("Reshape", x, [-1, _BLOCK]), _HADAMARD)
        x = self.apply("Reshape", x, [-1, width])
        peaks = self.apply("ReduceMax", self.apply("Abs", x), [1], keepdims=0)
        scales = self.apply("Mul", peaks, np.float32(1 / 127))
        middles = self.apply("Expand", np.uint8(128), self.apply("Shape", scales))
        tokens = self.apply("QuantizeLinear", x, scales, middles, axis=0)
        return tokens, self.apply("Unsqueeze", scales, [1])


def round_weights(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix (outputs, inputs) in eight bits, and the size of a step for each output.

    Without VNNI, x86 adds the products of two neighbouring weights in 16 bits. So that this cannot
    overflow, their sum stays within eight bits too.
    """
    peaks = np.maximum(np.abs(weight).max(1), np.abs(weight[:, ::2] + weight[:, 1::2]).max(1))
    steps = np.maximum(peaks, 1e-12) / np.float32(127)
    return (weight / steps[:, None]).round().astype(np.int8), steps


@contextmanager
def writing_graph(path: Path, weight: Weights) -> Iterator[Graph]:
    """Yield an empty graph. It is written to `path` at the end, after its file of weights."""
    data = path.with_suffix(".data")
    with atomic(data) as partial, partial.open("wb") as file:
        yield (graph := Graph(weight, file, data.name))
    whole = helper.make_graph(graph.nodes, path.stem, graph.inputs, graph.outputs, graph.constants)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME, 1)]
    model = helper.make_model(whole, opset_imports=opsets, ir_version=10)
    write_bytes(path, model.SerializeToString())
