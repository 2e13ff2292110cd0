"""Subtitles that come with a video: a file beside it, or a track inside it."""

import re
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import av
import langcodes
from av.container import InputContainer
from av.stream import Disposition

from gatcaru.errors import GatcaruError
from gatcaru.files import read_text
from gatcaru.media.seek import packets_of
from gatcaru.media.source import Source, only_formats, open_container
from gatcaru.times import Cue

_SUFFIXES = (".vtt", ".srt", ".ass", ".ssa")
_FORMATS = "webvtt,srt,ass"
_TEXT_CODECS = ("mov_text", "subrip", "srt", "webvtt", "ass", "ssa", "text")
_FITTING, _UNNAMED, _FOREIGN = range(3)


def subtitle_file(video: Path, language: str | None = None) -> Path | None:
    """`talk.srt` or `talk.en.srt` beside `talk.mp4`, in any letter case."""
    name = re.compile(re.escape(video.stem) + r"(?:\.([a-z]{2,3})(?:-\w+)?)?", re.IGNORECASE)
    found = []
    for path in video.parent.glob("*.[sSvVaA][rRtTsS][tTsSaA]"):
        if path.suffix.lower() in _SUFFIXES and (match := name.fullmatch(path.stem)):
            found.append((_mismatch(match[1], language), bool(match[1]), path))
    mismatch, _, best = min(found, default=(_FOREIGN, False, None))
    return best if mismatch < _FOREIGN else None


def read_subtitles(source: Source, language: str | None = None) -> list[Cue]:
    """The lines that the video's subtitles hold, in order; none if it has no subtitles."""
    path = subtitle_file(source.path, language)
    if path is None or not path.stat().st_size:
        with open_container(source.path) as container, suppress(av.FFmpegError):
            return _read_track(container, source.origin_s, language)
        return []  # A broken track is no reason to fail, since the sound can be transcribed.
    text = BytesIO(read_text(path).replace("\0", "").encode())  # With one kind of line ending.
    try:
        with av.open(text, "r", container_options=only_formats(_FORMATS)) as container:
            return _read_track(container, 0, None)
    except av.FFmpegError as error:
        raise GatcaruError(
            f"{path}: is not SRT, WebVTT or ASS. Mend it, move it away, or pass --no-speech."
        ) from error


def _mismatch(tag: str | None, language: str | None) -> int:
    """How badly subtitles tagged `de`, `deu`, `ger` or nothing suit the language asked for."""
    if not language:
        return _FITTING
    if not (named := tag and langcodes.tag_is_valid(tag) and langcodes.get(tag).language):
        return _UNNAMED
    return _FITTING if langcodes.tag_distance(language, named) <= 1 else _FOREIGN  # 1: no and nb.


def _read_track(container: InputContainer, origin_s: float, language: str | None) -> list[Cue]:
    tracks = [
        track
        for track in container.streams.subtitles
        if track.codec_context
        and track.codec_context.name in _TEXT_CODECS
        and not track.disposition & Disposition.forced  # These hold a few lines only.
        and _mismatch(track.language, language) < _FOREIGN
    ]
    if not tracks:
        return []
    track = min(
        tracks,
        key=lambda t: (_mismatch(t.language, language), not t.disposition & Disposition.default),
    )
    cues: list[Cue] = []
    before: list[str] = []
    for packet in packets_of(container, track):
        if packet.pts is None or not (packet.time_base and packet.duration):
            continue
        start_s = packet.pts * float(packet.time_base) - origin_s
        end_s = start_s + packet.duration * float(packet.time_base)
        lines = [line for part in packet.decode() for line in _lines(part.ass)]
        # Rolling captions repeat the last line of the cue before.
        rolled = before[-1:] == lines[:1] and cues and start_s < cues[-1].end_s + 0.05
        text, before = " ".join(lines[1:] if rolled else lines), lines
        if text and end_s > 0:
            cues.append(Cue(round(max(start_s, 0), 3), round(end_s, 3), text))
    return cues


def _lines(event: bytes) -> list[str]:
    """FFmpeg gives every format as an ASS event: eight fields, then text with styles in braces."""
    text = re.sub(r"\{\\[^}]*\}|\{\}|\\(?=\{)", "", event.decode().split(",", 8)[-1])
    lines = re.split(r"\\[Nn]|\n", text.replace("\\h", " "))
    return [" ".join(line.split()) for line in lines if line.strip()]
