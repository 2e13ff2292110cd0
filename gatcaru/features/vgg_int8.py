"""VGG16's convolutions in eight bits on ONNX Runtime: twice as fast as float32 on a CPU."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from safetensors import safe_open

from gatcaru.errors import GatcaruError
from gatcaru.files import cache_folder, write_bytes

MEAN = np.array([0.485, 0.456, 0.406], np.float32)
STD = np.array([0.229, 0.224, 0.225], np.float32)

# Each convolution's index, and the activation that becomes 255: 1.1 times the peak that nine
# pictures in ten stay under, measured on frames of web videos.
_CEILINGS = {
    **{0: 19, 2: 36, 5: 44, 7: 73, 10: 91, 12: 108, 14: 122},
    **{17: 119, 19: 91, 21: 72, 24: 51, 26: 36, 28: 25},
}
_POOLED = (2, 7, 14, 21)
_TAPPED = (21, 28)
_LEVELS = 63  # Without VNNI, x86 sums two products in 16 bits, which eight-bit weights overflow.


class Int8Vgg:
    """A backbone from frames (n, size, size, 3) to conv5_3's maps and the mean of pool4's."""

    def __init__(self, folder: Path, threads: int) -> None:
        path = cache_folder() / "models" / f"vgg16-int8-{folder.name[:12]}.onnx"
        try:
            model = path.read_bytes()
        except OSError:
            model = _quantise(folder / "model.safetensors")
            with suppress(GatcaruError):  # The cache only saves time.
                write_bytes(path, model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # We decode too.
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        pixels = ((frames / np.float32(255) - MEAN) / STD).transpose(0, 3, 1, 2)
        middle, maps = self._session.run(None, {"pixels": pixels})
        return {"picture": maps.astype(np.float16), "texture": middle.mean((2, 3)).astype("f2")}


def _round_kernels(weights: np.ndarray) -> np.ndarray:
    """Round so that each 3x3 kernel keeps its sum, which is most of what smooth maps feel."""
    kernels = weights.reshape(-1, 9)
    rounded = kernels.round()
    errors = kernels - rounded
    owed = errors.sum(1, keepdims=True).round()
    nearest_first = (-errors * np.sign(owed)).argsort(1).argsort(1)
    rounded += np.sign(owed) * (nearest_first < np.abs(owed))
    return rounded.clip(-_LEVELS - 1, _LEVELS + 1).astype(np.int8).reshape(weights.shape)


def _quantise(weights_path: Path) -> bytes:
    from onnx import NodeProto, TensorProto, helper, numpy_helper

    constants: list[TensorProto] = []
    nodes: list[NodeProto] = []
    latest = "pixels"
    outputs = []

    def apply(operator: str, *arguments: np.ndarray | np.generic, **attributes: Any) -> None:
        nonlocal latest
        inputs, result = [latest], f"layer{len(nodes)}"
        for argument in arguments:
            inputs.append(f"constant{len(constants)}")
            constants.append(numpy_helper.from_array(np.asarray(argument), inputs[-1]))
        nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        if operator == "DequantizeLinear":
            outputs.append(helper.make_tensor_value_info(result, TensorProto.FLOAT, None))
        else:
            latest = result

    scale, zero = np.float32(2.65 / 127), np.uint8(128)  # Normalised pixels lie within 2.65.
    apply("QuantizeLinear", scale, zero)
    with safe_open(weights_path, "numpy") as file:
        for index, ceiling in _CEILINGS.items():
            weight = file.get_tensor(f"features.{index}.weight")
            steps = np.abs(weight).max((1, 2, 3)) / np.float32(_LEVELS)
            kernels = _round_kernels(weight / steps[:, None, None, None])
            bias = (file.get_tensor(f"features.{index}.bias") / steps / scale).round()
            before = scale, zero
            scale, zero = np.float32(ceiling / 255), np.uint8(0)  # Clipping at 0 is the ReLU.
            quantised = kernels, steps, np.zeros(len(steps), np.int8)
            apply("QLinearConv", *before, *quantised, scale, zero, bias.astype("i4"), pads=[1] * 4)
            if index in _POOLED:
                apply("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
            if index in _TAPPED:
                apply("DequantizeLinear", scale, zero)
    graph = helper.make_graph(
        nodes,
        "vgg16",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, ["n", 3, "h", "w"])],
        outputs,
        constants,
    )
    opsets = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()
