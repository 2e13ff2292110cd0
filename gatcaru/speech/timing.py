"""Words' times: from Whisper's tokens, and corrected by where the voice detector hears speech."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import regex
from tokenizers.decoders import ByteLevel

from gatcaru.text.sentences import UNSPACED
from gatcaru.times import Cue, Span

_NEW_WORD = regex.compile(rf"\s|(?!\p{{M}}){UNSPACED}")
_SHORTEST_S = 0.04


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
