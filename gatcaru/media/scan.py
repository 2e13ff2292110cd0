"""One pass over a video that feeds everything that needs its picture or its sound."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import av
import numpy as np
from av.container import InputContainer

from gatcaru.errors import GatcaruError
from gatcaru.media.container import last_mp4_start, open_container
from gatcaru.media.frames import TOLERANCE_S, DecodeLog
from gatcaru.media.packets import packets_of
from gatcaru.media.samples import Sample, samples_of
from gatcaru.media.sound import SAMPLE_RATE, SoundDecoder
from gatcaru.media.source import Source, check_limits
from gatcaru.progress import Progress, silent
from gatcaru.streams import even_edges
from gatcaru.times import Span, clock, joined

# These state a duration. The others' is an estimate, and falling short of it proves nothing.
_STATE_A_DURATION = ("mov", "matroska", "avi", "flv", "asf")
_END_WITH_PACKETS = ("matroska", "flv")  # Nothing large follows their last packet.
_LONG_FRAME_S = 0.1


@dataclass(frozen=True)
class Scanned:
    """What is known of a video only once it has been read to its end."""

    duration_s: float
    frame_times_s: np.ndarray
    """When each frame starts, decoded or not."""
    damaged: list[Span]
    """Where the picture is missing or wrong."""
    decode_warnings: list[str]
    """A sentence for each part of the file that could not be used."""


def scan(
    source: Source,
    *,
    step_s: float,
    size: int,
    on_picture: Callable[[np.ndarray], None],
    on_thumbnail: Callable[[float, np.ndarray], None] | None = None,
    on_sound: Callable[[np.ndarray], None] | None = None,
    progress: Progress = silent,
) -> Scanned:
    """Decode a video once.

    `on_picture` gets the frame in the middle of each step of `even_edges`, as (size, size, 3).
    `on_thumbnail` gets every decoded frame, tiny, with its time. `on_sound` gets mono blocks.
    """

    def middles_before(time_s: float) -> int:
        return math.ceil((time_s - TOLERANCE_S) / step_s - 0.5)

    def wanted(start_s: float, end_s: float) -> bool:
        return end_s - start_s > _LONG_FRAME_S or middles_before(start_s) < middles_before(end_s)

    times_s: list[float] = []
    steps = 0

    def show(sample: Sample, until_step: int) -> None:
        nonlocal steps
        if steps < until_step:
            assert sample.picture is not None
            for _ in range(until_step - steps):
                on_picture(sample.picture)
            steps = until_step
            progress("Watching", steps * step_s, source.stated_s)

    with open_container(source.path) as container:
        reader, log, shown = _Reader(source, container, on_sound), DecodeLog(), None
        with closing(samples_of(source, reader.picture_packets(), size, wanted, log)) as samples:
            for shown in samples:
                times_s.append(shown.start_s)
                if on_thumbnail:
                    on_thumbnail(shown.start_s, shown.thumbnail)
                show(shown, middles_before(shown.end_s))
        if shown is None:
            raise GatcaruError(f"{source.path}: has no undamaged frame. Copy or download it again.")
        # Sound that goes on well after the picture plays over the last frame.
        end_s = reader.sound_end_s if reader.sound_end_s > shown.end_s + 1 else shown.end_s
        duration_s = round(end_s, 3)
        show(shown, len(even_edges(duration_s, step_s)) - 1)

    damaged = _spans(log.damaged_s, reader.holes)
    warnings = [*_damage("picture", damaged), *_damage("sound", _spans(reader.sound.damaged_s, []))]
    warnings += _missing(source, reader, duration_s, went_back=log.went_back)
    all_times_s = np.unique(np.round(times_s + log.skipped_s, 3))
    frame_times_s = all_times_s[(all_times_s >= 0) & (all_times_s < end_s)]
    return Scanned(duration_s, frame_times_s, damaged, warnings)


class _Reader:
    """Passes the picture's packets on, and deals with all the others on the way."""

    def __init__(
        self,
        source: Source,
        container: InputContainer,
        on_sound: Callable[[np.ndarray], None] | None,
    ) -> None:
        self.source, self.container, self.on_sound = source, container, on_sound
        self.sound = SoundDecoder(source.origin_s, 0, SAMPLE_RATE, "mono")
        self.end_s = self.sound_end_s = 0.0
        self.read_to = 0
        """The end of the last packet, in bytes."""
        self.holes: list[Span] = []

    def picture_packets(self) -> Iterator[av.Packet]:
        # Matroska's reader steps over damage without a word, which shows only as unread bytes.
        contiguous = self.container.format.name.startswith("matroska")
        # Nor does a transport stream's, where it shows as a leap in the picture's steady clock.
        steady, decoded_s = self.container.format.name == "mpegts", math.inf
        packets = packets_of(self.container)
        for packet in self.source.clock.retime(packets) if self.source.clock else packets:
            if packet.pts is not None and packet.time_base:
                tick_s = float(packet.time_base)
                start_s = packet.pts * tick_s - self.source.origin_s
                unread = contiguous and self.read_to and (packet.pos or 0) > self.read_to + 1024
                if unread and start_s > self.end_s + 0.1:
                    self.holes.append((self.end_s, start_s))
                if steady and packet.stream_index == self.source.video_index and packet.dts:
                    before_s, decoded_s = decoded_s, packet.dts * tick_s - self.source.origin_s
                    if decoded_s - before_s > max(0.25, 3 * self.source.frame_s):
                        self.holes.append((before_s, decoded_s))
                end_s = start_s + (packet.duration or 0) * tick_s
                self.end_s = max(self.end_s, end_s)
                if packet.stream_index == self.source.audio_index:
                    check_limits(self.source.path, 0, end_s)
                    self.sound_end_s = end_s
            if packet.pos:
                self.read_to = max(self.read_to, packet.pos) + packet.size
            if packet.stream_index == self.source.video_index:
                yield packet
            elif packet.stream_index == self.source.audio_index:
                self._hear(self.sound.decode(packet))
        self._hear(self.sound.flush())

    def _hear(self, blocks: Iterable[np.ndarray]) -> None:
        if self.on_sound:
            for block in blocks:
                self.on_sound(block[0])


def _missing(source: Source, reader: _Reader, duration_s: float, *, went_back: bool) -> list[str]:
    """A warning if the file holds less than it states, or more than could be read."""
    stated_s = source.stated_s if source.container.startswith(_STATE_A_DURATION) else None
    if stated_s and max(duration_s, reader.end_s) < stated_s - 0.5:
        return [f"The file is cut short: it ends at {clock(duration_s)} of {clock(stated_s)}."]
    unread = source.path.stat().st_size - reader.read_to
    has_more = (
        source.container.startswith(_END_WITH_PACKETS) and unread > reader.read_to / 10 + 4096
    )
    if went_back or has_more or (last_mp4_start(source.path) >= reader.read_to > 0):
        return [
            f"What follows {clock(duration_s)} cannot be read and is left out. "
            "If files were joined, give them separately, with --combine."
        ]
    return []


def _spans(times_s: list[float], holes: list[Span]) -> list[Span]:
    spans = sorted([*((time_s, time_s + _LONG_FRAME_S) for time_s in times_s), *holes])
    return [(max(start_s, 0), end_s) for start_s, end_s in joined(spans, 0.5) if end_s > 0]


def _damage(what: str, spans: list[Span]) -> Iterator[str]:
    for start_s, end_s in joined(spans, 10)[:20]:
        yield f"The {what} is damaged from about {clock(start_s)} to {clock(math.ceil(end_s))}."
