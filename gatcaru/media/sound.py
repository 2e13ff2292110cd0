"""Sound as samples that lie on the video's clock."""

import math
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np

from gatcaru.media.container import open_container
from gatcaru.media.packets import packets_of, played_at_s
from gatcaru.media.seek import packets_from
from gatcaru.media.source import Source, check_limits
from gatcaru.times import Span

SAMPLE_RATE = 16000
"""Of the mono sound that the models hear."""

_DRIFT_S = 0.02  # Timestamps are rounded; only a larger gap or overlap is real.
_RUN_UP_S = 2  # Codecs need one, and sound may be stored ahead of its picture.
_MEMORY_S = 1.0  # Over about this long, two channels are compared.
_OPPOSED, _AGREED = -0.5, 0.1  # The correlations at which a channel is inverted, and put back.
_TURN_S = 0.01


class PolarityCorrector:
    """Inverts the right channel while it mirrors the left, so that they do not cancel in mono."""

    def __init__(self, rate: int) -> None:
        self._rate, self._sign = rate, 1
        self._product = self._energy = 0.0

    def __call__(self, samples: np.ndarray) -> None:
        """Correct the next block (2, n) in place."""
        left, right = samples
        kept = math.exp(-len(left) / self._rate / _MEMORY_S)
        self._product = kept * self._product + 2 * float((left * right).sum())
        self._energy = kept * self._energy + float(np.square(samples).sum())
        before, limit = self._sign, _OPPOSED if self._sign > 0 else _AGREED
        self._sign = -1 if self._product < limit * self._energy else 1
        if min(before, self._sign) < 0:
            right *= np.interp(range(len(right)), (0, _TURN_S * self._rate), (before, self._sign))


class SoundDecoder:
    """Packets to gapless samples (channels, n) from `start_s` on: silence fills what is missing.

    `layout` is `mono` or `stereo`.
    """

    def __init__(self, origin_s: float, start_s: float, rate: int, layout: str) -> None:
        self.zero_s, self.rate = origin_s + start_s, rate
        self.channels = av.AudioLayout(layout).nb_channels
        self.position = 0
        """How many samples have been given out."""
        self.damaged_s: list[float] = []
        self._resampler: av.AudioResampler | None = None
        self._correct_polarity = PolarityCorrector(rate)
        self._kind: tuple[object, ...] = ()
        self._due_s = 0.0  # When the next frame should start, on the file's clock.
        self._next = 0  # Where the resampler's next sample belongs.

    def decode(self, packet: av.Packet) -> Iterator[np.ndarray]:
        """The samples that a packet completes."""
        try:
            frames = packet.decode() if packet.size else []
        except av.FFmpegError:
            self.damaged_s.append(self.position / self.rate)
            return
        for frame in frames:
            time_s = self._due_s if frame.pts is None else frame.time
            kind = (frame.format.name, frame.layout.name, frame.sample_rate)
            if not self._resampler or kind != self._kind or abs(time_s - self._due_s) > _DRIFT_S:
                yield from self.flush()
                layout = "mono" if frame.layout.nb_channels == 1 else "stereo"
                # In 16 bits the downmix keeps its level; in floats it would be 3 dB louder.
                self._resampler = av.AudioResampler("s16p", layout, self.rate, frame_size=4096)
                self._kind, self._due_s = kind, time_s
                self._next = round((time_s - self.zero_s) * self.rate)
            self._due_s += frame.samples / frame.sample_rate
            frame.pts = None
            yield from self._place(self._resampler.resample(frame))

    def flush(self) -> Iterator[np.ndarray]:
        """The samples still held back."""
        if self._resampler:
            yield from self._place(self._resampler.resample(None))
        self._resampler = None

    def silence(self, until: int) -> Iterator[np.ndarray]:
        """Zeros up to a position."""
        while self.position < until:
            count = min(until - self.position, self.rate)
            self.position += count
            yield np.zeros((self.channels, count), np.float32)

    def _place(self, frames: list[av.AudioFrame]) -> Iterator[np.ndarray]:
        for frame in frames:
            yield from self.silence(self._next)
            samples = frame.to_ndarray() / np.float32(32768)
            if len(samples) == 2:
                self._correct_polarity(samples)
            if len(samples) != self.channels:
                samples = samples.mean(0, keepdims=True).repeat(self.channels, 0)
            samples = samples[:, self.position - self._next :]
            self._next += frame.samples
            if samples.size:
                self.position += samples.shape[1]
                yield samples


def sound_in(
    source: Source,
    span: Span,
    rate: int = SAMPLE_RATE,
    layout: str = "mono",
    *,
    mixed: bool = False,
) -> Iterator[np.ndarray]:
    """Blocks (channels, n) that cover a span exactly, from the track in use or the `mixed` one."""
    index = source.mixed_index if mixed else source.audio_index
    decoder = SoundDecoder(source.origin_s, span[0], rate, layout)
    total = left = round(span[1] * rate) - round(span[0] * rate)
    for block in _from_before(source, index, span[0], decoder):
        yield block[:, :left]
        left -= block.shape[1]
        if left <= 0:
            return
    yield from decoder.silence(total)


def whole_sound(source: Source) -> Iterator[np.ndarray]:
    """Blocks (1, n) of the track in use, as the models hear it, from time 0 until it ends."""
    decoder = SoundDecoder(source.origin_s, 0, SAMPLE_RATE, "mono")
    for block in _from_before(source, source.audio_index, 0, decoder):
        check_limits(source.path, 0, decoder.position / SAMPLE_RATE)
        yield block


def read_sound(path: Path) -> np.ndarray:
    """All of a sound file, as the models hear it."""
    with open_container(path) as container:
        decoder = SoundDecoder(0, 0, SAMPLE_RATE, "mono")
        packets = packets_of(container, container.streams.audio[0])
        blocks = [block for packet in packets for block in decoder.decode(packet)]
    return np.concatenate([*blocks, *decoder.flush()], axis=1)[0]


def _from_before(
    source: Source, index: int | None, start_s: float, decoder: SoundDecoder
) -> Iterator[np.ndarray]:
    if index is None:
        return
    back_s = _RUN_UP_S
    while True:
        with open_container(source.path) as container:
            packets = packets_from(source, container, container.streams[index], start_s - back_s)
            first = list(islice(packets, 1))
            # A seek goes to the picture's keyframe, and the sound may be stored far ahead of that.
            if back_s >= start_s or (first and not _starts_after(first[0], decoder.zero_s)):
                for packet in chain(first, packets):
                    yield from decoder.decode(packet)
                break
        back_s *= 4
    yield from decoder.flush()


def _starts_after(packet: av.Packet, time_s: float) -> bool:
    return not packet.size or played_at_s(packet) > time_s
