"""Subtitles as a transcript: which of a video's hold its dialogue, and their timed words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gatcaru.errors import GatcaruError
from gatcaru.media.source import Source
from gatcaru.media.subtitles import read_file, read_tracks
from gatcaru.speech.dialogue import dialogue, is_telemetry
from gatcaru.speech.languages import find_language
from gatcaru.speech.sidecars import Sidecar
from gatcaru.speech.voice import Voice
from gatcaru.text.sentences import timed_words
from gatcaru.times import Cue, Span, joined

_LEAST_SHARE = 0.25  # Of the speech that is heard. Forced subtitles cover less, marked or not.
_MOST_MISSED_S = 60.0


@dataclass(frozen=True)
class Subtitles:
    """The dialogue of one subtitle file or track, and its language, if that is stated."""

    lines: list[Cue]
    language: str | None


def read_transcript(path: Path) -> list[Cue]:
    """The timed words of an SRT, WebVTT or ASS file.

    Args:
        path: The file, in any usual encoding.

    Returns:
        The spoken words, each with its leading space. A cue's time is shared among its words.

    Example:
        >>> read_transcript(Path("talk.srt"))[0]
        Cue(start_s=1.0, end_s=1.536, text=' Good')
    """
    return list(timed_words(dialogue(read_file(path))))


def dialogue_subtitles(
    source: Source, files: Sequence[Sidecar], voice: Voice, notices: list[str]
) -> list[Subtitles]:
    """The files and then the tracks that hold dialogue. An unreadable file only adds a notice."""
    found = []
    for name, cues, language in _candidates(source, files, notices):
        if is_telemetry(cues) or not (lines := dialogue(cues)):
            continue
        if _covers(lines, voice.utterances()):
            found.append(Subtitles(lines, language))
        else:
            notices.append(f"{name}: holds little of what is said, so it was not used.")
    return found


def choose_subtitles(
    found: Sequence[Subtitles], asked: str | None, detect: Callable[[], str | None]
) -> Subtitles | None:
    """Those in the language that was asked for or else, among several, in the one that is spoken.

    Subtitles that state no language come next. `detect` is called only if there is a choice.
    """
    language = asked or (detect() if len({own.language for own in found}) > 1 else None)
    for wanted in (language, None) if language else (None, "en"):
        if fitting := [own for own in found if own.language == wanted]:
            return fitting[0]
    return found[0] if found and not language else None


def _candidates(
    source: Source, files: Sequence[Sidecar], notices: list[str]
) -> Iterator[tuple[str, list[Cue], str | None]]:
    for file in files:
        try:
            if file.path.is_file():
                yield file.path.name, read_file(file.path), file.language
        except GatcaruError as error:
            cause = str(error).replace(str(file.path), file.path.name)
            notices.append(f"{cause} It was not used.")
    for track in read_tracks(source):
        tag = None if track.language in (None, "", "und", "mul", "unk") else track.language
        yield (
            f"A subtitle track of {source.path.name}",
            track.cues,
            tag and (find_language(tag) or tag),
        )


def _covers(lines: Sequence[Cue], utterances: Sequence[Span]) -> bool:
    heard_s = float(np.ptp(utterances, axis=1).sum()) if utterances else 0.0
    shown_s = float(np.ptp(joined((line.start_s, line.end_s) for line in lines), axis=1).sum())
    return shown_s >= _LEAST_SHARE * heard_s or heard_s - shown_s <= _MOST_MISSED_S
