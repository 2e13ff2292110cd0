"""Captions as words, in any script."""

import unicodedata
from collections.abc import Iterable

import regex

# Scripts that are written without spaces: there, each character is a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTERS = rf"(?:(?!{_UNSPACED})\w)+"
_WORD = regex.compile(rf"(?={_UNSPACED})\X|{_LETTERS}(?:['-]{_LETTERS})*")
_NEEDLESS_SPACE = regex.compile(rf"(?<={_UNSPACED}\p{{M}}*) (?={_UNSPACED})")


def split_words(text: str) -> list[str]:
    """Lower-case words without punctuation."""
    plain = (
        unicodedata.normalize("NFC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    )
    return _WORD.findall(plain)


def join_words(words: Iterable[str]) -> str:
    """Words as running text."""
    return _NEEDLESS_SPACE.sub("", " ".join(words))


def as_sentence(text: str) -> str:
    """Start with a capital and end with a stop."""
    text = " ".join(text.split()).rstrip(",;: ")
    if not text or regex.search(r"\p{Sentence_Terminal}[\p{Pf}\"')]*$", text):
        return text[:1].upper() + text[1:]
    stop = "。" if regex.search(r"[\p{Han}\p{Hiragana}\p{Katakana}]$", text) else "."
    return text[:1].upper() + text[1:] + stop
