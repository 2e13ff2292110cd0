"""Decoding chosen spans of a video without decoding the rest."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, dropwhile

import av
from av.container import InputContainer

from gatcaru.errors import GatcaruError
from gatcaru.media.container import open_container
from gatcaru.media.frames import TOLERANCE_S, FrameDecoder, Shown, Wanted
from gatcaru.media.packets import packets_of
from gatcaru.media.source import Source
from gatcaru.times import Span

_RUN_UP_BYTES = 1 << 16  # The first frame after a seek by bytes is a fragment with a wrong time.


@dataclass(frozen=True)
class _Keyframe:
    position: int
    """What to seek to: a byte where the source has a `clock`, and otherwise a timestamp."""
    time_s: float


def frames_in(
    source: Source, spans: Sequence[Span], threads: int = 0
) -> Iterator[tuple[int, Shown]]:
    """Every frame on screen during each span, with the span's index.

    Spans are in order and do not overlap. One of no length gets the frame on screen then.
    """
    # A frame is in a span if it starts before the span's `last` and ends after its `first`.
    first = [start_s + TOLERANCE_S for start_s, _ in spans]
    last = [max(end_s - TOLERANCE_S, start_s + TOLERANCE_S) for start_s, end_s in spans]

    def wanted(start_s: float, end_s: float) -> bool:
        index = bisect_right(last, start_s)
        return index < len(spans) and first[index] < end_s

    with open_container(source.path) as container:
        decoder = FrameDecoder(source, container, threads)
        for key, index, stop in _runs(decoder, spans):
            for shown in _held_to_the_end(_frames_from(decoder, key, first[index], wanted)):
                while index < stop and first[index] < shown.end_s:
                    yield index, shown
                    if last[index] > shown.end_s:
                        break
                    index += 1
                if index == stop:
                    break
            if index < stop:
                raise GatcaruError(
                    f"{source.path}: nothing can be decoded at {spans[index][0]:.1f} s. "
                    "Copy or download it again."
                )


def seek_points(source: Source, spans: Sequence[Span]) -> list[int]:
    """Which spans have a keyframe between themselves and the span before."""
    if len(spans) < 2:
        return []
    with open_container(source.path) as container:
        return [index for _, index, _ in _runs(FrameDecoder(source, container), spans)[1:]]


def packets_from(
    source: Source, container: InputContainer, stream: av.stream.Stream, time_s: float
) -> Iterator[av.Packet]:
    """A stream's packets in a newly opened file, from `time_s` or earlier, on the one clock."""
    position = 0
    if time_s > 0:
        with suppress(av.FFmpegError):
            if not source.clock:
                container.seek(int((source.origin_s + time_s) * av.time_base))
            elif key := source.clock.keyframe_before(source.origin_s + time_s):
                container.seek(position := key[0], unsupported_byte_offset=True)
    packets = packets_of(container, stream)
    return source.clock.retime(packets, position) if source.clock else packets


def _frames_from(
    decoder: FrameDecoder, key: _Keyframe | None, time_s: float, wanted: Wanted
) -> Iterator[Shown]:
    """Frames from `time_s` or earlier, starting at a keyframe or, with None, the file's start."""
    while key:
        frames = decoder.decode(_packets_at(decoder, key), wanted)
        shown = next(frames, None)
        if shown and shown.start_s <= time_s:
            yield from chain([shown], frames)
            return
        # With intra refresh, the picture is whole only some time after a "keyframe".
        key = _keyframe_before(decoder, key.time_s - (time_s - key.time_s) - 2 * TOLERANCE_S)
    source = decoder.source
    with open_container(source.path) as container:  # Not every file can seek to its start.
        decoder = FrameDecoder(source, container, decoder.stream.codec_context.thread_count)
        yield from decoder.decode(packets_from(source, container, decoder.stream, 0), wanted)


def _packets_at(decoder: FrameDecoder, key: _Keyframe) -> Iterator[av.Packet]:
    container, stream, clock = decoder.container, decoder.stream, decoder.source.clock
    packets = packets_of(container, stream)
    if not clock:
        container.seek(key.position, stream=stream)
        return dropwhile(lambda packet: not packet.is_keyframe, packets)
    container.seek(max(0, key.position - _RUN_UP_BYTES), unsupported_byte_offset=True)
    return clock.retime(dropwhile(lambda packet: (packet.pos or 0) < key.position, packets))


def _held_to_the_end(frames: Iterator[Shown]) -> Iterator[Shown]:
    """A player keeps showing the last frame while the sound goes on."""
    shown = None
    for shown in frames:
        yield shown
    if shown is not None:
        yield replace(shown, start_s=shown.end_s, end_s=math.inf)


def _runs(decoder: FrameDecoder, spans: Sequence[Span]) -> list[tuple[_Keyframe | None, int, int]]:
    """Where to seek, and the range of spans to decode from there without seeking again."""
    starts: list[tuple[_Keyframe | None, int]] = []
    for index, (start_s, _) in enumerate(spans):
        key = _keyframe_before(decoder, start_s)
        if not index or (key and key.time_s > spans[index - 1][1]):
            starts.append((key, index))
    stops = [*(index for _, index in starts[1:]), len(spans)]
    return [(*start, stop) for start, stop in zip(starts, stops, strict=False)]


def _keyframe_before(decoder: FrameDecoder, time_s: float) -> _Keyframe | None:
    """A keyframe no later than `time_s`; None means the file's start."""
    source, container, stream = decoder.source, decoder.container, decoder.stream
    stamp_s = time_s + TOLERANCE_S + source.first_frame_s
    if source.clock:
        found = source.clock.keyframe_before(stamp_s) if time_s > 0 else None
        return found and _Keyframe(found[0], found[1] - source.first_frame_s)
    back_s = 0.5 if container.format.name == "avi" else 0.0  # Its packets run ahead of its frames.
    latest_s = time_s + TOLERANCE_S - back_s
    while back_s < time_s and stream.time_base:  # A seek can land late.
        position = int((stamp_s - back_s) / stream.time_base)
        with suppress(av.FFmpegError):
            container.seek(position, stream=stream)
            for packet in packets_of(container, stream):
                found_s = decoder.packet_time_s(packet)
                if found_s is None or found_s > latest_s:
                    break
                if packet.is_keyframe:
                    return _Keyframe(position, found_s)
        back_s = 3 * back_s + 0.5
    return None
