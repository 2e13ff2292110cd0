"""Splitting, counting and shortening words, in any script."""

import unicodedata
from bisect import bisect
from collections.abc import Iterable

import regex

NOTHING_SEEN = ("The screen is black.", "The picture is hard to make out.")
"""The captions of scenes that show nothing. No text or title is made from them."""

# Scripts that are written without spaces: there, each character is a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTERS = rf"(?:(?!{_UNSPACED})\w)+"
_WORD = regex.compile(rf"(?={_UNSPACED})\X|{_LETTERS}(?:['-]{_LETTERS})*")
_NEEDLESS_SPACE = regex.compile(rf"(?<={_UNSPACED}\p{{M}}*|[。\uff01\uff1f]) (?={_UNSPACED})")
_LONGEST_WORD = 40
_STOP = regex.compile(r"\p{Sentence_Terminal}[\p{Pf}\p{Pe}\"'“]*$")


def split_words(text: str) -> list[str]:
    """Lower-case words without punctuation."""
    plain = (
        unicodedata.normalize("NFC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    return _WORD.findall(plain)


def join_words(words: Iterable[str]) -> str:
    """Words as running text."""
    return _NEEDLESS_SPACE.sub("", " ".join(words))


def has_stop(text: str) -> bool:
    """Whether a text ends as a sentence does."""
    return bool(_STOP.search(text))


def as_sentence(text: str) -> str:
    """Start with a capital and end with a stop."""
    text = " ".join(text.split()).rstrip(",;: ")
    if not text or has_stop(text) or text.endswith("…"):
        return text[:1].upper() + text[1:]
    stop = "。" if regex.search(r"[\p{Han}\p{Hiragana}\p{Katakana}]$", text) else "."
    return text[:1].upper() + text[1:] + stop


def is_unspaced(text: str) -> bool:
    """Whether a text begins in a script that is written without spaces."""
    return bool(regex.match(_UNSPACED, text))


def count_words(text: str) -> int:
    """A text's length in words, by the strictest usual count.

    Whatever stands between spaces is at least one word, and a very long run is several.
    """
    return sum(max(len(split_words(run)), 1 + len(run) // _LONGEST_WORD) for run in text.split())


def with_ellipsis(text: str) -> str:
    """A text that breaks off, ending with an ellipsis in place of a comma or a full stop."""
    return text.rstrip(".…,;:\uff0c、 ") + "…"


def shorten(text: str, max_words: int) -> str:
    """The text if it fits. Otherwise as much of its start as fits, ending with an ellipsis."""
    if count_words(text) <= max_words:
        return text
    pieces = regex.findall(rf"\s*(?:(?={_UNSPACED})\X|(?:(?!{_UNSPACED}|\s)\X){{1,30}})", text)

    def start(count: int) -> str:
        return with_ellipsis("".join(pieces[:count]))

    fitting = bisect(range(1, len(pieces)), max_words, key=lambda n: count_words(start(n)))
    return start(fitting)
