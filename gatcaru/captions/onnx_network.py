"""SmolVLM on a CPU: eight-bit weights on ONNX Runtime, converted once and kept in the cache."""

import json
import logging
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf, RuntimeException
from safetensors import safe_open

from gatcaru.errors import GatcaruError
from gatcaru.files import cache_folder, sweep

logger = logging.getLogger(__name__)

_GRAPHS_VERSION = 1


class OnnxNetwork:
    """The vision tower and the language model of the SmolVLM in `folder`."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._weights = folder / "model.safetensors"
        config = json.loads((folder / "config.json").read_bytes())
        self._patch, sizes = config["vision_config"]["patch_size"], config["text_config"]
        self._slots, self._heads = 2 * sizes["num_hidden_layers"], sizes["num_key_value_heads"]
        self._head_size = sizes["head_dim"]
        self._vision, self._language = _sessions(folder, threads)

    def see(self, pixels: np.ndarray) -> np.ndarray:
        """A square picture (side, side, 3), from -1 to 1, to its embeddings (tokens, width)."""
        count = len(pixels) // self._patch
        patches = pixels.reshape(count, self._patch, count, -1).transpose(0, 2, 1, 3)
        return self._vision.run(None, {"patches": patches.reshape(1, count**2, -1)})[0]

    def embed(self, tokens: Sequence[int]) -> np.ndarray:
        """The embeddings (tokens, width) of a text."""
        with safe_open(self._weights, "numpy") as file:  # Only these rows are read.
            table = file.get_slice("model.text_model.embed_tokens.weight")
            return np.concatenate([table[token : token + 1] for token in tokens])

    def begin(self, embeddings: np.ndarray) -> np.ndarray:
        """Read the start (tokens, width) of a conversation, and give it as a context."""
        cache = np.zeros((self._slots, 1, self._heads, len(embeddings), self._head_size), "f4")
        self._run(embeddings[None], len(embeddings), cache)
        return cache

    def predict(
        self, contexts: Sequence[np.ndarray], prompt: Sequence[int], steps: int
    ) -> Generator[np.ndarray, Sequence[int], None]:
        """Continue contexts of one length with a prompt, and then with the tokens that are sent.

        Yields the logits (contexts, vocabulary) of the next token, at most `steps` times.
        """
        start, embeddings = contexts[0].shape[3], self.embed(prompt)[None]
        length = start + len(prompt)
        shape = self._slots, len(contexts), self._heads, length + steps, self._head_size
        cache, first = np.zeros(shape, np.float32), []
        for row, context in enumerate(contexts):  # The runtime continues only one prompt at a time.
            cache[:, row : row + 1, :, :start] = context
            first.append(self._run(embeddings, length, cache[:, row : row + 1]))
        logits = np.concatenate(first)
        for _ in range(steps):
            tokens = yield logits
            length += 1
            logits = self._run(self.embed(tokens)[:, None], length, cache)

    def _run(self, embeddings: np.ndarray, length: int, cache: np.ndarray) -> np.ndarray:
        """Read tokens that bring each row to `length`. Their keys and values join the cache."""
        last = np.full(len(embeddings), length - 1, np.int32)
        inputs = {"embeddings": embeddings, "last": last, "length": np.array(length, np.int32)}
        binding = self._language.io_binding()
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        binding.bind_output("logits")
        for slot, array in enumerate(cache):  # One buffer for both, so that nothing is copied.
            place = "cpu", 0, np.float32, array.shape, array.ctypes.data
            binding.bind_input(f"past{slot}", *place)
            binding.bind_output(f"present{slot}", *place)
        self._language.run_with_iobinding(binding)
        return binding.get_outputs()[0].numpy().copy()


def _sessions(model: Path, threads: int) -> list[onnxruntime.InferenceSession]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")

    def load(folder: Path) -> list[onnxruntime.InferenceSession]:
        paths = (folder.resolve() / f"{name}.onnx" for name in ("vision", "language"))
        return [onnxruntime.InferenceSession(p, options, ["CPUExecutionProvider"]) for p in paths]

    folder = cache_folder() / "models" / f"smolvlm-int8-{model.name[:12]}-{_GRAPHS_VERSION}"
    with suppress(OSError, Fail, InvalidProtobuf, RuntimeException):  # Damaged: make it again.
        if (folder / "language.onnx").exists():
            return load(folder)
    from gatcaru.captions.onnx_graphs import convert

    try:
        sweep(folder)
        convert(model, folder)
    except GatcaruError as error:
        logger.warning("%s Until then, the captioner is prepared on every run.", error)
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            convert(model, Path(scratch))
            return load(Path(scratch))
    return load(folder)
