"""Speech as timed words, and timed words as sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from gatcaru.times import Cue, spread_words

_ENDS = regex.compile(r"\p{Sentence_Terminal}[\p{Pf}\"')]*$")
_SHORT_FORMS = regex.compile(r"(?i)(mrs?|ms|dr|prof|st|vs|e\.g|i\.e)\.")
_NOT_SPEECH = regex.compile(r"\[[^\]]*\]|\([^)]*\)|[♪♫]")
_OPENS = regex.compile(r" (?!I\b)\p{Lu}")
_BREATH_S, _PAUSE_S, _LONGEST_S = 0.15, 1.5, 20.0


def timed_words(lines: Iterable[Cue]) -> Iterator[Cue]:
    """Share each line's time among its words by their length. A word keeps its leading space."""
    for line in lines:
        yield from spread_words(replace(line, text=_NOT_SPEECH.sub(" ", line.text)))


def spoken(words: Iterable[Cue]) -> str:
    """Words as running text."""
    return "".join(word.text for word in words).strip()


def sentences(words: Sequence[Cue]) -> list[Cue]:
    """Split at stops and at pauses, and at least every 20 seconds."""
    found, first = [], 0
    for index, word in enumerate(words):
        if index + 1 == len(words) or _ends(words[first : index + 1], words[index + 1]):
            found.append(Cue(words[first].start_s, word.end_s, spoken(words[first : index + 1])))
            first = index + 1
    return found


def _ends(words: Sequence[Cue], following: Cue) -> bool:
    last = words[-1]
    gap_s, length_s = following.start_s - last.end_s, last.end_s - words[0].start_s
    if _ENDS.search(last.text):
        return not _SHORT_FORMS.fullmatch(last.text.strip())
    # Whisper sometimes leaves out all the stops, but keeps the capitals.
    opens = len(words) >= 4 and last.text[-1].isalnum() and _OPENS.match(following.text)
    breath = gap_s >= _BREATH_S and (bool(opens) or length_s > _LONGEST_S / 2)
    return breath or gap_s >= _PAUSE_S or length_s > _LONGEST_S
