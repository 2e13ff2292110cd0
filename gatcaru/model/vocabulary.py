"""The words that a decoder knows."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gatcaru.nn.word_decoder import UNKNOWN
from gatcaru.words import as_sentence, join_words, split_words

_SMALL, _LARGEST = 1000, 20000


def choose_words(captions: Iterable[str], min_count: int, known: Sequence[str] = ()) -> list[str]:
    """The known words, then new ones by frequency. A small corpus keeps even its rare words."""
    counts = Counter(word for caption in captions for word in split_words(caption))
    least = min_count if len(counts) > _SMALL else 1
    common = [word for word, count in counts.most_common(_LARGEST) if count >= least]
    return list(dict.fromkeys([*known, *common]))


class Vocabulary:
    """A table between words and their numbers. The first numbers are PAD, END and UNKNOWN."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: number for number, word in enumerate(words, UNKNOWN + 1)}

    def __len__(self) -> int:
        return len(self.words) + UNKNOWN + 1

    def encode(self, caption: str) -> list[int]:
        """The number of each of a caption's words."""
        return [self._numbers.get(word, UNKNOWN) for word in split_words(caption)]

    def decode(self, numbers: Iterable[int]) -> str:
        """The sentence that these numbers spell."""
        return as_sentence(join_words(self.words[n - UNKNOWN - 1] for n in numbers if n > UNKNOWN))
