"""Packets to frames, each with the time that it is on screen."""

from bisect import bisect_right, insort
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import cast

import av
from av.container import InputContainer

from gatcaru.media.colour import assume_matrix
from gatcaru.media.source import Source, check_limits, timestamp_s

TOLERANCE_S = 0.001
"""Times are kept to the millisecond, so a frame this near to a boundary lies on it."""

_REORDER_PACKETS = 32  # Twice the most by which H.264 can store frames out of order.

Wanted = Callable[[float, float], bool]
"""Whether the frame on screen from one time to another is needed."""


@dataclass(frozen=True)
class Shown:
    """A decoded frame, which stands until the next decoded one."""

    frame: av.VideoFrame
    start_s: float
    end_s: float
    last: bool = False


@dataclass
class DecodeLog:
    """What decoders noticed on their way through a whole video."""

    skipped_s: list[float] = field(default_factory=list)
    """Times of frames that may have been left undecoded."""
    damaged_s: list[float] = field(default_factory=list)
    """Times of frames that are damaged, or built on one that is."""
    went_back: bool = False
    """Whether frames were dropped because the clock went back, so no seek could find them."""


class FrameDecoder:
    """Decodes the picture, passing over damage and over unwanted frames that nothing refers to.

    With a `log`, damage is reported there rather than painted over. With 0 `threads`, FFmpeg
    chooses their number.
    """

    def __init__(
        self,
        source: Source,
        container: InputContainer,
        threads: int = 0,
        log: DecodeLog | None = None,
    ) -> None:
        self.source, self.container, self._log = source, container, log or DecodeLog()
        self.stream = stream = cast(av.VideoStream, container.streams[source.video_index])
        self._tick_s = float(stream.time_base or 0)
        self._top_layer = 0
        codec = stream.codec_context
        codec.thread_type, codec.thread_count = "AUTO", threads
        # H.264's decoder marks damaged frames by itself. Made strict, it also stops at the
        # harmless references to earlier frames with which an open group of pictures begins.
        if log and codec.name != "h264":
            codec.options["err_detect"] = "explode"

    def decode(self, packets: Iterable[av.Packet], wanted: Wanted) -> Iterator[Shown]:
        """Frames in order. The last stands for its own duration."""
        held, held_s = None, -self.source.frame_s
        for frame in self._frames(packets, wanted):
            stamp_s = timestamp_s(frame, self.stream)
            time_s = held_s + self.source.frame_s
            if stamp_s is not None:
                time_s = stamp_s - self.source.first_frame_s
            check_limits(self.source.path, frame.width * frame.height, time_s)
            if frame.is_corrupt:
                self._log.damaged_s.append(time_s)
            if time_s < held_s - 1:
                self._log.went_back = True
            if time_s <= held_s or time_s < -TOLERANCE_S:
                continue
            if held is not None:
                yield Shown(held, held_s, time_s)
            assume_matrix(frame)
            held, held_s = frame, time_s
        if held is not None:
            lasts_s = (held.duration or 0) * self._tick_s
            lasts_s = lasts_s if lasts_s > 0.002 else self.source.frame_s
            yield Shown(held, held_s, held_s + lasts_s, last=True)

    def packet_time_s(self, packet: av.Packet) -> float | None:
        """When a packet's frame is shown, as far as the packet says."""
        ticks = packet.dts if packet.pts is None else packet.pts
        return None if ticks is None else ticks * self._tick_s - self.source.first_frame_s

    def _frames(self, packets: Iterable[av.Packet], wanted: Wanted) -> Iterator[av.VideoFrame]:
        codec = self.stream.codec_context
        codec.flush_buffers()
        # Nothing is skipped before the picture is whole: with intra refresh, a threaded decoder
        # would miss the point at which it has become so.
        last_s, broken, begun = 0.0, False, False
        codec.skip_frame = "DEFAULT"
        for packet, start_s, end_s in self._with_intervals(packets):
            last_s = last_s if start_s is None else start_s
            if self.source.skippable and begun:
                skip = start_s is not None and end_s is not None and not wanted(start_s, end_s)
                # HEVC's unreferenced frames may still serve frames of a higher temporal layer.
                skip = skip and self._layer(packet) == self._top_layer
                codec.skip_frame = "NONREF" if skip else "DEFAULT"
                if skip:
                    self._log.skipped_s.append(last_s)
            elif self.source.nal_reader:
                begun = self.source.nal_reader.is_idr(packet)
            if broken and packet.is_keyframe:
                codec.flush_buffers()  # Or a threaded decoder may fail on every later packet too.
                codec.skip_frame, begun = "DEFAULT", False
            broken = packet.is_corrupt or (broken and not packet.is_keyframe)
            try:
                for frame in codec.decode(packet):
                    begun = True
                    yield frame
            except av.FFmpegError:
                broken = True
            if broken:
                self._log.damaged_s.append(last_s)
        try:
            yield from codec.decode(None)
        except av.FFmpegError:
            self._log.damaged_s.append(last_s)

    def _layer(self, packet: av.Packet) -> int:
        """An HEVC packet's temporal layer, from the header after its first length or start code."""
        is_hevc = self.stream.codec_context.name == "hevc"
        return memoryview(packet)[5] & 7 if is_hevc and packet.size > 5 else 0

    def _with_intervals(
        self, packets: Iterable[av.Packet]
    ) -> Iterator[tuple[av.Packet, float | None, float | None]]:
        """Look far enough ahead to know when each packet's frame gives way to the next."""
        waiting: deque[tuple[av.Packet, float | None]] = deque()
        times_s: list[float] = []

        def release() -> tuple[av.Packet, float | None, float | None]:
            packet, start_s = waiting.popleft()
            later = len(times_s) if start_s is None else bisect_right(times_s, start_s)
            return packet, start_s, times_s[later] if later < len(times_s) else None

        for packet in packets:
            if not packet.size:
                continue
            self._top_layer = max(self._top_layer, self._layer(packet))
            waiting.append((packet, time_s := self.packet_time_s(packet)))
            if time_s is not None:
                insort(times_s, time_s)
                del times_s[: -3 * _REORDER_PACKETS]
            if len(waiting) > _REORDER_PACKETS * self.source.skippable:
                yield release()
        while waiting:
            yield release()
