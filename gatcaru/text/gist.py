"""The plain text summary: the captions and spoken sentences that say the most, in order."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from gatcaru.text.lexicon import overlap
from gatcaru.text.lines import Line, Script
from gatcaru.text.speaking import chatter, refers_back, stumbles
from gatcaru.words import count_words, join_words, shorten

MAX_WORDS = 130

_REPEAT = 0.7  # A line with this share of its terms in a chosen line says nothing new.
_LEAST_SPOKEN_WORDS = 4
_OPENING_S = 20


def gist(script: Script) -> str:
    """A text of at most `MAX_WORDS` words, made only of a script's lines.

    Args:
        script: What the scenes show and say.

    Returns:
        Captions and quoted speech. In a talk the speech comes first; otherwise all is in order.
    """
    lines = [replace(line, text=shorten(line.text, MAX_WORDS)) for line in script.lines]
    captions = [line for line in lines if not line.spoken]
    speech = [line for line in lines if line.spoken]
    informative = [
        line
        for line in speech
        if count_words(line.text) >= _LEAST_SPOKEN_WORDS and script.speech_lexicon.terms(line.text)
    ]
    whole = [line for line in informative if line.whole]

    is_talk = script.is_talk
    chosen = _extend([], [line for line in lines if line.edited], script, MAX_WORDS)
    if is_talk:
        chosen = _extend(chosen, whole, script, MAX_WORDS)
        if _length(chosen) < MAX_WORDS / 3:
            chosen = _extend(chosen, informative, script, MAX_WORDS)
        if _length(chosen) < MAX_WORDS / 2:
            chosen = _extend(chosen, captions, script, MAX_WORDS)
    else:
        chosen = _extend(chosen, whole, script, MAX_WORDS // 3)
        chosen = _extend(chosen, captions, script, MAX_WORDS)
        chosen = _extend(chosen, whole or informative, script, MAX_WORDS)
    chosen = chosen or _extend([], speech, script, MAX_WORDS)

    chosen.sort(key=lambda line: (is_talk and not line.spoken, line.start_s, line.spoken))
    runs = groupby(chosen, lambda line: line.spoken)
    parts = ((spoken, join_words(line.text for line in run)) for spoken, run in runs)
    text = " ".join(f"“{text}”" if spoken else text for spoken, text in parts)
    return text.replace("… …", "… ")


def _length(lines: Sequence[Line]) -> int:
    return sum(count_words(line.text) for line in lines)


def _extend(chosen: list[Line], options: Sequence[Line], script: Script, limit: int) -> list[Line]:
    """Add the options that cover the most uncovered terms for their length, while they fit."""
    chosen = list(chosen)
    terms = {line: script.lexicon(line).terms(line.text) for line in [*chosen, *options]}
    uses = Counter(term for line in options for term in terms[line])
    lengths = {line: count_words(line.text) for line in options}
    priors = {line: _prior(line, script) / (lengths[line] + 12) for line in options}
    covered: Counter[str] = Counter()

    def gain(line: Line) -> float:
        worth = sum(
            rarity * math.log1p(uses[term]) ** 1.5 * 0.3 ** covered[term]
            for term, rarity in terms[line].items()
        )
        return priors[line] * (worth + 0.01)

    def repeats(line: Line, other: Line) -> bool:
        new, old = terms[line], terms[other]
        is_near = overlap(new, old) >= _REPEAT or (len(old) > 1 and old.keys() <= new.keys())
        is_other_slide = line.heading not in (None, other.heading)
        return line.text == other.text or (is_near and not line.edited and not is_other_slide)

    news = list(chosen)
    while True:
        covered.update(term for line in news for term in terms[line])
        room = limit - _length(chosen)
        options = [
            line
            for line in options
            if lengths[line] <= room and not any(repeats(line, other) for other in news)
        ]
        if not options:
            return chosen
        news = [max(options, key=gain)]
        chosen += news


def _prior(line: Line, script: Script) -> float:
    """How much a line is worth before its terms are counted.

    A spoken sentence should stand alone: fluent, explicit, and a statement.
    """
    if not line.spoken:
        return math.exp(line.score)
    text, lexicon, length = line.text, script.speech_lexicon, count_words(line.text)
    is_opening = line.start_s < _OPENING_S  # A talk starts by saying, or asking, what it is about.
    return math.exp(
        2 * line.score
        + 0.7 * is_opening
        + 5 * lexicon.formality(text)
        - 4 * chatter(text, lexicon) / length
        - 0.7 * stumbles(text, lexicon)
        - 0.7 * refers_back(text, lexicon)
        - 0.7 * (text.endswith(("?", "\uff1f", "؟")) and not is_opening)
        - 0.7 * (length < 8)
    )
