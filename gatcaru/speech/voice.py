"""Where somebody speaks, by Silero's voice detector."""

from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gatcaru.streams import runs
from gatcaru.times import Span, joined

STEP_S = 0.032

_MODEL_FILE = "silero_vad/data/silero_vad_16k_sequence.onnx"
_WINDOW, _CONTEXT, _BLOCK = 512, 64, 256
# At the detector's own defaults, babies, dogs and sneezes pass as speech.
_SURE, _LIKELY, _MAYBE, _FAINT = 0.9, 0.5, 0.35, 0.15
_LEAST_LIKELY_S = 0.75
_PHRASE_GAP_S, _BREATH_S, _PAUSE_S = 0.1, 0.5, 1.2
_PAUSE_DB = 25  # Below the speech around it.


@dataclass(frozen=True)
class Voice:
    """Where a recording has speech: each step of `STEP_S` has a probability and a level in dB."""

    chances: np.ndarray
    levels: np.ndarray

    def utterances(self) -> list[Span]:
        """The stretches that surely hold speech, with the short pauses inside them."""
        return [(start * STEP_S, stop * STEP_S) for start, stop in self._speech()]

    def phrases(self) -> list[Span]:
        """The utterances without their pauses."""
        return [
            (start * STEP_S, stop * STEP_S)
            for passage in self._speech()
            for start, stop in self._phrases(*passage, _FAINT, _PHRASE_GAP_S)
        ]

    def speech_cost(self) -> np.ndarray:
        """The harm of cutting at each step: 0 away from speech, little in pauses, 1 in words."""
        if not len(self.chances):
            return np.zeros(0)
        voiced = self.chances > _MAYBE
        for passage in self._speech():
            for start, stop in self._phrases(*passage, _FAINT, _BREATH_S):
                voiced[start:stop] = True
        # Widened, because the detector is late to notice a word, and words fade out.
        near, around = _widest(voiced, 3), _widest(voiced, 8)
        peaks_db = _widest(self.levels, 15)
        pause = peaks_db - _widest(self.levels, 2) > _PAUSE_DB
        harm = 1 - 0.4 * np.clip((peaks_db - self.levels) / _PAUSE_DB, 0, 1)
        return np.where(near & ~pause, harm, np.where(around, np.where(pause, 0.05, 0.3), 0))

    def _phrases(self, first: int, stop: int, least: float, gap_s: float) -> list[tuple[int, int]]:
        found = joined(runs(self.chances[first:stop] > least), gap_s / STEP_S)
        return [(first + int(start), first + int(end)) for start, end in found]

    def _speech(self) -> list[tuple[int, int]]:
        """Runs of steps. Faint phrases count where they lie close to a sure one."""

        def is_sure(start: int, stop: int) -> bool:
            chances = self.chances[start:stop]
            likely_s = np.count_nonzero(chances > _LIKELY) * STEP_S
            return bool(chances.max() >= _SURE and likely_s >= _LEAST_LIKELY_S)

        return [
            passage
            for passage in self._phrases(0, len(self.chances), _FAINT, _PAUSE_S)
            if any(is_sure(*phrase) for phrase in self._phrases(*passage, _MAYBE, _BREATH_S))
        ]


class VoiceDetector:
    """Silero's voice detector. Fed a recording in order, at 16 kHz, it gives its `Voice`."""

    def __init__(self) -> None:
        from gatcaru.runtime.sessions import open_session

        # Only its file is used: importing the package would set torch to one thread.
        path = Path(str(distribution("silero-vad").locate_file(_MODEL_FILE)))
        self._session = open_session(path, threads=1)
        self.reset()

    def reset(self) -> None:
        """Forget what was fed, to begin another recording."""
        self._waiting = [np.zeros(_CONTEXT, np.float32)]
        self._count = 0
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        self._chances = [np.zeros(0, np.float32)]
        self._levels = [np.zeros(0, np.float32)]

    def feed(self, samples: np.ndarray) -> None:
        """Take the next mono samples."""
        self._waiting.append(samples)
        self._count += len(samples)
        if self._count >= _BLOCK * _WINDOW:
            self._detect()

    def voice(self) -> Voice:
        """The result for all that was fed."""
        if self._count >= _WINDOW:
            self._detect()
        return Voice(np.concatenate(self._chances), np.concatenate(self._levels))

    def _detect(self) -> None:
        samples = np.concatenate(self._waiting)
        windows = np.ascontiguousarray(sliding_window_view(samples, _CONTEXT + _WINDOW)[::_WINDOW])
        self._waiting, self._count = [samples[len(windows) * _WINDOW :]], self._count % _WINDOW
        chances, *state = self._session.run(None, {"input": windows, **self._state})
        self._state = dict(zip("hc", state, strict=True))
        self._chances.append(chances)
        self._levels.append(10 * np.log10(np.square(windows[:, _CONTEXT:]).mean(1) + 1e-10))


def _widest(values: np.ndarray, reach: int) -> np.ndarray:
    """The largest value within `reach` steps of each."""
    return sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1).max(1)
