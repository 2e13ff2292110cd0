"""Subtitles that come with a video: a file beside it, or a track inside it."""

import re
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from gatcaru.errors import GatcaruError
from gatcaru.media.seek import packets_of
from gatcaru.media.source import Source, open_container
from gatcaru.times import Cue

_SUFFIXES = (".vtt", ".srt", ".ass", ".ssa")
_FORMATS = "webvtt,srt,ass"
_TEXT_CODECS = ("mov_text", "subrip", "srt", "webvtt", "ass", "ssa", "text")


def subtitle_file(video: Path, language: str | None = None) -> Path | None:
    """`talk.srt` or `talk.en.srt` beside `talk.mp4`, in any letter case."""
    name = re.compile(re.escape(video.stem) + r"(?:\.([a-z]{2,3})(?:-\w+)?)?", re.IGNORECASE)
    found = []
    for path in video.parent.iterdir():
        if path.suffix.lower() in _SUFFIXES and (match := name.fullmatch(path.stem)):
            code = (match[1] or "").lower()
            if not (language and code) or code == language:
                found.append((code != (language or ""), path))
    return min(found)[1] if found else None


def read_subtitles(source: Source, language: str | None = None) -> list[Cue]:
    """The lines that the video's subtitles hold, in order; none if it has no subtitles."""
    path = subtitle_file(source.path, language)
    if path is None or not path.stat().st_size:
        with open_container(source.path) as container, suppress(av.FFmpegError):
            return _read_track(container, source.origin_s)
        return []  # A broken track is no reason to fail, since the sound can be transcribed.
    try:
        with open_container(path, _FORMATS) as container:
            return _read_track(container, 0)
    except (GatcaruError, av.FFmpegError) as error:
        raise GatcaruError(
            f"{path}: is not SRT, WebVTT or ASS in UTF-8. Save it so, move it, or pass --no-speech."
        ) from error


def _read_track(container: InputContainer, origin_s: float) -> list[Cue]:
    tracks = [
        track
        for track in container.streams.subtitles
        if track.codec_context
        and track.codec_context.name in _TEXT_CODECS
        and not track.disposition & Disposition.forced  # These hold a few lines only.
    ]
    if not tracks:
        return []
    track = max(tracks, key=lambda track: bool(track.disposition & Disposition.default))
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
