"""Plain chapter titles: a slide's heading, the key phrases of the speech, or a typical caption."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import regex

from gatcaru.text.lines import Line, Script
from gatcaru.text.phrases import Phrase, key_phrases
from gatcaru.words import count_words, shorten

MAX_TITLE_WORDS = 10

_CAPTION_WORDS = 8
_TITLE_TERMS = 5
_TITLE_PHRASES = 3
_LEAST_SPOKEN_WORDS = 20
_OPENING = regex.compile(r"(?i)^(?:there (?:is|are) )?(?:an? |the )?")
_CLAUSE = regex.compile(  # A comma or "and" alone may only stand between two adjectives.
    r"[;:] |, (?=\w+ing |then )|,? (?:with|while|and an?|and the|that|which|next to|in|on|at|across"
    r"|along|near|through|under|behind|beside|against|from|into|towards?|holding|wearing) "
)


def plain_titles(script: Script, chapters: Sequence[Sequence[Line]]) -> list[str]:
    """A title for each chapter, in its own words. It is empty for a chapter without words.

    Args:
        script: What all the chapters show and say.
        chapters: Each chapter's lines.

    Returns:
        Titles that differ from each other wherever the chapters' words allow it.
    """
    spoken = [[line.text for line in lines if line.spoken] for lines in chapters]
    phrases = [key_phrases(sentences, script.speech_lexicon) for sentences in spoken]
    spread = Counter(phrase.stems for found in phrases for phrase in found)
    titles: list[str] = []
    for lines, found in zip(chapters, phrases, strict=True):
        captions = [line for line in lines if not line.spoken]
        speech = [line for line in lines if line.spoken]
        ranked = sorted(
            found, key=lambda p: -p.weight * math.log1p(len(chapters) / spread[p.stems])
        )
        said = list(_phrase_titles(ranked[:30]))
        shown = [
            line.heading or _caption_title(line.text) for line in _by_typicality(captions, script)
        ]
        is_told = sum(count_words(line.text) for line in speech) >= _LEAST_SPOKEN_WORDS
        options = (
            _lasting_headings(lines) + said + shown if script.is_talk and is_told else shown + said
        )
        options = options or [line.text for line in _by_typicality(speech, script)[:1]]
        options = [as_title(option) for option in options]
        titles.append(next((o for o in options if o not in titles), options[0] if options else ""))
    return titles


def as_title(text: str) -> str:
    """One short line that starts with a capital and has no full stop."""
    text = shorten(" ".join(text.split()).strip("…").rstrip(".。"), 2 * MAX_TITLE_WORDS)
    text = text if len(text) <= 80 else text[:79].rsplit(" ", 1)[0] + "…"
    return text[:1].upper() + text[1:]


def _lasting_headings(lines: Sequence[Line]) -> list[str]:
    """The headings of the slides that are shown for much of the time in which someone speaks."""
    shown_s: dict[str, float] = defaultdict(float)
    for line in lines:
        if line.heading:
            shown_s[line.heading] += line.end_s - line.start_s
    spoken_s = sum(line.end_s - line.start_s for line in lines if line.spoken)
    return [heading for heading in shown_s if shown_s[heading] >= 0.4 * spoken_s]


def _by_typicality(lines: Sequence[Line], script: Script) -> list[Line]:
    """The lines, with those first whose terms are present for the longest time."""
    terms = {line: script.lexicon(line).terms(line.text) for line in lines}
    present_s: dict[str, float] = defaultdict(float)
    for line in lines:
        for term in terms[line]:
            present_s[term] += line.end_s - line.start_s

    def typicality(line: Line) -> float:
        return sum(present_s[term] for term in terms[line]) / (len(terms[line]) + 1)

    return sorted(lines, key=lambda line: (not line.edited, -typicality(line)))


def _caption_title(caption: str) -> str:
    """A caption without its article, up to the last clause that fits."""
    text = _OPENING.sub("", caption)
    starts = [text, *(text[: found.start()] for found in reversed(list(_CLAUSE.finditer(text))))]
    fitting = (start for start in starts if 2 <= count_words(start) <= _CAPTION_WORDS)
    return next(fitting, shorten(text, MAX_TITLE_WORDS))


def _phrase_titles(ranked: Sequence[Phrase]) -> Iterator[str]:
    """Titles of a few phrases that share no word, the best first."""
    for place, best in enumerate(ranked):
        texts, used = [best.text], set(best.stems)
        for phrase in ranked[place + 1 :]:
            fits = len(used) + len(phrase.stems) <= _TITLE_TERMS and len(texts) < _TITLE_PHRASES
            if fits and used.isdisjoint(phrase.stems) and phrase.weight >= 0.2 * best.weight:
                texts.append(phrase.text)
                used.update(phrase.stems)
        yield ", ".join(texts)
