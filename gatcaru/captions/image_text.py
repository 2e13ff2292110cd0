"""Captions from any image-text model that a user names, through its own processor."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageOps

from gatcaru.captions.captioner import STILL_SIDE, Stills
from gatcaru.captions.tidy import tidy
from gatcaru.devices import fast_dtype, pick_device
from gatcaru.hub import fetch, loading

QUESTION = "What is happening? Answer in under ten words."
OPENING = "In this video,"
"""The answer is begun for the model, which otherwise rambles."""

_BATCH = 8
_MAX_TOKENS = 20


class ImageTextModel:
    """`name` is a Hugging Face name or a local folder."""

    def __init__(self, name: str, device: str) -> None:
        self.name = name
        self.device = pick_device(device)
        self.dtype = fast_dtype(self.device)
        folder = fetch(self.name)
        with loading(self.name, "an image-text model"):
            from transformers import AutoModelForImageTextToText, AutoProcessor

            self.processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
            model = AutoModelForImageTextToText.from_pretrained(
                folder, dtype=self.dtype, trust_remote_code=False, use_safetensors=True
            )
            self.processor.tokenizer.padding_side = "left"
            images = self.processor.image_processor
        self.model = model.to(self.device).eval()
        if hasattr(images, "do_image_splitting"):  # Tiles cost 13 to 17 times as much.
            images.do_image_splitting = False
            if "longest_edge" in dict(getattr(images, "max_image_size", None) or {}):
                images.size = images.max_image_size

    def describe(self, scenes: Iterable[Stills]) -> Iterator[str]:
        """One sentence for each scene, from its first still: many models take only one."""
        pictures = (letterbox(stills[0]) for stills in scenes)
        while batch := list(islice(pictures, _BATCH)):
            with loading(self.name, "an image-text model"):
                captions = self._describe(batch)
            yield from captions

    @torch.inference_mode()
    def _describe(self, pictures: list[Image.Image]) -> list[str]:
        inputs = self._inputs(pictures).to(self.device, self.dtype)
        tokenizer = self.processor.tokenizer
        usual = self.model.generation_config.eos_token_id
        ends = {*np.ravel([usual or []]).tolist(), tokenizer.eos_token_id, tokenizer.sep_token_id}
        ends |= {tokenizer.convert_tokens_to_ids(".")}
        chats = "input_ids" in inputs
        tokens = self.model.generate(
            **inputs,
            max_new_tokens=_MAX_TOKENS,
            do_sample=False,
            **({"eos_token_id": sorted(ends - {None})} if chats else {}),
        )
        if chats and not self.model.config.is_encoder_decoder:
            tokens = tokens[:, inputs["input_ids"].shape[1] :]
        answers = tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [
            tidy(answer, finished=row[-1] in ends | {tokenizer.pad_token_id})
            for answer, row in zip(answers, tokens.tolist(), strict=True)
        ]

    def _inputs(self, pictures: list[Image.Image]) -> Any:
        if not getattr(self.processor, "chat_template", None):  # It only captions.
            return self.processor(images=pictures, return_tensors="pt")
        content = [{"type": "image"}, {"type": "text", "text": QUESTION}]
        prompt = self.processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        prompt += OPENING if prompt[-1].isspace() else f" {OPENING}"
        return self.processor(
            text=[prompt] * len(pictures),
            images=[[picture] for picture in pictures],
            padding=True,
            return_tensors="pt",
        )


def letterbox(still: np.ndarray) -> Image.Image:
    """Pad to a square, which processors would otherwise reach by stretching."""
    return ImageOps.pad(Image.fromarray(still), (STILL_SIDE, STILL_SIDE))
