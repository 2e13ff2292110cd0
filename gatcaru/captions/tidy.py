"""From a language model's answer to one plain, whole sentence."""

import re

from gatcaru.captions.phrases import (
    clause_ends,
    first_guess,
    is_quoted,
    is_whole,
    item_ends,
    phrase_ends,
)
from gatcaru.words import as_sentence

_PICTURE = r"(?:image|picture|photo(?:graph)?|video(?: frame| clip)?|frame|scene|clip)"
_SHOWS = r"(?:shows|depicts|features|displays|captures|is of|is about)"
_OPENING = re.compile(
    rf"(?i)^(?:in (?:the|this) {_PICTURE},? |(?:the|this) {_PICTURE} {_SHOWS}(?: that)?:? "
    rf"|(?:this is )?an? {_PICTURE} (?:of|showing|where|in which) |we (?:can )?see |caption: )+"
)
_FILLER = re.compile(rf"(?i),? (?:in|of) (?:the|this) {_PICTURE}(?=[.,]|$)")
_MARKUP = re.compile(r"^[^\n]*:\**\s*\n[>\s]*|^[#>\s]+|\*\*")  # Also "Here is a caption:".
_STOP = re.compile(
    r"(?<!\b[A-Z])(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bMt)(?<!\bvs)(?<!\bProf)"
    r"(?<!\be\.g)[.!?]\"?(?=\s|$)|\n"
)
_LOOP = re.compile(r"(?i)\b((?:\w+,? ){1,5}?)\1{2,}|\b((?:\w+,? ){2,5}?)\2+")


def sentence_end(text: str) -> int | None:
    """Where the first sentence ends. A stop inside a quotation does not end it."""
    ends = (stop.end() for stop in _STOP.finditer(text))
    return next((end for end in ends if not is_quoted(text[:end])), None)


def tidy(answer: str, *, finished: bool, doubted: int | None = None) -> str:
    """The answer's first sentence, without filler, loops or guesses, and at most two clauses long.

    Args:
        answer: What the model wrote.
        finished: False if it was cut off. It is then cut back to a whole phrase.
        doubted: Where in `answer` the first word stands that may be invented. The sentence ends
            with the last whole phrase before it or, if there is none, with the first phrase.

    Returns:
        The sentence, or an empty string if the answer has no words.

    Example:
        >>> tidy("The image shows a dog on a sofa with a bright", finished=False)
        'A dog on a sofa.'
    """
    text = _plain(answer)
    if (end := sentence_end(text)) is not None:
        text, finished = text[:end], True
    text = _LOOP.sub(lambda loop: loop[1] or loop[2], " ".join(text.split()) + " ").strip()
    limits = [first_guess(text), *clause_ends(text)[1:2]]
    if doubted is not None:
        limits.append(len(_plain(answer[:doubted])))
    if clauses := clause_ends(text):  # A list in a later clause is where most inventions are.
        limits += [end for end in item_ends(text) if end > clauses[0]][:1]
    if not finished or is_quoted(text):
        limits.append(len(text))
    limit = min((limit for limit in limits if limit is not None), default=None)
    if limit is not None and limit <= len(text):
        ends = phrase_ends(text)
        if before := [end for end in ends if end <= limit]:
            text = text[: before[-1]]
        elif ends:
            text = text[: ends[0]]
        elif not finished or is_quoted(text):
            text = _whole_words(text)
    text = _FILLER.sub("", text)
    return as_sentence(text) if re.search(r"\w", text) else ""


def _plain(answer: str) -> str:
    """The answer without markup, an opening such as "The image shows", or quotes around it all."""
    text = _MARKUP.sub("", re.sub("[“”]", '"', answer))
    text = re.sub(r'^"([^"]*)"\s*$', r"\1", text)
    return _OPENING.sub("", text)


def _whole_words(text: str) -> str:
    """The longest start of a broken text that needs no further word."""
    starts = [text, *(text[: space.start()] for space in reversed([*re.finditer(",? ", text)]))]
    return next((start for start in starts if is_whole(start)), text.replace('"', ""))
