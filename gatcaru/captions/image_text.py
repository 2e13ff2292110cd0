"""Captions from any image-text model that a user names, through its own processor."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from PIL import Image

from gatcaru.captions.answer import Answer, caption_of
from gatcaru.captions.captioner import Stills
from gatcaru.captions.request import MAX_TOKENS, OPENING, QUESTION
from gatcaru.captions.tidy import tidy
from gatcaru.captions.views import describe_views
from gatcaru.devices import fast_dtype, pick_device
from gatcaru.hub import fetch, loading

_SCENES_AT_ONCE = 4


class ImageTextModel:
    """A captioner that runs a transformers model, given by its name or its folder."""

    def __init__(self, name: str, device: str) -> None:
        self.name = name
        self.device = pick_device(device)
        self.dtype = fast_dtype(self.device)
        folder = fetch(self.name)
        with loading(self.name, "an image-text model"):
            from transformers import AutoModelForImageTextToText, AutoProcessor, Idefics3Processor

            model = AutoModelForImageTextToText.from_pretrained(
                folder, dtype=self.dtype, trust_remote_code=False, use_safetensors=True
            )
            # SmolVLM's own processor treats pictures alike, but needs num2words for videos.
            kind = Idefics3Processor if model.config.model_type == "smolvlm" else AutoProcessor
            self.processor = kind.from_pretrained(folder, trust_remote_code=False)
            self.processor.tokenizer.padding_side = "left"
            images = self.processor.image_processor
        self.model = model.to(self.device).eval()
        if hasattr(images, "do_image_splitting"):  # Tiles cost 13 to 17 times as much.
            images.do_image_splitting = False
            if "longest_edge" in dict(getattr(images, "max_image_size", None) or {}):
                images.size = images.max_image_size

    def describe(self, scenes: Iterable[Stills]) -> Iterator[str]:
        """One sentence for each scene."""
        return describe_views(scenes, self._captions, _SCENES_AT_ONCE)

    @torch.inference_mode()
    def _captions(self, pictures: list[np.ndarray]) -> list[str]:
        tokenizer = self.processor.tokenizer
        usual = self.model.generation_config.eos_token_id
        ends = {*np.ravel([usual or []]).tolist(), tokenizer.eos_token_id, tokenizer.sep_token_id}
        with loading(self.name, "an image-text model"):
            inputs = self._inputs([Image.fromarray(picture) for picture in pictures])
            chats = "input_ids" in inputs
            output = self.model.generate(
                **inputs.to(self.device, self.dtype),
                max_new_tokens=MAX_TOKENS,
                do_sample=False,
                num_beams=1,
                output_logits=True,
                return_dict_in_generate=True,
                **({"eos_token_id": sorted(ends - {None})} if chats else {}),
            )
        written = output.sequences[:, -len(output.logits) :]
        chances = torch.stack(output.logits, 1).softmax(2).gather(2, written[..., None])[..., 0]
        captions = []
        for tokens, probabilities in zip(written.tolist(), chances.tolist(), strict=True):
            answer = Answer()
            for count, probability in enumerate(probabilities, 1):
                text = tokenizer.decode(tokens[:count], skip_special_tokens=True)
                answer.extend(text, probability)
                if tokens[count - 1] in ends:
                    answer.finished = True
                    break
            # A model that only captions is unsure of most words, so its doubt says little.
            captions.append(
                caption_of(answer) if chats else tidy(answer.text, finished=answer.finished)
            )
        return captions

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
