"""SmolVLM on a GPU, through transformers. Its methods are those of `OnnxNetwork`."""

from collections.abc import Generator, Sequence
from pathlib import Path

import numpy as np
import torch

from gatcaru.devices import fast_dtype


class TorchNetwork:
    """The vision tower and the language model of the SmolVLM in `folder`."""

    def __init__(self, folder: Path, device: torch.device) -> None:
        from transformers import SmolVLMForConditionalGeneration

        model = SmolVLMForConditionalGeneration.from_pretrained(folder, dtype=fast_dtype(device))
        self._model = model.to(device).eval().requires_grad_(False)
        self._parts, self._device = model.model, device

    def see(self, pixels: np.ndarray) -> np.ndarray:
        """A square picture (side, side, 3), from -1 to 1, to its embeddings (tokens, width)."""
        picture = torch.tensor(pixels).permute(2, 0, 1).to(self._device, self._model.dtype)
        states = self._parts.vision_model(picture[None]).last_hidden_state
        return self._parts.connector(states)[0].float().cpu().numpy()

    def embed(self, tokens: Sequence[int]) -> np.ndarray:
        """The embeddings (tokens, width) of a text."""
        return self._parts.text_model.embed_tokens.weight[list(tokens)].float().cpu().numpy()

    def begin(self, embeddings: np.ndarray, prompt: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """A context, and the logits after a first prompt. A GPU soon reads a context again."""
        return embeddings, next(self.predict([embeddings], prompt, 1))[0]

    def predict(
        self, contexts: Sequence[np.ndarray], prompt: Sequence[int], steps: int
    ) -> Generator[np.ndarray, Sequence[int]]:
        """Yield the logits (contexts, vocabulary) after the prompt, and after each token sent."""
        language, cache, question = self._parts.text_model, None, self.embed(prompt)
        whole = np.stack([np.concatenate([context, question]) for context in contexts])
        new = torch.from_numpy(whole).to(self._device, self._model.dtype)
        for _ in range(steps):
            output = language(inputs_embeds=new, cache=cache, use_cache=True)
            logits = self._model.lm_head(output.last_hidden_state[:, -1])
            tokens = yield logits.float().cpu().numpy()
            new, cache = language.embed_tokens.weight[list(tokens)][:, None], output.cache
