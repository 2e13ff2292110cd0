"""How loud a video's sound is over time, and where new sounds begin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gatcaru.media.sound import SAMPLE_RATE
from gatcaru.streams import resample

STEP_S = 0.05
BANDS = 12
SILENCE_DB = -100.0

_HOP = round(STEP_S * SAMPLE_RATE)
_WINDOW = 1024
_BLOCK = 256  # Windows that are measured at once.
_LOWEST_HZ, _HIGHEST_HZ = 100, 7600
_MEL_STEP = np.log(6.4) / 27
_A_POLES_HZ = 20.598997, 107.65265, 737.86223, 12194.217


@dataclass(frozen=True)
class Loudness:
    """A sound's A-weighted level in each mel band, every `STEP_S`. No sound gives no rows."""

    bands_db: np.ndarray  # (rows, BANDS), float16; a full-scale tone of 1 kHz is at -3 dB

    @property
    def levels_db(self) -> np.ndarray:
        """The level of all the bands together, (rows,)."""
        return 10 * np.log10((10 ** (self.bands_db.astype(np.float32) / 10)).sum(1))

    def stream(self, edges_s: np.ndarray) -> np.ndarray:
        """The `loudness` stream, for training.

        Args:
            edges_s: The edges of the steps, (steps + 1,).

        Returns:
            (steps, 4): the mean and the peak of the level, measured from the video's median, then
            those of librosa's onset strength. All are in units of 20 dB, and 0 without sound.

        Example:
            >>> LoudnessMeter().loudness().stream(np.array([0.0, 2.0, 4.0])).shape
            (2, 4)
        """
        if not len(self.bands_db):
            return np.zeros((len(edges_s) - 1, 4), np.float32)
        from librosa.onset import onset_strength  # Takes seconds, so only this stream needs it.

        onsets = onset_strength(S=self.bands_db.T.astype(np.float32), center=False)
        rows = np.column_stack([self.levels_db - np.median(self.levels_db), onsets]) / 20
        row_edges_s = np.arange(len(rows) + 1) * STEP_S
        means = resample(rows, row_edges_s, edges_s)
        firsts = np.searchsorted(row_edges_s[1:-1], edges_s[:-1] + 1e-6)
        peaks = np.maximum.reduceat(rows, firsts)
        return np.stack([means, peaks], axis=2).reshape(-1, 4).astype(np.float32)


class LoudnessMeter:
    """A meter that is fed a video's sound in order, and gives its `Loudness`."""

    def __init__(self) -> None:
        self._waiting = [np.zeros((_WINDOW - _HOP) // 2, np.float32)]  # Centres each window.
        self._count = len(self._waiting[0])
        self._rows = [np.zeros((0, BANDS), np.float16)]

    def feed(self, samples: np.ndarray) -> None:
        """Take the next block of mono samples at 16 kHz."""
        self._waiting.append(samples)
        self._count += len(samples)
        if self._count >= _BLOCK * _HOP:
            self._measure()

    def loudness(self) -> Loudness:
        """The levels of all the sound so far."""
        if self._count >= _WINDOW:
            self._measure()
        return Loudness(np.concatenate(self._rows))

    def _measure(self) -> None:
        samples = np.concatenate(self._waiting)
        windows = sliding_window_view(samples, _WINDOW)[::_HOP]
        self._waiting = [samples[len(windows) * _HOP :]]
        self._count = len(self._waiting[0])
        power = np.zeros((len(windows), BANDS))
        if samples.any():
            spectra = np.fft.rfft(windows * np.hanning(_WINDOW).astype(np.float32))
            # A matrix product would leave BLAS's threads spinning beside the decoders.
            power = np.einsum("wf,fb->wb", np.square(np.abs(spectra)), self._band_weights)
        self._rows.append((10 * np.log10(power + 10 ** (SILENCE_DB / 10))).astype(np.float16))

    @cached_property
    def _band_weights(self) -> np.ndarray:
        """(frequencies, BANDS): from a power spectrum to each band's A-weighted mean square."""
        hertz = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE).clip(1)
        # Slaney's mel scale is linear up to 1 kHz, which is mel 15, and logarithmic above.
        highest = 15 + np.log(_HIGHEST_HZ / 1000) / _MEL_STEP
        mels = np.linspace(_LOWEST_HZ * 15 / 1000, highest, BANDS + 1)
        edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * _MEL_STEP))
        member = np.digitize(hertz, edges_hz)[:, None] == np.arange(1, BANDS + 1)
        scale = 2 / (_WINDOW * np.square(np.hanning(_WINDOW)).sum())
        return (member * (scale * _a_weighting(hertz))[:, None]).astype(np.float32)


def _a_weighting(hertz: np.ndarray) -> np.ndarray:
    """IEC 61672's gain in power. Importing librosa for it would add a tenth to a short run."""
    low, second, third, high = (hertz**2 + pole_hz**2 for pole_hz in _A_POLES_HZ)
    return 10**0.2 * (_A_POLES_HZ[-1] ** 2 * hertz**4 / (low * high)) ** 2 / (second * third)
