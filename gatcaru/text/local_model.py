"""A transformers language model on this machine, which answers as a chat server does."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from gatcaru.chat import Message, Reply, without_thoughts
from gatcaru.errors import SetupError
from gatcaru.hub import fetch, loading


class LocalModel:
    """An instruction-tuned model from Hugging Face or a folder, loaded on first use."""

    def __init__(self, name: str, device: str) -> None:
        self.name, self._device = name, device

    def ask(self, messages: Sequence[Message], *, max_tokens: int) -> Reply:
        """The likeliest answer to a conversation, of at most `max_tokens` tokens."""
        import torch
        from jinja2 import TemplateError

        tokenizer, model = self._parts
        encode = partial(
            tokenizer.apply_chat_template,
            add_generation_prompt=True,
            enable_thinking=False,
            return_dict=True,
            return_tensors="pt",
        )
        try:
            inputs = encode(list(messages)).to(model.device)
        except TemplateError:  # Some models take no system message.
            content = "\n\n".join(message["content"] for message in messages)
            inputs = encode([{"role": "user", "content": content}]).to(model.device)
        with torch.inference_mode():
            tokens = model.generate(**inputs, max_new_tokens=max_tokens, do_sample=False)
        answer = tokens[0, inputs["input_ids"].shape[1] :]
        text = without_thoughts(tokenizer.decode(answer, skip_special_tokens=True))
        return Reply(text, finished=len(answer) < max_tokens)

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        from gatcaru.devices import fast_dtype, pick_device

        device, folder = pick_device(self._device), fetch(self.name)
        with loading(self.name, "a language model"):
            tokenizer = AutoTokenizer.from_pretrained(folder)
            if not tokenizer.chat_template:
                raise SetupError(
                    f"{self.name}: is not a chat model. Name an instruction-tuned one."
                )
            model = AutoModelForCausalLM.from_pretrained(folder, dtype=fast_dtype(device))
        return tokenizer, model.to(device).eval()
