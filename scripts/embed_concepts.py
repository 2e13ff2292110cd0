"""Embed the everyday concepts that a search query must fit a frame better than.

python -m scripts.embed_concepts
"""

import re
from pathlib import Path

import numpy as np

from gatcaru.features.siglip import SiglipTexts
from gatcaru.search.frames import CONCEPTS, as_caption

if __name__ == "__main__":
    listed = Path(__file__).with_name("concepts.txt").read_text(encoding="utf-8")
    concepts = re.split(r", |\n", listed.strip())
    embeddings = SiglipTexts()([as_caption(concept) for concept in concepts])
    CONCEPTS.write({"concepts": concepts}, {"embeddings": embeddings.astype(np.float16)})
