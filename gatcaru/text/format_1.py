"""Whose text a summary of format 1 holds, since that format does not record it."""

from typing import Literal

import regex

from gatcaru.summary import Record, Scene
from gatcaru.text.gist import MAX_WORDS
from gatcaru.words import count_words, split_words

_SENTENCE = regex.compile(r"“[^“”]*”|[^“”\s].*?(?:\p{Sentence_Terminal}(?=\s|$)|(?=“)|$)")
_CAPTION_LIKE = regex.compile(r"(?:An?|The|Some|Someone|Two|Three|Several|People|There) ")


def judge_text(record: Record) -> Literal["current", "stale", "own"]:
    """Tell a text that gatcaru made from one that the user wrote.

    A made text consists of captions and of speech in curly quotes. It is stale if it has a line
    that no kept scene has, or if it has room for a kept line that it lacks.
    """
    parts = _SENTENCE.findall(record.text)
    playing = record.kept or record.scenes
    present = set(split_words(record.text))
    unused = [scene for scene in playing if not scene.caption or _share(scene.caption, present) < 1]
    strangers = _unexplained(parts, record.scenes)
    # A line that no scene has is either the user's, or what a scene said before it was edited.
    captions = [part for part in strangers if not part.startswith("“")]
    if (
        len(captions) > min(len(unused), len(parts) - len(strangers))
        or not all(map(_CAPTION_LIKE.match, captions))
        or (strangers and len(strangers) == len(parts) and not _resembles_speech(record))
    ):
        return "own"
    lines = [scene.caption or "" for scene in playing]
    lines += [scene.speech for scene in playing if scene.speech and count_words(scene.speech) > 3]
    is_missing = any(_share(line, present) < 0.6 for line in lines)
    has_room = count_words(record.text) < 0.9 * MAX_WORDS
    return "stale" if _unexplained(parts, playing) or (is_missing and has_room) else "current"


def _unexplained(parts: list[str], scenes: list[Scene]) -> list[str]:
    """The parts that are neither one of the scenes' captions nor quoted from their speech."""
    captions = {
        tuple(split_words(sentence))
        for scene in scenes
        for sentence in _SENTENCE.findall(scene.caption or "")
    }
    spoken = _run_of_words(" ".join(scene.speech or "" for scene in scenes))

    def is_quoted(part: str) -> bool:
        said = _SENTENCE.findall(part.strip("“”"))
        return part.startswith("“") and all(_run_of_words(line) in spoken for line in said)

    return [p for p in parts if tuple(split_words(p)) not in captions and not is_quoted(p)]


def _run_of_words(text: str) -> str:
    return f" {' '.join(split_words(text))} "


def _resembles_speech(record: Record) -> bool:
    spoken = {word for scene in record.scenes for word in split_words(scene.speech or "")}
    return _share(record.text, spoken) >= 0.5


def _share(text: str, known: set[str]) -> float:
    words = split_words(text)
    return sum(word in known for word in words) / len(words) if words else 1.0
