"""Choosing a pretrained captioner, without importing torch until one is needed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np

STILL_SIDE = 512
"""The longer side of the frames that a captioner is given."""

Stills = Sequence[np.ndarray]
"""One or more RGB pictures of a scene, in order."""


class Captioner(Protocol):
    """Describes scenes from their stills."""

    def describe(self, scenes: Iterable[Stills]) -> Iterator[str]:
        """One sentence for each scene."""


def load_captioner(name: str, device: str) -> Captioner:
    """`name` is `vlm` for the default, or any image-text model that transformers can load."""
    from gatcaru.captions.image_text import ImageTextModel
    from gatcaru.captions.smolvlm import load_tuned

    return load_tuned(device) if name == "vlm" else ImageTextModel(name, device)
