"""Decoding chosen spans of a video without decoding the rest."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile
from typing import cast

import av
from av.container import InputContainer

from gatcaru.errors import GatcaruError
from gatcaru.media.frames import TOLERANCE_S, FrameDecoder, Shown
from gatcaru.media.source import Source, open_container
from gatcaru.times import Span


def frames_in(source: Source, spans: Sequence[Span]) -> Iterator[tuple[int, Shown]]:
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
        stream = cast(av.VideoStream, container.streams[source.video_index])
        decoder = FrameDecoder(source, stream)
        for position, index, stop in _runs(source, spans):
            packets = packets_of(container, stream)
            if position is not None:
                container.seek(position, stream=stream)
                packets = dropwhile(lambda packet: not packet.is_keyframe, packets)
            for shown in _held_to_the_end(decoder.decode(packets, wanted)):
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


def packets_of(container: InputContainer, *streams: av.stream.Stream) -> Iterator[av.Packet]:
    """Packets up to the end of the file or of its readable part; of all streams by default."""
    # PyAV raises IndexError at the end of a file in which a stream appeared midway.
    with suppress(av.FFmpegError, IndexError):
        yield from container.demux(*streams)


def _held_to_the_end(frames: Iterator[Shown]) -> Iterator[Shown]:
    """A player keeps showing the last frame while the sound goes on."""
    shown = None
    for shown in frames:
        yield shown
    if shown is not None:
        yield replace(shown, start_s=shown.end_s, end_s=math.inf)


def _runs(source: Source, spans: Sequence[Span]) -> list[tuple[int | None, int, int]]:
    """Where to seek, and the range of spans to decode from there without seeking again."""
    starts: list[tuple[int | None, int]] = []
    with open_container(source.path) as container:
        scout = FrameDecoder(source, cast(av.VideoStream, container.streams[source.video_index]))
        for index, (start_s, _) in enumerate(spans):
            position, key_s = _keyframe_before(container, scout, start_s)
            if not index or key_s > spans[index - 1][1]:
                starts.append((position, index))
    stops = [*(index for _, index in starts[1:]), len(spans)]
    return [(*start, stop) for start, stop in zip(starts, stops, strict=False)]


def _keyframe_before(
    container: InputContainer, scout: FrameDecoder, time_s: float
) -> tuple[int | None, float]:
    """A seek that leads to a keyframe no later than `time_s`; None means the file's start."""
    stream = scout.stream
    # AVI's packets run ahead of its frames, and a transport stream's seeks land late.
    back_s = 0.5 if container.format.name == "avi" else 0.0
    latest_s = time_s + TOLERANCE_S - back_s
    while back_s < time_s and stream.time_base:
        position = int(
            (time_s + TOLERANCE_S - back_s + scout.source.first_frame_s) / stream.time_base
        )
        with suppress(av.FFmpegError):
            container.seek(position, stream=stream)
            for packet in packets_of(container, stream):
                found_s = scout.packet_time_s(packet)
                if found_s is None or found_s > latest_s:
                    break
                if packet.is_keyframe:
                    return position, found_s
        back_s = 3 * back_s + 0.5
    return None, 0.0
