"""Sound as samples that lie on the video's clock."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from gatcaru.media.seek import packets_of
from gatcaru.media.source import Source, open_container
from gatcaru.times import Span

SAMPLE_RATE = 16000
"""Of the mono sound that the models hear."""

_DRIFT_S = 0.02  # Timestamps are rounded; only a larger gap or overlap is real.


class SoundDecoder:
    """Packets to gapless samples (channels, n) from `start_s` on: silence fills what is missing."""

    def __init__(self, origin_s: float, start_s: float, rate: int, layout: str) -> None:
        self.zero_s, self.rate, self.layout = origin_s + start_s, rate, layout
        self.channels = av.AudioLayout(layout).nb_channels
        self.position = 0
        """How many samples have been given out."""
        self.damaged_s: list[float] = []
        self._resampler: av.AudioResampler | None = None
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
                # In 16 bits the downmix keeps its level; in floats it would be 3 dB louder.
                self._resampler = av.AudioResampler("s16", self.layout, self.rate, frame_size=4096)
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
            samples = frame.to_ndarray().reshape(-1, self.channels)[self.position - self._next :]
            self._next += frame.samples
            if len(samples):
                self.position += len(samples)
                yield samples.T / np.float32(32768)


def sound_in(
    source: Source, span: Span, rate: int = SAMPLE_RATE, layout: str = "mono"
) -> Iterator[np.ndarray]:
    """Blocks (channels, n) that cover a span exactly."""
    decoder = SoundDecoder(source.origin_s, span[0], rate, layout)
    total = left = round(span[1] * rate) - round(span[0] * rate)
    for block in _from_before(source, span[0], decoder):
        yield block[:, :left]
        left -= block.shape[1]
        if left <= 0:
            return
    yield from decoder.silence(total)


def read_sound(path: Path) -> np.ndarray:
    """All of a sound file, as the models hear it."""
    with open_container(path) as container:
        decoder = SoundDecoder(0, 0, SAMPLE_RATE, "mono")
        packets = packets_of(container, container.streams.audio[0])
        blocks = [block for packet in packets for block in decoder.decode(packet)]
    return np.concatenate([*blocks, *decoder.flush()], axis=1)[0]


def _from_before(source: Source, start_s: float, decoder: SoundDecoder) -> Iterator[np.ndarray]:
    if source.audio_index is None:
        return
    with open_container(source.path) as container:
        # Early, because codecs need a run-up and sound may be stored ahead of its picture.
        if start_s > 2:
            with suppress(av.FFmpegError):
                container.seek(int((source.origin_s + start_s - 2) * av.time_base))
        for packet in packets_of(container, container.streams[source.audio_index]):
            yield from decoder.decode(packet)
    yield from decoder.flush()
