"""Training a model whose picture and words are scored apart and then balanced."""

from collections.abc import Sequence
from dataclasses import replace

from gatcaru.config import Config
from gatcaru.data.examples import Example
from gatcaru.streams import SPEECH_STREAMS


def with_balance(config: Config, examples: Sequence[Example], inherited: bool | None) -> Config:
    """Settle `model.balance` from the videos that the scores are trained on.

    Transcripts without a picture teach nothing about weighing the two, so they call for the
    balance. Videos that have both do teach it. Otherwise a fine-tuned model stays as it was.
    """
    if config.model.balance is not None:
        return config
    with_words = [_parts(e) for e in examples if e.entry.has_scores and "speech" in e.entry.shapes]
    balance = any(len(parts) == 1 for parts in with_words) if with_words else bool(inherited)
    return config.model_copy(update={"model": config.model.model_copy(update={"balance": balance})})


def separated(examples: Sequence[Example]) -> list[Example]:
    """The videos as a balanced model scores them: one example for the words, one for the rest."""
    return [part for example in examples for part in _parts(example)]


def _parts(example: Example) -> list[Example]:
    groups: dict[bool, dict[str, list[int]]] = {}
    for name, shape in example.entry.shapes.items():
        groups.setdefault(name in SPEECH_STREAMS, {})[name] = shape
    return [replace(example, entry=replace(example.entry, shapes=s)) for s in groups.values()]
