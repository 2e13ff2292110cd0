"""Caption metrics, each from 0 to 100 except CIDEr, which can pass it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gatcaru.evaluation.ngrams import bleu_4, cider_d, rouge_l
from gatcaru.text.embedding import Embed
from gatcaru.words import split_words


def caption_metrics(
    captions: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, float]:
    """CIDEr-D, BLEU-4, ROUGE-L and the paper's word-overlap F-score (Eq. 8)."""
    written = [split_words(text) for text in captions]
    wanted = [[split_words(text) for text in texts] for texts in references]
    overlaps = [
        np.mean([_overlap(caption, text) for text in texts])
        for caption, texts in zip(written, wanted, strict=True)
    ]
    return {
        "cider": 100 * cider_d(written, wanted),
        "bleu_4": 100 * bleu_4(written, wanted),
        "rouge_l": 100 * rouge_l(written, wanted),
        "word_f_score": 100 * float(np.mean(overlaps)),
    }


def recall_at_1(texts: Sequence[str], references: Sequence[Sequence[str]], embed: Embed) -> float:
    """Percentage of texts whose nearest clip is their own; a clip is its references' mean."""
    bounds = np.cumsum([0, *map(len, references)])[:-1]
    clips = np.add.reduceat(embed([text for group in references for text in group]), bounds)
    clips /= np.linalg.norm(clips, axis=1, keepdims=True)
    return 100 * float(np.mean((embed(texts) @ clips.T).argmax(1) == np.arange(len(texts))))


def _overlap(written: list[str], wanted: list[str]) -> float:
    return 2 * (Counter(written) & Counter(wanted)).total() / max(len(written) + len(wanted), 1)
