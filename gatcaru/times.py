"""Times as people write them, and text that belongs to a stretch of time."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_NUMBER = r"\d+(?:[.,]\d*)?(?:e[+-]?\d\d?)?|[.,]\d+"
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
_UNITS = re.compile(
    rf"(?:({_NUMBER})\s*h(?:ours?|rs?)?)?\s*"
    rf"(?:({_NUMBER})\s*m(?:in(?:ute)?s?)?)?\s*"
    rf"(?:({_NUMBER})\s*(?:s(?:ec(?:ond)?s?)?)?)?",
    re.ASCII | re.IGNORECASE,
)


Span = tuple[float, float]
"""A start and an end, in seconds."""


@dataclass(frozen=True)
class Cue:
    """A word, a line or a title, and when it applies."""

    start_s: float
    end_s: float
    text: str


def joined(spans: Iterable[Span], gap_s: float = 0) -> list[Span]:
    """Ordered spans, with those that are at most `gap_s` apart made one."""
    merged: list[Span] = []
    for start_s, end_s in spans:
        if merged and start_s <= merged[-1][1] + gap_s:
            merged[-1] = merged[-1][0], max(merged[-1][1], end_s)
        else:
            merged.append((start_s, end_s))
    return merged


def split_span(span: Span, durations_s: Iterable[float]) -> list[tuple[int, Span]]:
    """The parts of a span in videos that lie end to end: each video's index and its own span.

    A span of no length gives the video that is playing at that time.
    """
    found, offset_s = [], 0.0
    for index, duration_s in enumerate(durations_s):
        start_s, end_s = (round(time_s - offset_s, 3) for time_s in span)
        if start_s < duration_s and (end_s > 0 or start_s == 0):
            found.append((index, (max(start_s, 0.0), min(end_s, duration_s))))
        offset_s += duration_s
    return found


def group_cues(cues: Iterable[Cue], starts_s: Sequence[float]) -> list[list[Cue]]:
    """Sort cues, by their middles, into the stretches that begin at the rising `starts_s`."""
    groups: list[list[Cue]] = [[] for _ in starts_s]
    for cue in cues:
        groups[max(0, bisect(starts_s, (cue.start_s + cue.end_s) / 2) - 1)].append(cue)
    return groups


def spread_words(line: Cue) -> list[Cue]:
    """Share a line's time among its words by their length. A word keeps its leading space."""
    words, now_s = line.text.split(), line.start_s
    letter_s = (line.end_s - line.start_s) / (len(" ".join(words)) + 1)
    return [Cue(now_s, now_s := now_s + letter_s * (len(word) + 1), f" {word}") for word in words]


def parse_seconds(text: str) -> float:
    """Read `75.5`, `75,5`, `1:15.5`, `00:01:15,500` or `1m 15.5s`. Raises ValueError."""
    compact = " ".join(text.split())
    match = len(compact) < 40 and (_CLOCK.fullmatch(compact) or _UNITS.fullmatch(compact))
    if not match or not any(match.groups()):
        raise ValueError(f"{text!r} is not a time such as 75.5, 1:15.5 or 00:01:15,500")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds


def clock(time_s: float, *, tenths: bool = False) -> str:
    """`1:15`, or `1:01:15` past the hour. With `tenths`, `1:15.5`."""
    if tenths:
        whole, tenth = divmod(round(time_s * 10), 10)
        return f"{clock(whole)}.{tenth}"
    minutes, seconds = divmod(int(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def timecode(time_s: float) -> str:
    """`00:01:15.500`."""
    seconds, milliseconds = divmod(round(time_s * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
