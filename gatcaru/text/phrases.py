"""The key phrases of some speech: runs of content words that are said often."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import regex

from gatcaru.text.habits import HABITS, Habits
from gatcaru.text.lexicon import Lexicon, stem
from gatcaru.words import join_words

_LONGEST = 3
_LEAST_RARITY = 0.15
_CLAUSE_END = regex.compile(r"[^\w\s'\u2019-]+")


@dataclass(frozen=True)
class Phrase:
    """A run of content words, in its most usual spelling."""

    text: str
    stems: tuple[str, ...]
    weight: float


def key_phrases(sentences: Iterable[str], lexicon: Lexicon) -> list[Phrase]:
    """Every phrase of up to three content words. Frequent, rare and noun-like ones weigh most."""
    habits = HABITS.get(lexicon.language, Habits())
    idle = regex.compile(f"{habits.idle}|{habits.chatter}")
    article = regex.compile(habits.articles)
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    rarities, nouns = {}, set()
    for sentence in sentences:
        # A capital within a sentence belongs to the word.
        written = {word.lower(): word for word in _CLAUSE_END.sub(" ", sentence).split()[1:]}
        for words in map(lexicon.words, _CLAUSE_END.split(sentence)):
            rarity = [0 if idle.fullmatch(word) else lexicon.rarity(word) for word in words]
            for first in range(len(words)):
                for end in range(first + 1, min(first + _LONGEST, len(words)) + 1):
                    if rarity[end - 1] < _LEAST_RARITY:
                        break
                    stems = tuple(map(stem, words[first:end]))
                    spellings[stems][join_words(written.get(w, w) for w in words[first:end])] += 1
                    rarities[stems] = sum(value**0.5 for value in rarity[first:end])
                    if first and article.fullmatch(words[first - 1]):
                        nouns.add(stems)
    return [
        Phrase(
            forms.most_common(1)[0][0],
            stems,
            rarities[stems] * (forms.total() - 0.8) ** 0.7 * (1 if stems in nouns else 0.3),
        )
        for stems, forms in spellings.items()
    ]
