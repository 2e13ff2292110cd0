"""Sentences as unit vectors whose cosine says how alike their meanings are."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gatcaru.config.features import SENTENCE_ENCODER
from gatcaru.hub import fetch, loading
from gatcaru.text.tokens import TextTokenizer
from gatcaru.text.transformer import BERT, Transformer, unit_length

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
"""The encoder that caption R@1 is defined with."""

Embed = Callable[[Sequence[str]], np.ndarray]

_MAX_TOKENS = 128
_BATCH_TOKENS = 1024
_QUERY_TOKENS = 256  # So few take NumPy less time than importing torch does.


class Embedder:
    """A sentence encoder with mean pooling. It loads on first use.

    Args:
        name: A sentence-transformers model of the BERT architecture, or its folder.
        revision: A commit of the model; by default the pinned one.
        device: A torch device, or `auto`.

    Example:
        >>> one, other = Embedder()(["The dog barks.", "Der Hund bellt."])
        >>> bool(one @ other > 0.8)
        True
    """

    def __init__(
        self, name: str = SENTENCE_ENCODER, revision: str | None = None, device: str = "cpu"
    ) -> None:
        self.name, self._revision, self._device = name, revision, device
        self._models: dict[str | None, Transformer] = {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Texts to unit vectors (n, size). Only a text's first 128 tokens count."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        with loading(self.name, "a sentence encoder of the BERT architecture"):
            tokens = self._tokenize(list(rows))
            vectors = np.zeros((len(rows), self._settings["hidden_size"]), np.float32)
            model = self._model(self._device if sum(map(len, tokens)) > _QUERY_TOKENS else None)
            for batch in _batches([len(ids) for ids in tokens]):
                vectors[batch] = _encode(model, [tokens[row] for row in batch])
        return vectors[[rows[text] for text in texts]]

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        """Each text's length in tokens, without the marks of its start and end."""
        return [len(tokens) - 2 for tokens in self._tokenize(texts)]

    @cached_property
    def _folder(self) -> Path:
        return fetch(self.name, self._revision)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        settings = json.loads((self._folder / "config.json").read_bytes())
        if settings["model_type"] != "bert":
            raise ValueError(f"it is {settings['model_type']}")
        return settings

    @cached_property
    def _tokenize(self) -> TextTokenizer:
        return TextTokenizer(self._folder / "tokenizer.json", _MAX_TOKENS)

    def _model(self, device: str | None) -> Transformer:
        if device not in self._models:
            self._models[device] = Transformer(
                self._folder / "model.safetensors",
                "",
                BERT,
                layers=self._settings["num_hidden_layers"],
                heads=self._settings["num_attention_heads"],
                epsilon=self._settings["layer_norm_eps"],
                device=device,
            )
        return self._models[device]


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Groups of texts of about one length, longest first, so that little is padding."""
    order, start = np.argsort(lengths, kind="stable")[::-1].tolist(), 0
    while start < len(order):
        batch = order[start : start + _BATCH_TOKENS // lengths[order[start]]]
        yield batch
        start += len(batch)


def _encode(model: Transformer, tokens: list[list[int]]) -> np.ndarray:
    real = np.arange(len(tokens[0])) < np.array([len(ids) for ids in tokens])[:, None]
    ids = np.zeros(real.shape, int)
    ids[real] = np.concatenate(tokens)
    x = model.lookup("embeddings.word_embeddings.weight", ids)
    x = x + model.weight("embeddings.position_embeddings.weight")[: len(tokens[0])]
    x = x + model.weight("embeddings.token_type_embeddings.weight")[0]
    states = model.numpy(model(model.norm("embeddings.LayerNorm", x), real))
    return unit_length((states * real[..., None]).sum(1))
