"""Where an English caption can be cut so that what remains is a whole phrase."""

import re

FUNCTION_WORDS = frozenset(
    "a an the and or of in on at to with for from into through near next while as that which is "
    "are its his her their".split()
)


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


ADJECTIVES = _any(
    "red orange yellow green blue purple pink brown black white gr[ae]y beige golden silver dark "
    "bright pale colou?rful large small big little tall short long wide narrow round young old "
    "elderly new modern wooden shiny clear busy empty"
)
"""A pattern of the adjectives that captions use most."""

_DETERMINER = _any("a an the his her their its some several another two three four")
_PREPOSITION = _any(
    r"in on at with near next\sto for from under over behind beside against along across around "
    "through down into towards? inside outside about during"
)
# A word in -ing or -ed begins a clause only if an object or a place follows it. Otherwise it may
# be an adjective, as in "a red, sparkling dress".
_VERB = (
    rf"(?:\w+(?:ing|ed) (?:{_DETERMINER}|{_PREPOSITION}|by|to)"
    rf"|{_any('wearing holding using showing displaying featuring including preparing')})"
)
_CONJUNCTION = _any("while which who where as but")
_HEDGE = _any(
    r"possibly likely probably perhaps presumably seemingly suggesting indicating as\sif "
    r"specifically (?:that|which|who|what)\s(?:appear|seem)s? appearing"
)
_CLAUSE = re.compile(
    rf"[;:] |, (?=(?:{_VERB}|{_CONJUNCTION}|with|and|one|each)\b)| (?=(?:while|where) )"
    rf"| (?=and (?:then|there|they|he|she|{_VERB})\b)"
)
_ITEM = re.compile(rf",? (?=and {_DETERMINER}\b)|, (?={_DETERMINER}\b)")
_PHRASE = re.compile(rf",? (?=(?:{_PREPOSITION}|{_VERB}|that|titled|called|named|labeled)\b)")
_GUESS = re.compile(rf"(?:,| or| and| with)? (?={_HEDGE}\b)")

# These need another word after them.
_OPEN = re.compile(
    rf"(?i)\b(?:{_DETERMINER}|{_PREPOSITION}|of|to|by|and|or|that|which|who|is|are|has|have|one"
    r"|says?|reads?|reading|called|titled|named|labeled|words?|wearing|holding|using|showing"
    r"|displaying|featuring|including|filled|covered|surrounded|dressed|placed|set|located"
    r"|positioned|situated|engaged|participating|connected|attached|adorned|made|seen|front"
    r"|scene|view|close-up|shot|image|screenshot|moment|variety|series|possibly|likely)$"
)
_ADJECTIVE = re.compile(rf"(?i)(?<! is )(?<! are )(?<! in )\b(?:{ADJECTIVES}|\w+-\w+ed)$")
_SETTING = re.compile(r"(?i)\b(?:street|beach|city|night|outdoor|indoor|aerial) (?:scene|view)$")
_PAIR = re.compile(r"\b(?:between|both)\b(?!.* and )")


def is_whole(text: str) -> bool:
    """Whether a caption could end here: outside quotes and brackets, and on no open word."""
    return (
        len(text.split()) >= 2
        and not is_quoted(text)
        and text.count("(") <= text.count(")")
        and not (_OPEN.search(text) and not _SETTING.search(text))
        and not _ADJECTIVE.search(text)
        and not re.search(r", \w+ing$", text)
        and not _PAIR.search(text)
    )


def is_quoted(text: str) -> bool:
    """Whether a text ends inside a quotation."""
    return text.count('"') % 2 == 1


def clause_ends(text: str) -> list[int]:
    """Where each clause but the last one ends."""
    return _ends(text, _CLAUSE)


def item_ends(text: str) -> list[int]:
    """Where each item of a list but the last one ends."""
    return _ends(text, _ITEM)


def phrase_ends(text: str) -> list[int]:
    """Every place where the text can be cut."""
    return _ends(text, _CLAUSE, _ITEM, _PHRASE, _GUESS)


def first_guess(text: str) -> int | None:
    """Where the writer begins to speculate, as with "possibly at a party"."""
    starts = (match.end() for match in _GUESS.finditer(text))
    return next((start for start in starts if not is_quoted(text[:start])), None)


def _ends(text: str, *patterns: re.Pattern[str]) -> list[int]:
    starts = {match.start() for pattern in patterns for match in pattern.finditer(text)}
    return sorted(i for i in starts if text[i - 1] != "," and is_whole(text[:i]))
