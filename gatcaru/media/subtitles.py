"""Reading subtitles: a file, or the text tracks inside a video."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from gatcaru.errors import GatcaruError
from gatcaru.files import read_text
from gatcaru.media.container import only_formats, open_container
from gatcaru.media.packets import packets_of
from gatcaru.media.source import Source
from gatcaru.times import Cue, parse_seconds, timecode

_FORMATS = "webvtt,srt,ass"
_TEXT_CODECS = ("mov_text", "subrip", "srt", "webvtt", "ass", "ssa", "text")
_NOT_DIALOGUE = Disposition.forced | Disposition.descriptions | Disposition.comment
_NOT_DIALOGUE_TITLE = re.compile(r"(?i)\b(forced|signs|commentary|descriptions?)\b")
_CLOCK = r"((?:\d{1,2}:)?\d{1,2}:[0-5]?\d(?:[.,]\d{1,6})?)"
_TIMING = re.compile(rf"^[ \t]*{_CLOCK}[ \t]*--?>[ \t]*{_CLOCK}.*", re.MULTILINE | re.ASCII)
_ENTITY = re.compile(r"&#?\w+;")
_DRAWING = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}.*?(?:\{[^{}]*\\p0[^{}]*\}|$)", re.DOTALL)
_STYLE = re.compile(r"\{\\[^{}]*\}|\{\}|\\(?=\{)")


@dataclass(frozen=True)
class SubtitleTrack:
    """A text track of a video. `language` is its tag as the file has it."""

    cues: list[Cue]
    language: str | None


def read_file(path: Path) -> list[Cue]:
    """The cues of an SRT, WebVTT or ASS file in any usual encoding, in order, as plain text.

    Args:
        path: The file. Its content decides the format, whatever its suffix is.

    Returns:
        Cues whose lines are separated by line breaks. An empty file has none.

    Example:
        >>> read_file(Path("talk.srt"))[0]
        Cue(start_s=1.0, end_s=2.5, text='Good morning.')
    """
    text = read_text(path).replace("\0", "").lstrip("\N{BYTE ORDER MARK} \t\n")
    if not text:
        return []
    kind = None
    if text.startswith("WEBVTT"):
        # FFmpeg decodes a few entities and `_lines` the others. None may be decoded twice.
        text = text.replace("&amp;", "&amp;\N{WORD JOINER}")
    elif _TIMING.search(text):
        kind, text = "srt", _TIMING.sub(_strict_timing, text)
    try:
        options = only_formats(_FORMATS)
        with av.open(BytesIO(text.encode()), "r", kind, container_options=options) as file:
            return _cues(packets_of(file, file.streams.subtitles[0]), 0)
    except av.FFmpegError as error:
        raise GatcaruError(
            f"{path}: is not SRT, WebVTT or ASS. Save it in one of these formats."
        ) from error


def read_tracks(source: Source) -> list[SubtitleTrack]:
    """A video's text tracks, the default first. Forced tracks and commentaries are left out."""
    with open_container(source.path) as container:
        streams = sorted(
            _dialogue_streams(container), key=lambda s: not s.disposition & Disposition.default
        )
        if not streams:
            return []
        packets: dict[int, list[av.Packet]] = {stream.index: [] for stream in streams}
        found = packets_of(container, *streams)  # One pass, since the file may be large.
        for packet in source.clock.retime(found) if source.clock else found:
            packets[packet.stream_index].append(packet)
        return [
            SubtitleTrack(_cues(packets[s.index], source.origin_s), s.language) for s in streams
        ]


def _strict_timing(found: re.Match[str]) -> str:
    """People leave out hours and digits. FFmpeg would skip such a cue, or read `1,5` as 1.005."""
    return " --> ".join(timecode(parse_seconds(clock)) for clock in found.groups())


def _dialogue_streams(container: InputContainer) -> Iterator[av.stream.Stream]:
    for stream in container.streams.subtitles:
        title = f"{stream.metadata.get('title', '')} {stream.metadata.get('handler_name', '')}"
        if (
            stream.codec_context
            and stream.codec_context.name in _TEXT_CODECS
            and not stream.disposition & _NOT_DIALOGUE
            and not _NOT_DIALOGUE_TITLE.search(title)
        ):
            yield stream


def _cues(packets: Iterable[av.Packet], origin_s: float) -> list[Cue]:
    cues = []
    for packet in packets:
        if packet.pts is None or not (packet.time_base and packet.duration):
            continue
        start_s = packet.pts * float(packet.time_base) - origin_s
        end_s = start_s + packet.duration * float(packet.time_base)
        with suppress(av.FFmpegError):  # A damaged cue costs only itself.
            text = "\n".join(line for part in packet.decode() for line in _lines(part.ass))
            if text and end_s > max(start_s, 0):
                cues.append(Cue(round(max(start_s, 0), 3), round(end_s, 3), text))
    return cues


def _lines(event: bytes) -> list[str]:
    """FFmpeg gives every format as an ASS event: eight fields, then text with styles in braces."""
    text = _STYLE.sub("", _DRAWING.sub("", event.decode(errors="replace").split(",", 8)[-1]))
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    lines = re.split(r"\\[Nn]|\n", text.replace("\\h", " "))
    lines = [" ".join(line.replace("\N{WORD JOINER}", "").split()) for line in lines]
    return [line for line in lines if line]
