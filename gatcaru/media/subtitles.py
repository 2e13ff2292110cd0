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
from gatcaru.media.packets import packets_of
from gatcaru.media.source import Source, only_formats, open_container
from gatcaru.times import Cue

_FORMATS = "webvtt,srt,ass"
_TEXT_CODECS = ("mov_text", "subrip", "srt", "webvtt", "ass", "ssa", "text")
_NOT_DIALOGUE = Disposition.forced | Disposition.descriptions | Disposition.comment
_NOT_DIALOGUE_TITLE = re.compile(r"(?i)\b(forced|signs|commentary|descriptions?)\b")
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
    try:
        with av.open(BytesIO(text.encode()), "r", container_options=only_formats(_FORMATS)) as file:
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
        for packet in packets_of(container, *streams):  # One pass, since the file may be large.
            packets[packet.stream.index].append(packet)
        return [
            SubtitleTrack(_cues(packets[s.index], source.origin_s), s.language) for s in streams
        ]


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
    text = text.replace("\N{WORD JOINER}", "").replace("\\h", " ")
    lines = (
        _ENTITY.sub(lambda found: html.unescape(found[0]), line)
        for line in re.split(r"\\[Nn]|\n", text)
    )
    return [" ".join(line.split()) for line in lines if line.strip()]
