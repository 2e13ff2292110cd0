"""VGG16's convolutions in eight bits on ONNX Runtime: twice as fast as float32 on a CPU."""

from functools import partial
from pathlib import Path

import numpy as np
from safetensors import safe_open

from gatcaru.runtime.sessions import cached_session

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
        name = f"vgg16-int8-{folder.name[:12]}-2/convolutions.onnx"
        self._session = cached_session(name, partial(_convert, folder), threads)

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


def _convert(folder: Path, path: Path) -> None:
    from gatcaru.runtime.graph import writing_graph

    with (
        safe_open(folder / "model.safetensors", "numpy") as file,
        writing_graph(path, file.get_tensor) as graph,
    ):
        scale, zero = np.float32(2.65 / 127), np.uint8(128)  # Normalised pixels lie within 2.65.
        x = graph.apply("QuantizeLinear", graph.input("pixels", ["n", 3, "h", "w"]), scale, zero)
        for index, ceiling in _CEILINGS.items():
            weight = graph.weight(f"features.{index}.weight")
            steps = np.abs(weight).max((1, 2, 3)) / np.float32(_LEVELS)
            kernels = _round_kernels(weight / steps[:, None, None, None])
            bias = (graph.weight(f"features.{index}.bias") / steps / scale).round().astype("i4")
            inputs = x, scale, zero, kernels, steps, np.zeros(len(steps), np.int8)
            scale, zero = np.float32(ceiling / 255), np.uint8(0)  # Clipping at 0 is the ReLU.
            x = graph.apply("QLinearConv", *inputs, scale, zero, bias, pads=[1] * 4)
            if index in _POOLED:
                x = graph.apply("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
            if index in _TAPPED:
                graph.output(f"layer{index}", graph.apply("DequantizeLinear", x, scale, zero))
