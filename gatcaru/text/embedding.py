"""Sentences as unit vectors whose cosine says how alike their meanings are."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gatcaru.hub import fetch, loading

MODEL = "sentence-transformers/all-MiniLM-L6-v2"

Embed = Callable[[Sequence[str]], np.ndarray]

_BATCH = 64


class Embedder:
    """Loads its model on first use. It is small enough to stay on the CPU."""

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        import torch

        tokenizer, model = self._parts
        parts = []
        for start in range(0, len(texts), _BATCH):
            batch = list(texts[start : start + _BATCH])
            inputs = tokenizer(
                batch, padding=True, truncation=True, max_length=256, return_tensors="pt"
            )
            with torch.inference_mode():
                states = model(**inputs).last_hidden_state
            parts.append((states * inputs["attention_mask"][..., None]).sum(1))
        return torch.nn.functional.normalize(torch.cat(parts)).numpy()

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        folder = fetch(MODEL)
        with loading(MODEL, "a sentence encoder"):
            from transformers import AutoModel, AutoTokenizer

            return AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).eval()
