"""A Whisper model on a device: windows of sound to their language and timed words."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from onnxruntime import InferenceSession

from gatcaru.media.sound import SAMPLE_RATE
from gatcaru.memory import release_free_memory
from gatcaru.runtime.sessions import open_session
from gatcaru.speech.conversion import ENCODER, MEL_FILTERS
from gatcaru.speech.decoding import Decoder, Heard
from gatcaru.threads import cores

logger = logging.getLogger(__name__)

_FFT, _HOP, _FRAMES = 400, 160, 3000
_SURE_LANGUAGE = 0.8
_MOST_WORKERS = 6  # One for each passage. The encoder uses further cores.


def log_mel(samples: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Whisper's input (bands, 3000) for up to 30 s at 16 kHz. `filters` is (201, bands)."""
    padded = np.pad(np.pad(samples, (0, _FRAMES * _HOP - len(samples))), _FFT // 2, "reflect")
    frames = sliding_window_view(padded, _FFT)[::_HOP][:_FRAMES]
    spectra = np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1].astype(np.float32))
    power = np.ascontiguousarray(np.abs(spectra).T) ** 2
    # The filters are narrow, and a matrix product would leave BLAS's threads spinning.
    bands = np.array([(power[own > 0] * own[own > 0, None]).sum(0) for own in filters.T])
    bands = np.log10(np.maximum(bands, 1e-10))
    return (np.maximum(bands, bands.max() - 8) + 4) / 4


class Encoded(NamedTuple):
    """The encoder's output for some windows, and how long each one's sound is."""

    states: np.ndarray  # (windows, 1500, width)
    lengths_s: list[float]


class Whisper:
    """A loaded Whisper model. `workers` threads may call it at once."""

    def __init__(self, folder: Path, device: str) -> None:
        self._filters = np.load(folder / MEL_FILTERS)
        self._vocabulary = json.loads((folder / "vocabulary.json").read_bytes())
        self.workers = 1
        self._cpu_encoder: InferenceSession | None = None
        if not self._load_on_gpu(folder, device):
            # Workers of one thread each sleep when idle, and they scale better than OpenMP does.
            self.workers = min(cores(), max(2, cores() // 2), _MOST_WORKERS)
            self._model = ctranslate2.models.Whisper(
                str(folder), compute_type="int8", inter_threads=self.workers, intra_threads=1
            )
            threads = min(cores() // self.workers, 8)
            self._cpu_encoder = open_session(folder / ENCODER, threads, arena=False)
        self._decoder = Decoder(self._model, self._vocabulary)

    def languages(self, sounds: Sequence[np.ndarray]) -> list[str]:
        """The language of each window."""
        return self._languages(self.encode(sounds).states)

    def transcribe(
        self, encoded: Encoded, language: str | None, before: Sequence[Heard | None]
    ) -> list[Heard]:
        """Transcribe windows, each following the one `before` it, if any."""
        known = [last.language for last in before if last]
        languages = [language] * len(before) if language else self._languages(encoded.states, known)
        return self._decoder.decode(*encoded, languages, before)

    def _load_on_gpu(self, folder: Path, device: str) -> bool:
        kind, _, index = device.partition(":")
        if kind not in ("auto", "cuda") or not ctranslate2.get_cuda_device_count():
            return False
        try:
            self._model = ctranslate2.models.Whisper(
                str(folder), "cuda", device_index=int(index or 0), compute_type="auto"
            )
            # CUDA's libraries are loaded, or found missing, only when they are used.
            encoded = self.encode([np.zeros(SAMPLE_RATE, np.float32)])
            Decoder(self._model, self._vocabulary).decode(*encoded, ["en"], [None])
        except (RuntimeError, ValueError) as error:
            logger.warning("Whisper cannot use the GPU (%s), so it runs on the CPU.", error)
            return False
        return True

    def encode(self, sounds: Sequence[np.ndarray]) -> Encoded:
        """Encode windows of 16 kHz samples. A batch would be no faster, and take more memory."""
        outputs = []
        for samples in sounds:
            mel = log_mel(samples, self._filters)[None]
            if self._cpu_encoder:
                outputs.append(self._cpu_encoder.run(None, {"mel": mel})[0][None])
            else:
                output = self._model.encode(_view(mel), to_cpu=True)
                outputs.append(np.array(output.to(ctranslate2.DataType.float32)))
        return Encoded(np.concatenate(outputs), [len(samples) / SAMPLE_RATE for samples in sounds])

    def release_memory(self) -> None:
        """Give back what the work took, which is hundreds of MB. The model stays loaded."""
        ctranslate2.clear_cpu_allocator_cache()
        release_free_memory()

    def _languages(self, encoded: np.ndarray, known: Sequence[str] = ()) -> list[str]:
        """An accent or noise misleads Whisper, so a doubtful window follows the others."""
        if not self._model.is_multilingual:
            return ["en"] * len(encoded)
        # A quarter of the positions tells the language as well as all of them do.
        guesses = self._model.detect_language(_view(np.ascontiguousarray(encoded[:, ::4])))
        totals: Counter[str] = Counter(f"<|{code}|>" for code in known)
        for guess in guesses:
            totals.update(dict(guess))
        usual = totals.most_common(1)[0][0]
        tokens = [token if chance >= _SURE_LANGUAGE else usual for (token, chance), *_ in guesses]
        return [token.strip("<|>") for token in tokens]


def _view(array: np.ndarray) -> ctranslate2.StorageView:
    return ctranslate2.StorageView.from_array(array)
