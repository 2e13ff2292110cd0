"""Named subtitle tracks in an MP4 file."""

import struct
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import av
from av.container import OutputContainer

from gatcaru.times import Cue

_TICK = Fraction(1, 1000)
_STYLE = (
    b"[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, Alignment\n"
    b"Style: Default,Arial,16,&Hffffff,2\n"
)


@dataclass(frozen=True)
class TextTrack:
    """A named subtitle track, on the cut's clock."""

    name: str
    cues: Sequence[Cue]
    language: str | None = None
    """A code such as `en`."""
    default: bool = False
    """Whether players show it without being asked."""


def add_text_stream(output: OutputContainer, track: TextTrack) -> av.stream.Stream:
    """Declare a track in a file that is being written."""
    import langcodes

    stream = output.add_stream("mov_text")
    stream.codec_context.subtitle_header = _STYLE
    stream.time_base = _TICK
    stream.metadata.update(title=track.name, handler_name=track.name)  # Players read either.
    with suppress(LookupError, ValueError):
        stream.metadata["language"] = langcodes.get(track.language or "und").to_alpha3()
    return stream


def text_packets(stream: av.stream.Stream, cues: Sequence[Cue]) -> Iterator[av.Packet]:
    """The cues as 3GPP timed text. It shows one text at a time, so overlapping cues share one."""
    waiting = deque(
        sorted((round(c.start_s / _TICK), round(c.end_s / _TICK), c.text) for c in cues)
    )
    shown: list[tuple[int, int, str]] = []
    for start, end in pairwise(sorted({edge for cue in waiting for edge in cue[:2]})):
        while waiting and waiting[0][0] <= start:
            shown.append(waiting.popleft())
        if shown := [cue for cue in shown if cue[1] > start]:
            text = "\n".join(cue[2] for cue in shown)[:4000].encode(errors="replace")
            packet = av.Packet(struct.pack(">H", len(text)) + text)
            packet.stream, packet.time_base = stream, _TICK
            packet.pts, packet.dts, packet.duration = start, start, end - start
            yield packet


def set_defaults(path: Path, defaults: dict[int, bool]) -> None:
    """Switch tracks of a finished file on or off, by their stream index.

    FFmpeg cannot do it: where no subtitle track is on, it switches the first one on.
    """
    with path.open("r+b") as file:
        movie = next(_boxes(file, b"moov", 0, path.stat().st_size))
        tracks = list(_boxes(file, b"trak", *movie))
        for index, default in defaults.items():
            header, _ = next(_boxes(file, b"tkhd", *tracks[index]))
            file.seek(header + 3)
            file.write(bytes([0b10 | default]))  # The flags "in movie" and "enabled".


def _boxes(file: BinaryIO, kind: bytes, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Where the content of each box of a kind starts and stops, within a range of bytes."""
    while start < stop:
        file.seek(start)
        size, found = struct.unpack(">I4s", file.read(8))
        if found == kind:
            yield start + 8, start + size
        start += size
