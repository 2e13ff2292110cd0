"""The default captioner: SmolVLM2, with a small picture, a trained adapter and guidance."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice

import torch
from torch import Tensor, nn

from gatcaru.captions.captioner import Stills
from gatcaru.captions.low_resolution import encode_small
from gatcaru.captions.tidy import tidy
from gatcaru.checkpoint import SHIPPED
from gatcaru.devices import fast_dtype, pick_device
from gatcaru.hub import fetch, loading
from gatcaru.tensorfile import TensorFile

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
ADAPTER = TensorFile(SHIPPED / "captioner.safetensors", "Install gatcaru again.")

# The model's chat template, filled in. The answer is begun for it, or it would ramble.
_REQUEST = "What is happening?<end_of_utterance>\nAssistant: In this video,"
_BEFORE = "<|im_start|>User:"
_PICTURE = "<fake_token_around_image><global-img>"
_AFTER = f"<fake_token_around_image>{_REQUEST}"
BLIND = f"{_BEFORE} {_REQUEST}"

_GUIDANCE = 1.5  # Favours the words that the picture makes likelier than they are without it.
_BATCH = 32
_MAX_TOKENS = 18


class SmolVlm:
    """The pretrained model, not yet adapted."""

    def __init__(self, device: str) -> None:
        self.device = pick_device(device)
        folder = fetch(MODEL)
        with loading(MODEL, "an image-text model"):
            from transformers import PreTrainedTokenizerFast, SmolVLMForConditionalGeneration

            self.tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
            model = SmolVLMForConditionalGeneration.from_pretrained(
                folder, dtype=fast_dtype(self.device)
            )
        self.model = model.to(self.device).eval().requires_grad_(False)
        self.language = model.model.text_model

    def adapt(self, adapter: Mapping[str, Tensor]) -> None:
        """Add a low-rank term, `NAME/up` times `NAME/down`, to each layer that is named.

        It is not merged into the weights, where 16 bits would round most of it away.
        """
        for name, layer in self.language.named_modules():
            if f"{name}/up" in adapter:
                down, up = (adapter[f"{name}/{end}"].to(layer.weight) for end in ("down", "up"))
                layer.register_forward_hook(partial(_add_term, down, up))

    def tokens(self, text: str) -> Tensor:
        """The numbers of a text's tokens."""
        numbers = self.tokenizer.encode(text, add_special_tokens=False)
        return torch.tensor(numbers, device=self.device)

    @torch.no_grad()
    def prompt(self, stills: Stills) -> Tensor:
        """The embedded request (tokens, width) to describe a scene."""
        parts = self.model.model
        before, picture, after = (
            self.language.embed_tokens(self.tokens(text)) for text in (_BEFORE, _PICTURE, _AFTER)
        )
        seen = [
            torch.cat([picture, *parts.connector(encode_small(parts.vision_model, s))])
            for s in stills
        ]
        return torch.cat([before, *seen, after])

    def describe(self, scenes: Iterable[Stills]) -> Iterator[str]:
        """One sentence for each scene."""
        prompts = map(self.prompt, scenes)
        while batch := list(islice(prompts, _BATCH)):
            answers = {  # Prompts of one length go together, so that none is padded.
                length: iter(self.answer(torch.stack([p for p in batch if len(p) == length])))
                for length in set(map(len, batch))
            }
            yield from (next(answers[len(prompt)]) for prompt in batch)

    @torch.inference_mode()
    def answer(self, prompts: Tensor) -> list[str]:
        """One sentence for each of the prompts (n, tokens, width)."""
        from transformers import UnbatchedClassifierFreeGuidanceLogitsProcessor as Guide

        guide = Guide(_GUIDANCE, self.model, self.tokens(BLIND).expand(len(prompts), -1))

        def guided(written: Tensor, scores: Tensor) -> Tensor:
            moved = guide(written, scores)  # Also for the first word, to read its own prompt.
            return moved if written.shape[1] else scores  # Or the opening article would be lost.

        ends = self.tokens(".<end_of_utterance>").tolist()
        rows = self.model.generate(
            inputs_embeds=prompts,
            attention_mask=prompts.new_ones(prompts.shape[:2], dtype=torch.long),
            logits_processor=[guided],
            max_new_tokens=_MAX_TOKENS,
            eos_token_id=ends,
            pad_token_id=ends[-1],
        ).tolist()
        return [
            tidy(self.tokenizer.decode(row, skip_special_tokens=True), finished=row[-1] in ends)
            for row in rows
        ]


def load_tuned(device: str) -> SmolVlm:
    """The model with the shipped adapter."""
    captioner = SmolVlm(device)
    captioner.adapt({name: torch.tensor(array) for name, array in ADAPTER.read().items()})
    return captioner


def _add_term(down: Tensor, up: Tensor, _: nn.Module, inputs: tuple[Tensor], y: Tensor) -> Tensor:
    return y + inputs[0] @ down.T @ up.T
