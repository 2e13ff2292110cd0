"""Beam search with Whisper, and a second try for the few windows where it goes wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import ctranslate2
import numpy as np
import regex

from gatcaru.errors import SetupError
from gatcaru.speech.timing import join_tokens
from gatcaru.times import Cue

_POSITION_S = 0.02  # The step of the encoder's output.
_POSITIONS = 446  # The decoder has 448, and the alignment adds two tokens.
_BEAMS, _CONTEXT_TOKENS = 4, 32
_FEWEST_TOKENS_PER_S, _MOST_TOKENS_PER_S = 1.0, 16
_LONGEST_CLAUSE = 35  # In words. Beyond it, Whisper has stopped punctuating.
_REPEATS = re.compile(r"(.{1,60}?)\1{3,}", re.DOTALL)
_SHORTEST_LOOP = 16  # In tokens. People do say "no, no, no, no".


@dataclass(frozen=True)
class Heard:
    """One window's transcript. The words are on the window's clock."""

    words: list[Cue]
    language: str
    tokens: list[int]


class Decoder:
    """Whisper's text decoder, which turns the encoder's output into timed words."""

    def __init__(self, model: ctranslate2.models.Whisper, vocabulary: Sequence[str]) -> None:
        self._model, self._vocabulary = model, vocabulary
        self._ids = {token: index for index, token in enumerate(vocabulary)}

    def decode(
        self,
        encoded: np.ndarray,
        lengths_s: Sequence[float],
        languages: Sequence[str],
        before: Sequence[Heard | None],
    ) -> list[Heard]:
        """Transcribe windows (windows, 1500, width), each following the one `before` it."""
        prompts = [
            [*self._context(last, code), *self._start(code), self._ids["<|notimestamps|>"]]
            for last, code in zip(before, languages, strict=True)
        ]
        texts: dict[int, list[int]] = {}
        for size in set(map(len, prompts)):  # The prompts of a batch must have one length.
            rows = [row for row, prompt in enumerate(prompts) if len(prompt) == size]
            found = self._generate(encoded[rows], [prompts[row] for row in rows], max(lengths_s))
            texts |= zip(rows, found, strict=True)
        return [
            self._finish(encoded[row : row + 1], texts[row], lengths_s[row], language)
            for row, language in enumerate(languages)
        ]

    def _context(self, before: Heard | None, language: str) -> list[int]:
        """The end of the text before, unless it lacks punctuation, which Whisper would copy."""
        if before is None or before.language != language or len(before.tokens) < _CONTEXT_TOKENS:
            return []
        if not regex.search(r"\p{Sentence_Terminal}", "".join(w.text for w in before.words[-40:])):
            return []
        return [self._ids["<|startofprev|>"], *before.tokens[-_CONTEXT_TOKENS:]]

    def _finish(
        self, encoded: np.ndarray, first_try: list[int], length_s: float, language: str
    ) -> Heard:
        tokens, start = without_loops(first_try), self._start(language)
        if tokens != first_try or len(tokens) < _FEWEST_TOKENS_PER_S * length_s - 5:
            # It repeated itself or skipped speech. It does so less alone, and when it writes times.
            again = without_loops(self._generate(encoded, [start], length_s)[0])
            tokens = max(again, tokens, key=lambda tried: len(set(tried)))
        elif max(self._clauses(tokens)) > _LONGEST_CLAUSE:
            again = without_loops(self._generate(encoded, [start], length_s)[0])
            # When it writes times, it may leave out a last sentence that the window cuts close.
            if sum(self._clauses(again)) >= sum(self._clauses(tokens)) - 1:
                tokens = min(tokens, again, key=lambda tried: max(self._clauses(tried)))
        return Heard(self._align(encoded, start, tokens, length_s), language, tokens)

    def _start(self, language: str) -> list[int]:
        tokens = ["<|startoftranscript|>", f"<|{language}|>", "<|transcribe|>"]
        if not self._model.is_multilingual and language == "en":
            return [self._ids[tokens[0]]]
        if not self._model.is_multilingual or tokens[1] not in self._ids:
            raise SetupError(f"This Whisper does not know {language!r}. Name another speech model.")
        return [self._ids[token] for token in tokens]

    def _generate(
        self, encoded: np.ndarray, prompts: list[list[int]], length_s: float
    ) -> list[list[int]]:
        most = min(_POSITIONS - len(prompts[0]), 60 + int(_MOST_TOKENS_PER_S * length_s))
        results = self._model.generate(
            ctranslate2.StorageView.from_array(encoded),
            prompts,
            beam_size=_BEAMS,
            max_length=2 * most,  # It writes half of this. The default is too few for Hindi.
        )
        end = self._ids["<|endoftext|>"]
        return [[token for token in result.sequences_ids[0] if token < end] for result in results]

    def _clauses(self, tokens: list[int]) -> list[int]:
        """How many words lie between each punctuation mark and the next."""
        text = "".join(self._vocabulary[token] for token in tokens)
        return [part.count("Ġ") for part in re.split(r"[.,?!](?=Ġ)", text)]  # Ġ is a space.

    def _align(
        self, encoded: np.ndarray, start: list[int], tokens: list[int], length_s: float
    ) -> list[Cue]:
        if not tokens:
            return []
        frames = 2 * round(length_s / _POSITION_S)
        (result,) = self._model.align(
            ctranslate2.StorageView.from_array(encoded), start, [tokens], frames
        )
        indexes, positions = np.array(result.alignments).T
        firsts = np.searchsorted(indexes, np.arange(len(tokens) + 1)).clip(max=len(indexes) - 1)
        edges_s = (positions[firsts] * _POSITION_S).tolist()
        return list(join_tokens([self._vocabulary[token] for token in tokens], edges_s))


def without_loops(tokens: Sequence[int]) -> list[int]:
    """The tokens, with each phrase that is repeated on and on left only once."""

    def once(found: re.Match[str]) -> str:
        return found[1] if len(found[0]) >= _SHORTEST_LOOP else found[0]

    return [*map(ord, _REPEATS.sub(once, "".join(map(chr, tokens))))]
