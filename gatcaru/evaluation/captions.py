"""Caption metrics, each from 0 to 100 except CIDEr, which can pass it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from gatcaru.text.embedding import Embed
from gatcaru.words import split_words


def caption_metrics(
    captions: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, float]:
    """CIDEr-D, BLEU-4, ROUGE-L and the paper's word-overlap F-score (Eq. 8)."""
    written = {index: [" ".join(split_words(text))] for index, text in enumerate(captions)}
    wanted = {
        i: [" ".join(split_words(text)) for text in texts] for i, texts in enumerate(references)
    }
    overlaps = [
        np.mean([_overlap(split_words(caption), split_words(text)) for text in texts])
        for caption, texts in zip(captions, references, strict=True)
    ]
    return {
        "cider": 100 * float(Cider().compute_score(wanted, written)[0]),
        "bleu_4": 100 * float(Bleu(4).compute_score(wanted, written, verbose=0)[0][3]),
        "rouge_l": 100 * float(Rouge().compute_score(wanted, written)[0]),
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
