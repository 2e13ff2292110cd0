"""Speech to timed words, with Whisper."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import regex
import torch

from gatcaru.devices import fast_dtype, pick_device
from gatcaru.errors import SetupError
from gatcaru.hub import fetch, loading
from gatcaru.times import Cue, Span

MODEL = "openai/whisper-base"

_RATE = 16000
_WINDOW_S, _MARGIN_S, _GAP_S = 29.0, 0.8, 0.3
_LOOP_RATIO = 3.0  # Text that compresses this well is the model repeating itself.


class Transcriber:
    """`language` is a `language_code`; without it, Whisper hears which is spoken."""

    def __init__(self, device: str, language: str | None = None) -> None:
        folder = fetch(MODEL)
        self.device = pick_device(device)
        self.dtype = fast_dtype(self.device)
        with loading(MODEL, "a Whisper model"):
            from transformers import WhisperForConditionalGeneration, WhisperProcessor

            self.processor = WhisperProcessor.from_pretrained(folder)
            model = WhisperForConditionalGeneration.from_pretrained(folder, dtype=self.dtype)
        self.model = model.to(self.device).eval()
        self.language = language

    def transcribe(
        self, utterances: Sequence[Span], read: Callable[[Span], np.ndarray]
    ) -> Iterator[list[Cue]]:
        """The words of each utterance in turn. `read` gives a span's samples at 16 kHz.

        Utterances share a window: Whisper pays for 30 seconds whatever it is given, and invents
        words when given little.
        """
        window: list[Span] = []
        for index, (start_s, end_s) in enumerate(utterances):
            # A margin reaches at most halfway to the next utterance, so nothing is heard twice.
            before_s = (utterances[index - 1][1] + start_s) / 2 if index else 0
            after_s = (
                (utterances[index + 1][0] + end_s) / 2 if index + 1 < len(utterances) else np.inf
            )
            span = max(start_s - _MARGIN_S, before_s), min(end_s + _MARGIN_S, after_s)
            if window and sum(b - a + _GAP_S for a, b in [*window, span]) > _WINDOW_S:
                yield from self._window(window, read)
                window = []
            window.append(span)
        if window:
            yield from self._window(window, read)

    def _window(self, spans: list[Span], read: Callable[[Span], np.ndarray]) -> list[list[Cue]]:
        gap = np.zeros(int(_GAP_S * _RATE), np.float32)
        pieces = [np.concatenate([read(span), gap]) for span in spans]
        offsets_s = np.cumsum([0, *map(len, pieces)]) / _RATE
        heard: list[list[Cue]] = [[] for _ in spans]
        for word in self._words(np.concatenate(pieces)):
            # A word's end is the surer of its times: its start takes in any pause before it.
            from_s = max(word.start_s, word.end_s - 0.15 - 0.08 * len(word.text.encode()))
            index = int(np.searchsorted(offsets_s[1:-1], word.end_s))
            shift_s = spans[index][0] - offsets_s[index]
            start_s, end_s = np.clip([from_s + shift_s, word.end_s + shift_s], *spans[index])
            heard[index].append(Cue(round(float(start_s), 3), round(float(end_s), 3), word.text))
        return heard

    @torch.inference_mode()
    def _words(self, samples: np.ndarray) -> list[Cue]:
        inputs = self.processor(
            samples, sampling_rate=_RATE, return_tensors="pt", return_attention_mask=True
        )
        features = inputs.input_features.to(self.device, self.dtype)
        # Word times need the decoder's attention maps, but the encoder can use the fused kernel.
        self.model.set_attn_implementation("sdpa")
        encoded = self.model.get_encoder()(features)
        result = self.model.generate(
            encoder_outputs=encoded,
            attention_mask=inputs.attention_mask.to(self.device),
            language=self.language,
            task="transcribe",
            return_token_timestamps=True,
            max_new_tokens=min(400, 20 + 14 * len(samples) // _RATE),
        )
        tokens, times_s = result["sequences"][0].tolist(), result["token_timestamps"][0].tolist()
        words = list(_join_tokens(self.processor.tokenizer, tokens, times_s))
        while (text := "".join(word.text for word in words).encode()) and (
            len(text) > _LOOP_RATIO * len(zlib.compress(text))
        ):
            words.pop()
        return words


def language_code(language: str) -> str:
    """Whisper's code for a language that is given by code or by name."""
    with loading(MODEL, "a Whisper model"):
        from transformers.models.whisper.tokenization_whisper import LANGUAGES, TO_LANGUAGE_CODE

    name = regex.split(r"[-_]", language.strip().lower())[0]
    if name not in LANGUAGES and name not in TO_LANGUAGE_CODE:
        raise SetupError(f"Whisper knows no language {language!r}. Give a code such as en or de.")
    return name if name in LANGUAGES else TO_LANGUAGE_CODE[name]


def _join_tokens(tokenizer: Any, tokens: list[int], times_s: list[float]) -> Iterator[Cue]:
    """A token's time is when it ends. A word may take several, and so may one character."""
    pending: list[int] = []
    text, start_s, end_s = "", 0.0, 0.0
    for index, token in enumerate(tokens):
        if token >= tokenizer.eos_token_id:
            continue
        pending.append(token)
        piece = tokenizer.decode(pending, clean_up_tokenization_spaces=False)
        if piece.endswith("\N{REPLACEMENT CHARACTER}") and len(pending) < 4:
            continue
        if text and regex.match(r"[\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]", piece):
            yield Cue(start_s, end_s, text)
            text = ""
        if not text:
            start_s = times_s[index - len(pending)] if index >= len(pending) else 0.0
        if not text or regex.search(r"\w", piece):  # Punctuation takes up the pause that follows.
            end_s = times_s[index]
        text, pending = text + piece, []
    if text:
        yield Cue(start_s, end_s, text)
