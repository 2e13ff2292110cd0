"""`download`: fetch the pretrained models now, for a machine that will be offline."""

from pathlib import Path

from gatcaru.captions.request import MODEL as CAPTIONER
from gatcaru.config.features import SENTENCE_ENCODER, VGG16
from gatcaru.features.siglip import MODEL as SIGLIP
from gatcaru.hub import fetch
from gatcaru.speech.listener import DEFAULT_MODEL as WHISPER
from gatcaru.text.embedding import ENGLISH


def download(*, everything: bool = False) -> dict[str, Path]:
    """Fetch the models of a default run into Hugging Face's cache, `HF_HOME`.

    That folder is all that a machine without a network needs.

    Args:
        everything: Also fetch those for `find`, queries, the `accurate` model and `evaluate`.

    Returns:
        Each model's name and folder.

    Example:
        ```python
        gatcaru.download(everything=True)
        ```
    """
    names = [VGG16, SENTENCE_ENCODER, WHISPER, CAPTIONER, *([SIGLIP, ENGLISH] * everything)]
    return {name: fetch(name) for name in names}
