"""Plain chapter titles: the key phrases of a chapter's speech, or its most typical caption."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import regex

from gatcaru.text.lexicon import Lexicon, stem
from gatcaru.text.lines import Line, Script
from gatcaru.words import count_words, join_words, shorten

MAX_TITLE_WORDS = 10

_PHRASE_WORDS = 3
_LEAST_RARITY = 0.2
_LEAST_SPOKEN_WORDS = 20
_QUOTED = regex.compile(r"[\"“]([^\"“”]{4,60})[\"”]")
_OPENING = regex.compile(r"(?i)^(?:there (?:is|are) )?(?:an? |the )?")
_CLAUSE = regex.compile(r"[,;:] | (?:with|while|and|that|which|in front of|next to|in|on|at) ")


def plain_titles(script: Script, chapters: Sequence[Sequence[Line]]) -> list[str]:
    """A title for each chapter, in its own words. It is empty for a chapter without words.

    Args:
        script: What all the chapters show and say.
        chapters: Each chapter's lines.

    Returns:
        Titles that differ from each other wherever the chapters' words allow it.
    """
    phrases = [_phrases(lines, script.speech_lexicon) for lines in chapters]
    spread = Counter(key for found in phrases for key in found)
    titles: list[str] = []
    for lines, found in zip(chapters, phrases, strict=True):
        captions = [line for line in lines if not line.spoken]
        speech = [line for line in lines if line.spoken]
        ranked = sorted(
            found, key=lambda key: -found[key][0] * math.log(1 + len(chapters) / spread[key])
        )
        said = list(_phrase_titles({key: found[key][1] for key in ranked[:30]}))
        shown = [_caption_title(line.text) for line in _by_typicality(captions, script)]
        is_told = sum(count_words(line.text) for line in speech) >= _LEAST_SPOKEN_WORDS
        options = said + shown if script.is_talk and is_told else shown + said
        options = options or [line.text for line in _by_typicality(speech, script)[:1]]
        options = [as_title(option) for option in options]
        titles.append(next((o for o in options if o not in titles), options[0] if options else ""))
    return titles


def as_title(text: str) -> str:
    """One short line that starts with a capital and has no full stop."""
    text = shorten(" ".join(text.split()).strip("…").rstrip(".。"), 2 * MAX_TITLE_WORDS)
    text = text if len(text) <= 80 else text[:79].rsplit(" ", 1)[0] + "…"
    return text[:1].upper() + text[1:]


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
    """What a slide or a card says, or else the caption up to the last clause that fits."""
    if quoted := _QUOTED.search(caption):
        return quoted[1].rstrip(",")
    text = _OPENING.sub("", caption)
    starts = [text, *(text[: found.start()] for found in reversed(list(_CLAUSE.finditer(text))))]
    fitting = (start for start in starts if 2 <= count_words(start) <= MAX_TITLE_WORDS)
    return next(fitting, shorten(text, MAX_TITLE_WORDS))


def _phrases(lines: Sequence[Line], lexicon: Lexicon) -> dict[tuple[str, ...], tuple[float, str]]:
    """Each run of content words in the speech, by its stems: its weight and its usual spelling."""
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    rarities = {}
    for line in lines:
        for clause in regex.split(r"[^\w\s'\u2019-]+", line.text) if line.spoken else ():
            words = lexicon.words(clause)
            written = {word.lower(): word for word in clause.split()}
            for first in range(len(words)):
                for last in range(first, min(first + _PHRASE_WORDS, len(words))):
                    if lexicon.rarity(words[last]) < _LEAST_RARITY:
                        break
                    run = words[first : last + 1]
                    key = tuple(map(stem, run))
                    spellings[key][join_words(written.get(word, word) for word in run)] += 1
                    rarities[key] = sum(map(lexicon.rarity, run))
    return {
        key: (rarities[key] * (forms.total() - 0.8) ** 0.7, forms.most_common(1)[0][0])
        for key, forms in spellings.items()
    }


def _phrase_titles(ranked: Mapping[tuple[str, ...], str]) -> Iterator[str]:
    """Titles of two phrases that share no word, the best first."""
    keys = list(ranked)
    for place, key in enumerate(keys):
        other = next((other for other in keys[place:] if not set(key) & set(other)), None)
        yield f"{ranked[key]}, {ranked[other]}" if other else ranked[key]
