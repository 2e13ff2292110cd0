"""Which words of a language carry content, judged by how common they are."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from gatcaru.words import is_unspaced, split_words

_FUNCTION_ZIPF = 5.7  # Commoner words, about 200 of a language, are mostly function words.
_RARE_ZIPF = 3.7
_STEM_LETTERS = 6
_ENDING = re.compile(r"(?<=..[^\W\d])(?:(?:(?<=(.))\1)?(?:ing|ed)|'s|e?s|e)$")
_LONGEST_COMPOUND = 6
_SAMPLE_WORDS = 300


@dataclass(frozen=True)
class Lexicon:
    """A language's word frequencies. Without them, a word's length stands in for its rarity."""

    language: str
    frequencies: Mapping[str, float]
    """Each word's share of running text, the commonest first."""

    def words(self, text: str) -> list[str]:
        """Lower-case words. Chinese and Japanese are split into the longest known words."""
        units, words, first = split_words(text), [], 0
        while first < len(units):
            longest = _LONGEST_COMPOUND if is_unspaced(units[first]) else 1
            options = (units[first : first + size] for size in range(longest, 1, -1))
            known = (option for option in options if "".join(option) in self.frequencies)
            word = next(known, units[first : first + 1])
            words.append("".join(word))
            first += len(word)
        return words

    def rarity(self, word: str) -> float:
        """From 0 for a function word, a digit or a lone letter to 1 for a rare word."""
        if len(word) < 2 or not any(map(str.isalpha, word)):
            return 0.0
        if not self.frequencies:
            return min(max((len(word) - 3) / 5, 0.0), 1.0)
        known = self.frequencies.get(word.casefold())
        if "'" in word:  # "we'll" is as common as "we", and "l'eau" as rare as "eau".
            head, _, tail = word.partition("'")
            return self.rarity(tail if len(head) < 3 < len(word) - 2 and not known else head)
        zipf = math.log10(known or 1e-9) + 9
        return min(max((_FUNCTION_ZIPF - zipf) / (_FUNCTION_ZIPF - _RARE_ZIPF), 0.0), 1.0)

    def formality(self, text: str) -> float:
        """The share of a text's words that are among the language's four commonest.

        Those are articles, prepositions and "and". They are frequent where a sentence names its
        subjects, and scarce in chat, which points at them.
        """
        words, commonest = self.words(text), set(islice(self.frequencies, 4))
        return min(sum(word in commonest for word in words) / max(len(words), 1), 0.35)

    def terms(self, text: str) -> dict[str, float]:
        """The stems of a text's content words, each with its rarity."""
        return {stem(word): rarity for word in self.words(text) if (rarity := self.rarity(word))}


def stem(word: str) -> str:
    """A word's start, which its inflected forms share in most languages."""
    return _ENDING.sub("", word).replace("y", "i")[:_STEM_LETTERS]


def lexicon_for(texts: Iterable[str], language: str | None = None) -> Lexicon:
    """The lexicon of the language that some texts are in.

    Args:
        texts: What is said or written.
        language: Its code, if that is known. Otherwise the words decide.
    """
    import wordfreq

    known = wordfreq.available_languages("small")

    def load(code: str) -> Lexicon:
        return Lexicon(code, wordfreq.get_frequency_dict(code, "small") if code in known else {})

    if language:
        code = language.lower().partition("-")[0]
        return load({"no": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "yue": "zh"}.get(code, code))
    sample = split_words(" ".join(texts)[: 10 * _SAMPLE_WORDS])[:_SAMPLE_WORDS]

    def share_of_commonest(code: str) -> float:
        commonest = set(wordfreq.top_n_list(code, 200, "small"))
        return sum(word in commonest for word in sample) / len(sample)

    if not sample or share_of_commonest("en") > 0.35:  # This saves reading the other lists.
        return load("en")
    best = max(sorted(known), key=share_of_commonest)
    return load(best if share_of_commonest(best) > 0.1 else "und")


def overlap(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    """The share of the first text's terms, by rarity, that the second has too."""
    total = sum(first.values())
    return sum(rarity for term, rarity in first.items() if term in second) / total if total else 0.0
