"""From the captions of single pictures to the caption of a scene."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

from gatcaru.captions.captioner import UNCLEAR, Stills
from gatcaru.captions.phrases import FUNCTION_WORDS, clause_ends
from gatcaru.words import split_words

_LONGEST_WORDS = 24
_COMMON = {*FUNCTION_WORDS, *"two three four five several some people someone children".split()}


def describe_views(
    scenes: Iterable[Stills], caption: Callable[[list[np.ndarray]], list[str]], batch_size: int
) -> Iterator[str]:
    """Caption each still alone, since a small model blends two pictures into one false event."""
    scenes = iter(scenes)
    while batch := list(islice(scenes, batch_size)):
        written = iter(caption([still for stills in batch for still in stills]))
        yield from (join_views(list(islice(written, len(stills)))) for stills in batch)


def join_views(captions: list[str]) -> str:
    """Such as "A road, then a lake.", leaving out what is unclear or said twice."""
    kept: list[str] = []
    for caption in captions:
        if caption not in ("", UNCLEAR) and not any(say_the_same(caption, other) for other in kept):
            kept.append(caption)
    if len(kept) < 2:
        return (kept or captions)[0]
    if sum(len(caption.split()) for caption in kept) > _LONGEST_WORDS:
        kept = [caption[: min(clause_ends(caption), default=None)] for caption in kept]
    first, *rest = (caption.removesuffix(".") for caption in kept)
    # Any other first word may be a name, and keeps its capital.
    rest = [c[0].lower() + c[1:] if c.split()[0].lower() in _COMMON else c for c in rest]
    return ", then ".join([first, *rest]) + "."


def say_the_same(one: str, other: str) -> bool:
    """Whether two captions share most of their words, and quote nothing different."""
    quotes = [[split_words(part) for part in text.split('"')[1::2]] for text in (one, other)]
    ours, theirs = (set(split_words(text)) - FUNCTION_WORDS for text in (one, other))
    return quotes[0] == quotes[1] and 2 * len(ours & theirs) >= min(len(ours), len(theirs))
