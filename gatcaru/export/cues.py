"""Timed words as subtitle cues of at most two lines, broken where a reader expects it."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from gatcaru.text.sentences import break_strength, overlaps, sentence_words, split_line, spoken
from gatcaru.times import Cue, Span

LINE_WIDTH = 42

_SHORTEST_S, _LONGEST_S, _LONGEST_PAUSE_S = 1.0, 7.0, 1.2
_SENTENCE_END = 3.0  # As a `break_strength`.


def make_cues(words: Sequence[Cue], span: Span, longest_s: float = _LONGEST_S) -> list[Cue]:
    """Cues that follow the words' times, and that stay within `span`.

    Args:
        words: Timed words, each with its leading space.
        span: The stretch that plays without a break, such as a clip.
        longest_s: The longest that a cue of several words may last.

    Returns:
        Cues ordered by their starts. They overlap only where two people speak at once.

    Example:
        >>> make_cues([Cue(1, 2, " Good"), Cue(2, 3, " morning.")], (0, 10))
        [Cue(start_s=1, end_s=3, text='Good morning.')]
    """
    pieces = [piece for word in words for piece in _pieces(word)]
    strengths = [0.0, *(min(break_strength(*pair), 1.5) for pair in pairwise(pieces)), 0.0]
    for stop in accumulate(map(len, sentence_words(pieces))):
        strengths[stop] = _SENTENCE_END
    cues = sorted(_best_cues(pieces, strengths, longest_s), key=lambda cue: cue.start_s)
    timed = []
    for cue, after in pairwise([*cues, Cue(math.inf, math.inf, "")]):
        start_s = max(span[0], min(cue.start_s, span[1] - 0.05))
        end_s = max(cue.end_s, start_s + _SHORTEST_S)
        if start_s < after.start_s and not overlaps(cue, after):
            end_s = min(end_s, after.start_s)
        timed.append(Cue(round(start_s, 3), round(min(end_s, span[1]), 3), cue.text))
    return timed


def _pieces(word: Cue) -> Iterator[Cue]:
    """A word as pieces that each fit on a line."""
    for part in split_line(word):
        if _width(part.text.strip()) <= LINE_WIDTH:
            yield part
            continue
        size, letter_s = LINE_WIDTH // 2, (part.end_s - part.start_s) / len(part.text)
        for first in range(0, len(part.text), size):
            text, start_s = part.text[first : first + size], part.start_s + first * letter_s
            yield Cue(start_s, start_s + len(text) * letter_s, text)


def _best_cues(words: Sequence[Cue], strengths: Sequence[float], longest_s: float) -> Iterator[Cue]:
    """The division into cues that costs least, by dynamic programming; the last cue first."""
    edges = [0, *accumulate(_width(word.text) for word in words)]

    def width(first: int, stop: int) -> int:
        return edges[stop] - edges[first] - words[first].text.startswith(" ")

    best: list[tuple[float, int]] = [(0.0, 0)]
    for stop in range(1, len(words) + 1):
        options, second_line = [], stop - 1
        for first in range(stop - 1, -1, -1):
            if width(first, stop) <= LINE_WIDTH:
                second_line = first
            elif width(first, second_line) > LINE_WIDTH:
                break
            length_s = words[stop - 1].end_s - words[first].start_s
            if first < stop - 1 and (length_s > longest_s or _apart(*words[first : first + 2])):
                break
            cost = 2.0 - strengths[stop] + (width(first, stop) / (2 * LINE_WIDTH)) ** 2
            options.append((best[first][0] + cost + 4 * max(0, _SHORTEST_S - length_s), first))
        best.append(min(options))

    stop = len(words)
    while stop:
        first = best[stop][1]
        breaks = [
            (abs(width(first, at) - width(at, stop)) / 20 - strengths[at], at)
            for at in range(first + 1, stop)
            if max(width(first, at), width(at, stop)) <= LINE_WIDTH < width(first, stop)
        ]
        at = min(breaks)[1] if breaks else stop
        text = f"{spoken(words[first:at])}\n{spoken(words[at:stop])}".strip()
        yield replace(words[first], end_s=words[stop - 1].end_s, text=text)
        stop = first


def _apart(last: Cue, following: Cue) -> bool:
    return overlaps(last, following) or following.start_s - last.end_s > _LONGEST_PAUSE_S


def _width(text: str) -> int:
    """A Chinese, Japanese or Korean character is as wide as two others."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
