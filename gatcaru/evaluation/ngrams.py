"""CIDEr-D, BLEU-4 and ROUGE-L, with the conventions of the COCO captions benchmark.

Each function takes one caption for each clip and that clip's references, all as lists of words.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import or_
from statistics import fmean, geometric_mean

Words = Sequence[str]
Ngram = tuple[str, ...]

_ORDERS = (1, 2, 3, 4)
_CIDER_SIGMA = 6.0
_ROUGE_BETA = 1.2


def cider_d(captions: Sequence[Words], references: Sequence[Sequence[Words]]) -> float:
    """The clipped cosine of TF-IDF n-gram vectors, times 10, less for another length.

    Vedantam et al. 2015, section 8.
    """
    clips_with = Counter(
        ngram
        for texts in references
        for ngram in {ngram for text in texts for n in _ORDERS for ngram in _ngrams(text, n)}
    )

    def weights(text: Words, n: int) -> dict[Ngram, float]:
        return {
            ngram: count * math.log(len(references) / max(clips_with[ngram], 1))
            for ngram, count in _ngrams(text, n).items()
        }

    def similarity(caption: Words, reference: Words, n: int) -> float:
        own, other = weights(caption, n), weights(reference, n)
        shared = sum(min(own[ngram], other[ngram]) * other[ngram] for ngram in own.keys() & other)
        if not shared:
            return 0.0
        cosine = shared / (math.hypot(*own.values()) * math.hypot(*other.values()))
        return cosine * math.exp(-((len(caption) - len(reference)) ** 2) / (2 * _CIDER_SIGMA**2))

    return 10 * fmean(
        fmean(similarity(caption, text, n) for text in texts for n in _ORDERS)
        for caption, texts in zip(captions, references, strict=True)
    )


def bleu_4(captions: Sequence[Words], references: Sequence[Sequence[Words]]) -> float:
    """The geometric mean of the corpus's clipped n-gram precisions, less if it is too short.

    Papineni et al. 2002.
    """
    pairs = list(zip(captions, references, strict=True))
    precisions = []
    for n in _ORDERS:
        right = sum(
            (_ngrams(caption, n) & reduce(or_, (_ngrams(text, n) for text in texts))).total()
            for caption, texts in pairs
        )
        if not right:
            return 0.0
        precisions.append(right / sum(max(len(caption) - n + 1, 0) for caption in captions))
    nearest_lengths = sum(
        min((abs(len(text) - len(caption)), len(text)) for text in texts)[1]
        for caption, texts in pairs
    )
    brevity = math.exp(min(0, 1 - nearest_lengths / sum(map(len, captions))))
    return brevity * geometric_mean(precisions)


def rouge_l(captions: Sequence[Words], references: Sequence[Sequence[Words]]) -> float:
    """The mean F-score of the longest common subsequences' best precision and best recall.

    Lin 2004.
    """

    def f_score(caption: Words, texts: Sequence[Words]) -> float:
        shared = [_longest_common(caption, text) for text in texts]
        if not any(shared):
            return 0.0
        precision = max(shared) / len(caption)
        recall = max(count / len(text) for count, text in zip(shared, texts, strict=True) if count)
        return (1 + _ROUGE_BETA**2) * precision * recall / (recall + _ROUGE_BETA**2 * precision)

    return fmean(map(f_score, captions, references, strict=True))


def _ngrams(text: Words, n: int) -> Counter[Ngram]:
    return Counter(tuple(text[start : start + n]) for start in range(len(text) - n + 1))


def _longest_common(one: Words, other: Words) -> int:
    lengths = [0] * (len(other) + 1)
    for word in one:
        previous, lengths = lengths, [0]
        for index, other_word in enumerate(other):
            matched = previous[index] + (word == other_word)
            lengths.append(max(matched, previous[index + 1], lengths[index]))
    return lengths[-1]
