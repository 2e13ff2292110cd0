"""Whisper's tokens as timed words, corrected at the windows' edges and at the voice's pauses."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex
from tokenizers.decoders import ByteLevel

from gatcaru.text.sentences import UNSPACED
from gatcaru.times import Cue, Span

_NEW_WORD = regex.compile(rf"\s|(?!\p{{M}}){UNSPACED}")
_SHORTEST_S, _LONGEST_BREATH_S = 0.04, 2.0


def join_tokens(tokens: Sequence[str], edges_s: Sequence[float]) -> Iterator[Cue]:
    """Words from tokens, which lie between `edges_s`. One character may take several tokens."""
    decode = ByteLevel().decode
    text, start_s, end_s, first = "", 0.0, 0.0, 0
    for stop in range(1, len(tokens) + 1):
        piece = decode(list(tokens[first:stop]))
        if piece.endswith("\N{REPLACEMENT CHARACTER}") and stop - first < 4:
            continue
        if text.strip() and _NEW_WORD.match(piece):
            yield Cue(start_s, end_s, text)
            text = ""
        if not text:
            start_s = edges_s[first]
        if not text or regex.search(r"\w", piece):  # Punctuation takes up the pause that follows.
            end_s = edges_s[stop]
        text, first = text + piece, stop
    if text.strip():
        yield Cue(start_s, end_s, text)


def join_windows(windows: Sequence[Sequence[Cue]]) -> list[Cue]:
    """The windows' words, without the stop or the capital that Whisper puts at a window's edge."""
    small = {word.text.rstrip(".,?!") for words in windows for word in words if word.text.islower()}
    joined: list[Cue] = []
    for first, *rest in filter(None, windows):
        last = joined[-1] if joined else Cue(0, 0, "")
        if first.start_s - last.end_s < _LONGEST_BREATH_S:
            if regex.fullmatch(r" \p{L}{3,}\.", last.text) and first.text.islower():
                joined[-1] = replace(last, text=last.text[:-1])
            elif last.text.endswith(",") and first.text.lower().rstrip(".,?!") in small:
                first = replace(first, text=first.text.lower())
        joined += [first, *rest]
    return joined


def fit_to_phrases(words: Sequence[Cue], phrases: Sequence[Span]) -> list[Cue]:
    """Take the pauses out of words' times.

    Whisper's alignment has no silence: a word starts where the one before it ends, and a window's
    first word starts at 0. So each word is confined to the phrase in which it is said.
    """
    starts_s, ends_s = [span[0] for span in phrases], [span[1] for span in phrases]
    fitted: list[Cue] = []
    for word in words:
        start_s = max(word.start_s, word.end_s - 0.3 - 0.1 * len(word.text.encode()))
        end_s = word.end_s
        touched = phrases[bisect_right(ends_s, start_s) : bisect_left(starts_s, end_s)]
        if parts := [(max(a, start_s), min(b, end_s)) for a, b in touched]:
            start_s, end_s = max(parts, key=lambda part: part[1] - part[0])
        start_s = max(start_s, fitted[-1].end_s if fitted else 0)
        fitted.append(
            Cue(round(start_s, 3), round(max(end_s, start_s + _SHORTEST_S), 3), word.text)
        )
    return fitted
