"""SmolVLM on a CPU: eight-bit weights on ONNX Runtime, converted once and kept in the cache."""

import json
from collections.abc import Generator, Sequence
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from safetensors import safe_open

from gatcaru.runtime.sessions import cached_session

_GRAPHS_VERSION = 2


class OnnxNetwork:
    """The vision tower and the language model of the SmolVLM in `folder`."""

    def __init__(self, folder: Path, threads: int) -> None:
        self._weights = safe_open(folder / "model.safetensors", "numpy")
        config = json.loads((folder / "config.json").read_bytes())
        self._patch, sizes = config["vision_config"]["patch_size"], config["text_config"]
        self._slots, self._heads = 2 * sizes["num_hidden_layers"], sizes["num_key_value_heads"]
        self._head_size = sizes["head_dim"]
        self._vision = _session(folder, "vision", threads)
        self._language = _session(folder, "language", threads)

    def see(self, pixels: np.ndarray) -> np.ndarray:
        """A square picture (side, side, 3), from -1 to 1, to its embeddings (tokens, width)."""
        count = len(pixels) // self._patch
        patches = pixels.reshape(count, self._patch, count, -1).transpose(0, 2, 1, 3)
        return self._vision.run(None, {"patches": patches.reshape(count**2, -1)})[0]

    def embed(self, tokens: Sequence[int]) -> np.ndarray:
        """The embeddings (tokens, width) of a text."""
        table = self._weights.get_slice("model.text_model.embed_tokens.weight")
        return np.concatenate([table[token : token + 1] for token in tokens])  # Reads only these.

    def begin(self, embeddings: np.ndarray, prompt: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Read the start (tokens, width) of a conversation and a first prompt, in one pass.

        Returns that start as a context, and the logits (vocabulary,) after the prompt.
        """
        whole = np.concatenate([embeddings, self.embed(prompt)])
        cache = np.zeros((self._slots, 1, self._heads, len(whole), self._head_size), np.float32)
        logits = self._run(whole[None], len(whole), cache)
        return cache[:, :, :, : len(embeddings)], logits[0]

    def predict(
        self, contexts: Sequence[np.ndarray], prompt: Sequence[int], steps: int
    ) -> Generator[np.ndarray, Sequence[int]]:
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


def _session(model: Path, part: str, threads: int) -> InferenceSession:
    def write(path: Path) -> None:
        from gatcaru.captions.onnx_graphs import convert

        convert(model, path)

    name = f"smolvlm-int8-{model.name[:12]}-{_GRAPHS_VERSION}/{part}.onnx"
    return cached_session(name, write, threads, alone=True)
