"""The default model, and what every built-in captioner is asked about a picture."""

MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"

QUESTION = "Write a short caption for this image."
"""Asked instead what is happening, a small model puts a person into an empty room."""

OPENING = "The image shows"
"""The answer is begun for the model where that is possible, or it would ramble."""

MAX_TOKENS = 24

VERSION = 3
"""Part of the cache's key. Raise it whenever the same frames would get another caption."""
