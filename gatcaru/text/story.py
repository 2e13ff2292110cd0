"""The text summary: captions and quoted speech, in order, and nothing else."""

from collections.abc import Sequence

import numpy as np

from gatcaru.text.coverage import cover
from gatcaru.text.embedding import Embed
from gatcaru.times import Cue
from gatcaru.words import as_sentence, split_words

MAX_WORDS = 130

_SAME = 0.8  # Sentences whose cosine passes this say the same.
_LEAST_SPOKEN_WORDS = 4


def tell(seen: Sequence[Cue], said: Sequence[Cue], embed: Embed) -> str:
    """The sentences that best cover what is seen and said, within `MAX_WORDS`."""
    telling = [line for line in said if len(split_words(line.text)) >= _LEAST_SPOKEN_WORDS]
    lines = sorted(
        [(cue.start_s, as_sentence(cue.text), False) for cue in seen]
        + [(cue.end_s, as_sentence(cue.text), True) for cue in (telling or said)]
    )
    quoted = {text: spoken for _, text, spoken in lines}  # In order, each text once.
    texts = list(quoted)
    if len(texts) > 1:
        meanings = embed(texts)
        costs = np.array([min(len(split_words(text)), MAX_WORDS) for text in texts], float)
        fresh: list[int] = []
        for index in range(len(texts)):
            if not fresh or (meanings[fresh] @ meanings[index]).max() < _SAME:
                fresh.append(index)
        texts = [texts[fresh[i]] for i in sorted(cover(meanings[fresh], costs[fresh], MAX_WORDS))]
    return " ".join(f"“{text}”" if quoted[text] else text for text in texts).replace("” “", " ")
