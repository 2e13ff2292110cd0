"""Subtitles that come with a video: a file beside it, or a track inside it."""

import re
from pathlib import Path

import av
import pysubs2
from av.stream import Disposition

from gatcaru.errors import GatcaruError
from gatcaru.files import read_text
from gatcaru.media.seek import packets_of
from gatcaru.media.source import Source, open_container
from gatcaru.times import Cue

_SUFFIXES = (".vtt", ".srt", ".ass", ".ssa")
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
    cues: list[Cue] = []
    before: list[str] = []
    for event in sorted(_file_events(path) if path else _track_events(source)):
        lines = [" ".join(line.split()) for line in event.plaintext.splitlines() if line.strip()]
        # Rolling captions repeat the last line of the cue before.
        rolled = before[-1:] == lines[:1] and cues and event.start / 1000 < cues[-1].end_s + 0.05
        text, before = " ".join(lines[1:] if rolled else lines), lines
        if text and not event.is_comment and event.end > event.start:
            cues.append(Cue(event.start / 1000, event.end / 1000, text))
    return cues


def _file_events(path: Path) -> list[pysubs2.SSAEvent]:
    text = read_text(path)
    if not text.strip():
        return []
    try:
        return pysubs2.SSAFile.from_string(text).events
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise GatcaruError(
            f"{path}: is not SRT, WebVTT or ASS. Mend it, move it away, or pass --no-speech."
        ) from error


def _track_events(source: Source) -> list[pysubs2.SSAEvent]:
    with open_container(source.path) as container:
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
        events = []
        for packet in packets_of(container, track):
            if packet.pts is None or not packet.time_base:
                continue
            start_ms = round((float(packet.pts * packet.time_base) - source.origin_s) * 1000)
            end_ms = start_ms + round((packet.duration or 0) * packet.time_base * 1000)
            try:
                parts = packet.decode()
            except av.FFmpegError:
                continue
            for part in parts:
                text = part.ass.decode(errors="replace").split(",", 8)[-1]
                events.append(pysubs2.SSAEvent(start_ms, end_ms, text))
        return events
