"""Whisper, run by CTranslate2: windows of sound to timed words."""

import json
import logging
import os
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gatcaru.errors import SetupError
from gatcaru.speech.conversion import MEL_FILTERS
from gatcaru.speech.timing import join_tokens
from gatcaru.times import Cue

logger = logging.getLogger(__name__)

_FFT, _HOP, _FRAMES = 400, 160, 3000
_POSITION_S = 0.02  # The encoder has one output for every two frames.
_START, _NO_TIMES = "<|startoftranscript|>", "<|notimestamps|>"
_SURE_LANGUAGE = 0.8
_LOOP_RATIO = 3.0  # Text that compresses this well is the model repeating itself.
_MOST_WORKERS = 4


@dataclass(frozen=True)
class Heard:
    """One window's words, on the window's clock, and their language."""

    words: list[Cue]
    language: str


def log_mel(samples: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Whisper's input (bands, 3000) for up to 30 s at 16 kHz. `filters` is (201, bands)."""
    padded = np.pad(np.pad(samples, (0, _FRAMES * _HOP - len(samples))), _FFT // 2, "reflect")
    frames = sliding_window_view(padded, _FFT)[::_HOP][:_FRAMES]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1].astype(np.float32))) ** 2
    # Without BLAS, whose idle threads would spin.
    bands = np.log10(np.maximum(np.einsum("tf,fb->tb", power, filters).T, 1e-10))
    return np.ascontiguousarray((np.maximum(bands, bands.max() - 8) + 4) / 4)


class Whisper:
    """A loaded Whisper model. `workers` threads may call it at once."""

    def __init__(self, folder: Path, device: str) -> None:
        self._filters = np.load(folder / MEL_FILTERS)
        tokens = json.loads((folder / "vocabulary.json").read_bytes())
        self._ids = {token: index for index, token in enumerate(tokens)}
        self.workers = 1
        if not self._load_on_gpu(folder, device):
            # Workers of one thread each sleep when idle, and they scale better than OpenMP does.
            cores = _cores()
            self.workers = min(cores, _MOST_WORKERS)
            self._model = ctranslate2.models.Whisper(
                str(folder),
                compute_type="int8",
                inter_threads=self.workers,
                intra_threads=min(cores // self.workers, 4),
            )

    def languages(self, sounds: Sequence[np.ndarray]) -> list[str]:
        """The language of each window."""
        return self._languages(self._encode(sounds))

    def transcribe(self, sounds: Sequence[np.ndarray], language: str | None) -> list[Heard]:
        """The words in each window of 16 kHz samples. Without `language`, it is detected."""
        encoded = self._encode(sounds)
        languages = [language] * len(sounds) if language else self._languages(encoded)
        heard = {}
        for code in dict.fromkeys(languages):
            rows = [row for row, own in enumerate(languages) if own == code]
            found = self._words(encoded[rows], [len(sounds[row]) // _HOP for row in rows], code)
            heard |= {row: Heard(words, code) for row, words in zip(rows, found, strict=True)}
        return [heard[row] for row in range(len(sounds))]

    def _load_on_gpu(self, folder: Path, device: str) -> bool:
        kind, _, index = device.partition(":")
        if kind not in ("auto", "cuda") or not ctranslate2.get_cuda_device_count():
            return False
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), "cuda", device_index=int(index or 0), compute_type="auto"
            )
            self.transcribe([np.zeros(100 * _HOP, np.float32)], None)  # CUDA's libraries load late.
        except (RuntimeError, ValueError) as error:
            logger.warning("Whisper cannot use the GPU (%s), so it runs on the CPU.", error)
            return False
        return True

    def _encode(self, sounds: Sequence[np.ndarray]) -> np.ndarray:
        """(windows, 1500, width). One by one, since a batch is no faster and takes more memory."""
        outputs = []
        for samples in sounds:
            output = self._model.encode(_view(log_mel(samples, self._filters)[None]), to_cpu=True)
            outputs.append(np.array(output.to(ctranslate2.DataType.float32)))
        return np.concatenate(outputs)

    def _languages(self, encoded: np.ndarray) -> list[str]:
        """An accent or noise misleads Whisper, so a doubtful window follows the others."""
        if not self._model.is_multilingual:
            return ["en"] * len(encoded)
        guesses = self._model.detect_language(_view(encoded))
        totals: Counter[str] = Counter()
        for guess in guesses:
            totals.update(dict(guess))
        usual = totals.most_common(1)[0][0]
        tokens = [token if chance >= _SURE_LANGUAGE else usual for (token, chance), *_ in guesses]
        return [token.strip("<|>") for token in tokens]

    def _start(self, language: str) -> list[int]:
        if not self._model.is_multilingual and language == "en":
            return [self._ids[_START]]
        if not self._model.is_multilingual or f"<|{language}|>" not in self._ids:
            raise SetupError(f"This Whisper does not know {language!r}. Name another speech model.")
        return [self._ids[token] for token in (_START, f"<|{language}|>", "<|transcribe|>")]

    def _words(self, encoded: np.ndarray, frames: list[int], language: str) -> list[list[Cue]]:
        start = self._start(language)
        results = self._model.generate(
            _view(encoded), [[*start, self._ids[_NO_TIMES]]] * len(encoded), beam_size=1
        )
        texts = [self._text_tokens(result.sequences[0]) for result in results]
        return [
            _without_loop(self._align(encoded[row : row + 1], start, tokens, frames[row]))
            for row, tokens in enumerate(texts)
        ]

    def _text_tokens(self, tokens: list[str]) -> list[str]:
        return [token for token in tokens if self._ids[token] < self._ids["<|endoftext|>"]]

    def _align(
        self, encoded: np.ndarray, start: list[int], tokens: list[str], frames: int
    ) -> list[Cue]:
        if not tokens:
            return []
        ids = [self._ids[token] for token in tokens]
        (result,) = self._model.align(_view(encoded), start, [ids], frames)
        indexes, positions = np.array(result.alignments).T
        firsts = np.searchsorted(indexes, np.arange(len(tokens) + 1)).clip(max=len(indexes) - 1)
        return list(join_tokens(tokens, (positions[firsts] * _POSITION_S).tolist()))


def _view(array: np.ndarray) -> ctranslate2.StorageView:
    return ctranslate2.StorageView.from_array(array)


def _without_loop(words: list[Cue]) -> list[Cue]:
    while (text := "".join(word.text for word in words).encode()) and (
        len(text) > _LOOP_RATIO * len(zlib.compress(text))
    ):
        words.pop()
    return words


def _cores() -> int:
    """The cores that this process may use, or fewer if `OMP_NUM_THREADS` says so."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(asked) or cores) if asked.isdecimal() else cores


def __getattr__(name: str) -> object:  # Until the callers have moved to Listener.
    if name.startswith("_"):
        raise AttributeError(name)
    return getattr(__import__("gatcaru.speech.old_whisper", fromlist=[name]), name)
