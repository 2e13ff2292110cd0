"""From a language model's answer to one plain, whole sentence."""

import re

from gatcaru.words import as_sentence

_PICTURE = r"(?:image|picture|photo(?:graph)?|video(?: frame| clip)?|frame|scene|clip)"
_SHOWS = r"(?:shows|depicts|features|displays|captures|is of|is about)"
_FILLER = re.compile(
    rf"(?i)^(?:in (?:the|this) {_PICTURE},? |(?:the|this) {_PICTURE} {_SHOWS}(?: that)? "
    rf"|(?:this is )?an? {_PICTURE} (?:of|showing|where|in which) |we (?:can )?see )"
    rf"|,? in (?:the|this) {_PICTURE}\b"
)
_STOP = re.compile(r"(?<!\b[A-Z])(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?][\"”]?(?=\s|$)|\n")
_LOOP = re.compile(r"(?i)\b((?:\w+,? ){1,5}?)\1{2,}|\b((?:\w+,? ){2,5}?)\2+")
# What follows the first clause is where a small model most often invents.
_CLAUSE = re.compile(
    r"[;:] |, (?=\w+ing |\w+ed (?:by|in|with|on) |(?:with|and|while|which|who|possibly|likely) )"
    r"| (?=while |and (?:then|there|they|he|she) )"
)
_JOINT = re.compile(
    r"[,;:] | (?=(?:and|with|that|which|who|as|but|in|on|at|for|from|near|next|about|using) )"
)
_DANGLING = re.compile(
    r"(?:[\s,;:]+(?:a|an|the|and|or|with|of|in|on|at|to|is|are|that|which|his|her|their"
    r"|says|reads|called|titled|named|labeled|words?|text))+$"
)
_LEAST_WORDS = 4


def tidy(answer: str, *, finished: bool) -> str:
    """The first clause, without filler or loops; cut back to a joint if it was cut off."""
    text = answer.strip()
    if stop := _STOP.search(text):
        text, finished = text[: stop.end()], True
    text = " ".join(text.split())
    while (shorter := _FILLER.sub("", text)) != text:
        text = shorter
    text = _LOOP.sub(lambda loop: loop[1] or loop[2], text + " ").strip()
    if ends := _ends(_CLAUSE, text):
        text = text[: ends[0]]
    elif not finished and (ends := _ends(_JOINT, text)):
        text = text[: ends[-1]]
    elif text.count('"') % 2:
        text = text[: text.rindex('"')].strip()
    elif finished:
        return as_sentence(text)
    return as_sentence(_DANGLING.sub("", text))


def _ends(pattern: re.Pattern[str], text: str) -> list[int]:
    """Where a sentence could end: after a few words, and outside quotes."""
    starts = (match.start() for match in pattern.finditer(text))
    return [
        i for i in starts if len(text[:i].split()) >= _LEAST_WORDS and text[:i].count('"') % 2 == 0
    ]
