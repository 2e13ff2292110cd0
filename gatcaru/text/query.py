"""How well texts answer what a user asked for."""

from collections.abc import Sequence

import numpy as np

from gatcaru.text.embedding import Embed
from gatcaru.words import split_words

_MATCH = 0.33  # Unrelated short sentences stay under this cosine.


def relevance(query: str, texts: Sequence[str], embed: Embed) -> np.ndarray:
    """0 for each text that does not match, and from 0.5 to 1, for the best, for those that do."""
    if not texts:
        return np.zeros(0)
    meanings = embed([query, *texts])
    cosines = meanings[1:] @ meanings[0]
    # A name or a rare word may mean little to the model, and still be exactly what was asked for.
    if asked := set(split_words(query)):
        literal = np.array([asked <= set(split_words(text)) for text in texts])
        cosines = np.where(literal, np.maximum(cosines, _MATCH) + 0.2, cosines)
    level = max(_MATCH, 0.7 * cosines.max())
    return np.where(
        cosines >= level, 0.5 + 0.5 * (cosines - level) / (cosines.max() - level + 1e-9), 0
    )
