"""Beam search with Whisper, and a second try for the few windows where it goes wrong."""

import re
from collections.abc import Sequence

import ctranslate2
import numpy as np

from gatcaru.errors import SetupError
from gatcaru.speech.timing import join_tokens
from gatcaru.times import Cue

_POSITION_S = 0.02  # The step of the encoder's output.
_POSITIONS = 446  # The decoder has 448, and the alignment adds two tokens.
_BEAMS = 5  # Greedy search saves a sixth of the time, and gets a third more words wrong.
_CONTEXT_TOKENS = 48
_FEWEST_TOKENS_PER_S, _MOST_TOKENS_PER_S = 1.0, 16
_LONGEST_CLAUSE = 24  # In words. Beyond it, Whisper has probably stopped punctuating.
_REPEATS = re.compile(r"(.{1,60}?)\1{3,}", re.DOTALL)
_SHORTEST_LOOP = 16  # In tokens. People do say "no, no, no, no".


class Decoder:
    """Whisper's text decoder, which turns the encoder's output into timed words."""

    def __init__(self, model: ctranslate2.models.Whisper, vocabulary: Sequence[str]) -> None:
        self._model, self._vocabulary = model, vocabulary
        self._ids = {token: index for index, token in enumerate(vocabulary)}

    def words(
        self, encoded: np.ndarray, lengths_s: Sequence[float], language: str
    ) -> list[list[Cue]]:
        """The words of consecutive windows (windows, 1500, width), each on its own clock."""
        start = self._start(language)
        plain = [*start, self._ids["<|notimestamps|>"]]
        found, before = [], []
        for row, first_try in enumerate(self._generate(encoded, plain, max(lengths_s))):
            own, length_s = encoded[row : row + 1], lengths_s[row]
            tokens = without_loops(first_try)
            if tokens != first_try or len(tokens) < _FEWEST_TOKENS_PER_S * length_s - 5:
                # It repeated itself or skipped speech. Made to write times, it does so less.
                again = without_loops(self._generate(own, start, length_s)[0])
                tokens = max(again, tokens, key=lambda tried: len(set(tried)))
            elif self._longest_clause(tokens) > _LONGEST_CLAUSE:
                # It follows the style of the text before.
                context = [self._ids["<|startofprev|>"], *before[-_CONTEXT_TOKENS:]]
                (again,) = self._generate(own, [*context, *plain] if before else start, length_s)
                if 0.9 < len(again) / len(tokens) < 1.3 and again == without_loops(again):
                    tokens = min(tokens, again, key=self._longest_clause)
            found.append(self._align(own, start, tokens, length_s))
            before = tokens
        return found

    def _start(self, language: str) -> list[int]:
        tokens = ["<|startoftranscript|>", f"<|{language}|>", "<|transcribe|>"]
        if not self._model.is_multilingual and language == "en":
            return [self._ids[tokens[0]]]
        if not self._model.is_multilingual or tokens[1] not in self._ids:
            raise SetupError(f"This Whisper does not know {language!r}. Name another speech model.")
        return [self._ids[token] for token in tokens]

    def _generate(self, encoded: np.ndarray, prompt: list[int], length_s: float) -> list[list[int]]:
        most = min(_POSITIONS - len(prompt), 60 + int(_MOST_TOKENS_PER_S * length_s))
        results = self._model.generate(
            ctranslate2.StorageView.from_array(encoded),
            [prompt] * len(encoded),
            beam_size=_BEAMS,
            max_length=2 * most,  # It writes half of this. The default is too few for Hindi.
        )
        end = self._ids["<|endoftext|>"]
        return [[token for token in result.sequences_ids[0] if token < end] for result in results]

    def _longest_clause(self, tokens: list[int]) -> int:
        text = "".join(self._vocabulary[token] for token in tokens)
        return max(clause.count("Ġ") for clause in re.split(r"[.,?!]Ġ", text))  # Ġ is a space.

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
