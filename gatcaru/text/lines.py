"""The captions and spoken sentences of some scenes: all that a text or a title is made from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import regex

from gatcaru.summary import Record, Scene
from gatcaru.text.lexicon import Lexicon, lexicon_for
from gatcaru.text.sentences import sentences
from gatcaru.text.speaking import breaks_off, starts_clause, without_fillers
from gatcaru.times import Cue, group_cues
from gatcaru.words import (
    NOTHING_SEEN,
    as_sentence,
    count_words,
    has_stop,
    split_words,
    with_ellipsis,
)

_QUOTED = regex.compile(r"[\"“]([^\"“”]{3,})[\"”]")
_CAPITAL = regex.compile(r"(?!I\b)\p{Lu}\p{Ll}")
_UPPER_START = regex.compile(r"\W*(?!I\b)\p{Lu}")
_LOWER_START = regex.compile(r"\W*\p{Ll}(?!\p{Lu})")


@dataclass(frozen=True)
class Line:
    """A caption or a spoken sentence, ready to be shown."""

    start_s: float
    end_s: float
    text: str
    score: float
    """The model's score while it lasts, from 0 to 1."""
    spoken: bool
    whole: bool = True
    """False for a part of a sentence, which an ellipsis marks."""
    edited: bool = False
    """Whether the user wrote some of it."""

    @property
    def heading(self) -> str | None:
        """What a slide or a title card says, if this is a caption that quotes one."""
        quoted = None if self.spoken else _QUOTED.search(self.text)
        return quoted[1].rstrip(",") if quoted else None


@dataclass(frozen=True)
class Script:
    """What some scenes show and say, in order."""

    captions: list[Line]
    speech: list[Line]
    duration_s: float
    caption_lexicon: Lexicon
    speech_lexicon: Lexicon

    @property
    def lines(self) -> list[Line]:
        """The captions and the speech together, in order."""
        return sorted(self.captions + self.speech, key=lambda line: line.start_s)

    @cached_property
    def is_talk(self) -> bool:
        """Whether speech explains the video. The short lines of a film's dialogue do not."""
        long = (line for line in self.speech if count_words(line.text) >= 7)
        return sum(line.end_s - line.start_s for line in long) >= 0.4 * self.duration_s

    def lexicon(self, line: Line) -> Lexicon:
        """The lexicon of a line's language."""
        return self.speech_lexicon if line.spoken else self.caption_lexicon


def script_of(record: Record, *, whole_video: bool = False, edited: Collection[str] = ()) -> Script:
    """Collect the lines of the kept scenes, or of all scenes if none is kept.

    Args:
        record: A summary.
        whole_video: Take all the scenes, kept or not.
        edited: The captions that the user wrote.
    """
    every = whole_video or not record.kept
    scenes = [scene for scene in record.scenes if every or scene.selected]
    lexicon = lexicon_for((scene.speech or "" for scene in scenes), record.language)
    speech = list(_speech(record, [every or scene.selected for scene in record.scenes], lexicon))
    duration_s = sum(scene.end_s - scene.start_s for scene in scenes)
    captions = list(_captions(record, scenes, edited))
    return Script(captions, speech, duration_s, lexicon_for([], "en"), lexicon)


def _captions(record: Record, scenes: Sequence[Scene], edited: Collection[str]) -> Iterator[Line]:
    for caption, run in groupby(scenes, lambda scene: scene.caption or ""):
        if caption not in NOTHING_SEEN and (text := as_sentence(caption)):
            same = list(run)
            score = max(_score(record, *scene.span) for scene in same)
            span = same[0].start_s, same[-1].end_s
            yield Line(*span, text, score, spoken=False, edited=caption in edited)


def _speech(record: Record, wanted: Sequence[bool], lexicon: Lexicon) -> Iterator[Line]:
    """The sentences of each run of wanted scenes, so that none reaches into another scene."""
    groups = record.words_by_scene()
    heard = group_cues([Cue(*word) for word in record.words], [s.start_s for s in record.scenes])
    has_capitals = any(_CAPITAL.search(scene.speech or "") for scene in record.scenes)
    before = "."
    for is_wanted, run in groupby(range(len(groups)), wanted.__getitem__):
        indexes = list(run)
        words = [word for index in indexes for word in groups[index]]
        typed = {
            word
            for index in indexes
            if record.words and groups[index] != heard[index]
            for word in _vocabulary(groups[index]) - _vocabulary(heard[index])
        }
        for sentence in sentences(words) if is_wanted else ():
            continues = has_capitals and before != "." and _LOWER_START.match(sentence.text)
            opens = not continues and bool(has_stop(before) or _UPPER_START.match(sentence.text))
            opens = opens or starts_clause(sentence.text, lexicon)
            before, text = sentence.text, without_fillers(sentence.text, lexicon)
            if said := split_words(text):
                closes = has_stop(text) and not breaks_off(text, lexicon)
                text = text[:1].upper() + text[1:] if opens else f"…{text}"
                text = text if closes else with_ellipsis(text)
                span, is_edit = (sentence.start_s, sentence.end_s), not typed.isdisjoint(said)
                yield Line(*span, text, _score(record, *span), True, opens and closes, is_edit)
        before = words[-1].text if words else before


def _vocabulary(words: Sequence[Cue]) -> set[str]:
    return set(split_words("".join(word.text for word in words)))


def _score(record: Record, start_s: float, end_s: float) -> float:
    first, last = (int(time_s / record.scores.step_s) for time_s in (start_s, end_s))
    values = record.scores.values[first : last + 1]
    return float(np.clip(np.mean(values), 0, 1)) if values else 0.5
