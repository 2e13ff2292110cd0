"""The default captioner: SmolVLM2, which says only what it is sure of, and reads slides."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from gatcaru.captions.answer import Answer, caption_of, confirmed, is_sentence, reading_of
from gatcaru.captions.captioner import STILL_SIDE, Stills
from gatcaru.captions.request import MAX_TOKENS, MODEL, OPENING, QUESTION
from gatcaru.captions.views import describe_views
from gatcaru.devices import pick_device
from gatcaru.hub import fetch, loading
from gatcaru.threads import cores

if TYPE_CHECKING:
    from gatcaru.captions.onnx_network import OnnxNetwork
    from gatcaru.captions.torch_network import TorchNetwork

# The model's chat template, around a picture's embeddings.
_BEFORE = "<|im_start|>User:<fake_token_around_image><global-img>"
_AFTER = "<fake_token_around_image>{}<end_of_utterance>\nAssistant:{}"

_IS_TEXT = "Is this a slide or a title screen?"
_IS_SHOWN = "Does the image show {}?"
_READINGS = (
    ("What is the title?", ' The title is "'),
    ("What does the largest text say?", ' It says "'),
)
_SURE_OF_TEXT, _FAIRLY_SURE_OF_TEXT, _FLAT_SHARE = 0.75, 0.6, 0.55
_SCENES_AT_ONCE = 16


class SmolVlm:
    """A captioner that runs SmolVLM2: in eight bits on a CPU, and through torch on a GPU."""

    def __init__(self, device: str) -> None:
        folder, chosen = fetch(MODEL), pick_device(device)
        self._network: OnnxNetwork | TorchNetwork
        with loading(MODEL, "an image-text model"):
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            if chosen.type == "cpu":
                from gatcaru.captions import onnx_network

                self._network = onnx_network.OnnxNetwork(folder, cores())
            else:
                from gatcaru.captions import torch_network

                self._network = torch_network.TorchNetwork(folder, chosen)
        self._end, self._yes, self._no = self._tokens("<end_of_utterance> Yes No")

    def describe(self, scenes: Iterable[Stills]) -> Iterator[str]:
        """One sentence for each scene."""
        return describe_views(scenes, self._captions, _SCENES_AT_ONCE)

    def _captions(self, pictures: list[np.ndarray]) -> list[str]:
        contexts, are_text = zip(*map(self._look_at, pictures), strict=True)
        texts = np.flatnonzero(are_text).tolist()
        readings = zip(texts, self._read([contexts[row] for row in texts]), strict=True)
        captions = {row: f'The screen reads "{text}".' for row, text in readings if text}
        rest = {row: context for row, context in enumerate(contexts) if row not in captions}
        answers = self._ask([*rest.values()], QUESTION, f" {OPENING}", is_sentence)
        captions |= zip(rest, map(self._confirm, answers, rest.values(), strict=True), strict=True)
        return [captions[row] for row in range(len(pictures))]

    def _look_at(self, picture: np.ndarray) -> tuple[np.ndarray, bool]:
        """The context of all questions about a picture, and whether it is a slide or a title."""
        # The model was trained on pictures that are stretched to a square.
        square = Image.fromarray(picture).resize((STILL_SIDE,) * 2, Image.Resampling.LANCZOS)
        seen = self._network.see(np.asarray(square, np.float32) / 127.5 - 1)
        before = self._network.embed(self._tokens(_BEFORE))
        prompt = self._tokens(_AFTER.format(_IS_TEXT, ""))
        context, logits = self._network.begin(np.concatenate([before, seen]), prompt)
        least = _FAIRLY_SURE_OF_TEXT if _is_flat(picture) else _SURE_OF_TEXT
        return context, self._chance_of_yes(logits) >= least

    def _read(self, contexts: list[np.ndarray]) -> list[str | None]:
        """What each picture's text says, if it is legible."""
        answers = [self._ask(contexts, *asked, lambda a: '"' in a.text) for asked in _READINGS]
        return list(map(reading_of, zip(*answers, strict=True)))

    def _confirm(self, answer: Answer, context: np.ndarray) -> str:
        """As much of an answer as the model stands by."""

        def sureness(phrase: str) -> float:
            prompt = self._tokens(_AFTER.format(_IS_SHOWN.format(phrase), ""))
            return self._chance_of_yes(next(self._network.predict([context], prompt, 1))[0])

        return confirmed(caption_of(answer), sureness)

    def _chance_of_yes(self, logits: np.ndarray) -> float:
        """The probability that the answer is yes rather than no."""
        return float(_softmax(logits[None, [self._yes, self._no]])[0, 0])

    def _ask(
        self,
        contexts: list[np.ndarray],
        question: str,
        opening: str,
        is_complete: Callable[[Answer], bool],
    ) -> list[Answer]:
        """The likeliest continuation of `opening`, token by token, for each picture."""
        answers, written = [Answer() for _ in contexts], list[np.ndarray]()
        prompt = self._tokens(_AFTER.format(question, opening))
        steps = self._network.predict(contexts, prompt, MAX_TOKENS)
        while len(written) < MAX_TOKENS and not all(answer.finished for answer in answers):
            probabilities = _softmax(steps.send(written[-1].tolist()) if written else next(steps))
            written.append(probabilities.argmax(1))
            for row, tokens in enumerate(np.transpose(written).tolist()):
                if not (answer := answers[row]).finished:
                    answer.extend(self._tokenizer.decode(tokens), float(probabilities[row].max()))
                    answer.finished = tokens[-1] == self._end or is_complete(answer)
        return answers

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


def _is_flat(picture: np.ndarray) -> bool:
    """Whether most of a picture is of plain colours, as a slide is."""
    green = picture[..., 1].astype(np.int16)
    steps = np.maximum(abs(green[4:, 4:] - green[:-4, 4:]), abs(green[4:, 4:] - green[4:, :-4]))
    return np.count_nonzero(steps <= 2) >= _FLAT_SHARE * steps.size
