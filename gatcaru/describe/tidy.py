"""From a language model's answer to one plain, whole sentence."""

import re

from gatcaru.words import as_sentence

_PICTURE = r"(?:image|picture|photo(?:graph)?|video(?: frame| clip)?|frame|scene|clip)"
_FILLER = re.compile(
    rf"^(?:in (?:the|this) {_PICTURE},? ?(?:we (?:can )?see |there (?:is|are) )?"
    rf"|(?:the|this) {_PICTURE} (?:shows|depicts|features|displays|captures|is of|is about)(?: that)? "
    rf"|(?:this is )?an? (?:{_PICTURE}|scene from a video) (?:of|showing|where|in which) "
    r"|there (?:is|are) )",
    re.IGNORECASE,
)
_IN_THE_PICTURE = re.compile(rf",? in (?:the|this) {_PICTURE}\b", re.IGNORECASE)
_STOP = re.compile(r"(?<!\b[A-Z])(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?][\"”]?(?=\s|$)|\n")
_JOINT = re.compile(
    r"[,;:]|\s(?=(?:and|with|while|that|which|who|as|but|in|on|at|of|for|from|to|near|next)\s)"
)
_LOOP = re.compile(r"\b((?:\w+,? ){1,5}?)\1{2,}|\b((?:\w+,? ){2,5}?)\2+", re.IGNORECASE)
_DANGLING = re.compile(
    r"(?:[\s,;:]+(?:a|an|the|and|or|with|of|in|to|is|are|that|which|says|reads|his|her|their))+$"
)


def tidy(answer: str, *, finished: bool) -> str:
    """The first sentence, without filler or loops; cut back to a joint if it was cut off."""
    text = answer.strip()
    if stop := _STOP.search(text):
        text = text[: stop.end()]
    text = " ".join(text.split())
    while (shorter := _FILLER.sub("", text)) != text:
        text = shorter
    text = _LOOP.sub(lambda loop: loop[1] or loop[2], _IN_THE_PICTURE.sub("", text) + " ").strip()
    if text.count('"') % 2:
        text, stop = text[: text.rindex('"')].strip(), None
    elif not (stop or finished) and (joints := list(_JOINT.finditer(text))):
        text = text[: joints[-1].start()]
    return as_sentence(text if stop else _DANGLING.sub("", text))
