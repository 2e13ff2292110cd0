"""SigLIP 2, which embeds pictures and texts in one space. Its two towers load separately."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from gatcaru.errors import DamagedError, GatcaruError
from gatcaru.files import cache_folder, digest
from gatcaru.hub import REVISIONS, fetch
from gatcaru.tensorfile import TensorFile
from gatcaru.text.transformer import SIGLIP, Transformer, unit_length

MODEL = "google/siglip2-base-patch16-224"
SIZE = 224
"""The side of the frames that it takes, in pixels."""

_PATCH, _TOKENS = 16, 64


class SiglipImages:
    """The image tower. It loads on first use.

    Args:
        device: A torch device, or `auto`.
        revision: A commit of the model; by default the pinned one.
        exact: Use float32 even where sixteen bits are faster.

    Example:
        >>> likeness = SiglipImages()(frames) @ SiglipTexts()(["a dog jumps"]).T
    """

    def __init__(
        self, device: str = "auto", revision: str | None = None, *, exact: bool = False
    ) -> None:
        self._device, self._revision, self._exact = device, revision, exact

    def __call__(self, frames: np.ndarray) -> np.ndarray:
        """RGB frames (n, 224, 224, 3) of uint8 to unit vectors (n, 768)."""
        return self.encode(frames)[0]

    def encode(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The frames' embeddings, and the mean of each frame's patch tokens, both (n, 768)."""
        tower, side = self._tower, SIZE // _PATCH
        patches = frames.reshape(-1, side, _PATCH, side, _PATCH, 3).transpose(0, 1, 3, 5, 2, 4)
        pixels = tower.array(patches.reshape(len(frames), side * side, -1) / np.float32(127.5) - 1)
        tokens = tower.linear("embeddings.patch_embedding", pixels)
        tokens = tower(tokens + tower.weight("embeddings.position_embedding.weight"))
        tokens = tower.norm("post_layernorm", tokens)
        # One learned query attends to the tokens.
        weights = tower.weight("head.attention.in_proj_weight").chunk(3)
        biases = tower.weight("head.attention.in_proj_bias").chunk(3)
        inputs = tower.weight("head.probe").expand(len(frames), -1, -1), tokens, tokens
        query, key, value = (x @ w.T + b for x, w, b in zip(inputs, weights, biases, strict=True))
        pooled = tower.linear("head.attention.out_proj", tower.attend(query, key, value))
        pooled = pooled + tower.feed_forward("head.", tower.norm("head.layernorm", pooled))
        return unit_length(tower.numpy(pooled[:, 0])), tower.numpy(tokens).mean(1)

    @cached_property
    def _tower(self) -> Transformer:
        return _tower("vision_model.", self._revision, self._device, self._exact)


class SiglipTexts:
    """The text tower. It loads on first use, and without torch, so that a query is quick.

    Args:
        revision: A commit of the model; by default the pinned one.
    """

    def __init__(self, revision: str | None = None) -> None:
        self._revision = revision

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Texts to unit vectors (n, 768). Only a text's first 64 tokens count."""
        tower = self._tower
        # It was trained on lower case, and on padding that attention sees.
        ids = np.array([self._tokenizer.encode(text.lower()).ids for text in texts])
        tokens = tower.lookup("embeddings.token_embedding.weight", ids)
        tokens = tower(tokens + tower.weight("embeddings.position_embedding.weight"))
        return unit_length(tower.linear("head", tower.norm("final_layer_norm", tokens[:, -1])))

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(fetch(MODEL, self._revision) / "tokenizer.json"))
        tokenizer.enable_truncation(_TOKENS)
        tokenizer.enable_padding(length=_TOKENS)
        return tokenizer

    @cached_property
    def _tower(self) -> Transformer:
        return _tower("text_model.", self._revision, None, True)


def embed_phrases(phrases: Sequence[str], revision: str | None) -> np.ndarray:
    """The vectors of a model's fixed phrases. The cache keeps them, which spares the text tower."""
    name = f"phrases-{digest(phrases, revision or REVISIONS[MODEL])}.safetensors"
    file = TensorFile(cache_folder() / "models" / name, "")
    with suppress(DamagedError), file.checked():
        return file.read()["vectors"]
    vectors = SiglipTexts(revision)(phrases)
    with suppress(GatcaruError):
        file.write({}, {"vectors": vectors})
    return vectors


def _tower(prefix: str, revision: str | None, device: str | None, exact: bool) -> Transformer:
    path = fetch(MODEL, revision) / "model.safetensors"
    return Transformer(
        path, prefix, SIGLIP, layers=12, heads=12, epsilon=1e-6, device=device, exact=exact
    )
