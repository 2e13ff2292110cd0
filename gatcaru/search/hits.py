"""Ranking the moments whose picture or speech matches a query. These are pure functions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gatcaru.search.frames import FrameIndex
from gatcaru.streams import runs
from gatcaru.times import Cue
from gatcaru.words import split_words

PICTURE = "picture"
"""What `Hit.match` holds for a hit in the picture."""

PICTURE_THRESHOLDS = {60: 0.020, 1000: 0.046}
"""The least margin for a search of so many steps. More steps give more likenesses by chance."""
SPEECH_THRESHOLD = 0.55

_PICTURE_SURE, _SPEECH_SURE = 0.12, 1.0
_PICTURE_SPREAD = 0.06  # A step that falls this far short of the best is something else.
_LITERAL_BONUS = 0.15
_WEAKEST_SHARE = 0.3


@dataclass(frozen=True)
class Hit:
    """A moment that matches a query.

    Attributes:
        video: The file.
        start_s: Where the moment starts in that file, in seconds.
        end_s: Where it ends.
        score: From 0 for a bare match to 1 for a certain one.
        match: `picture`, or the sentence that was said, in quotation marks.
    """

    video: Path
    start_s: float
    end_s: float
    score: float
    match: str


@dataclass(frozen=True)
class SpeechIndex:
    """A video's sentences, and a unit vector for each."""

    sentences: Sequence[Cue]
    embeddings: np.ndarray


@dataclass(frozen=True)
class VideoIndex:
    """All that a search needs of one video."""

    video: Path
    frames: FrameIndex
    speech: SpeechIndex


def picture_hits(query: np.ndarray, indexes: Sequence[VideoIndex]) -> Iterator[Hit]:
    """Each run of steps whose frames are like the query's embedding."""
    curves = [index.frames.margins(query) for index in indexes]
    steps = np.log(sum(map(len, curves)))
    least = np.interp(steps, np.log(list(PICTURE_THRESHOLDS)), list(PICTURE_THRESHOLDS.values()))
    level = max(least, max(curve.max() for curve in curves) - _PICTURE_SPREAD)
    for index, curve in zip(indexes, curves, strict=True):
        for start, stop in runs(curve >= level):
            score = _scaled(curve[start:stop].max(), least, _PICTURE_SURE)
            start_s, end_s = index.frames.edges_s[[start, stop]].tolist()
            yield Hit(index.video, start_s, end_s, score, PICTURE)


def speech_hits(text: str, query: np.ndarray, indexes: Sequence[VideoIndex]) -> Iterator[Hit]:
    """Each sentence that means much the same as the query, or that holds all its words."""
    asked = set(split_words(text))
    for index in indexes:
        if not index.speech.sentences:
            continue
        cosines = (index.speech.embeddings @ query).tolist()
        for sentence, cosine in zip(index.speech.sentences, cosines, strict=True):
            # A name or a rare word may mean little to the encoder, and be just what was asked for.
            if _holds_all(sentence.text, asked):
                cosine = max(cosine, SPEECH_THRESHOLD) + _LITERAL_BONUS
            if cosine >= SPEECH_THRESHOLD:
                score = _scaled(cosine, SPEECH_THRESHOLD, _SPEECH_SURE)
                span = round(sentence.start_s, 3), round(sentence.end_s, 3)
                yield Hit(index.video, *span, score, f"“{sentence.text}”")


def ranked(hits: Sequence[Hit]) -> list[Hit]:
    """Hits from best to worst, without those that are far weaker than the best."""
    least = _WEAKEST_SHARE * max((hit.score for hit in hits), default=0)
    return sorted((hit for hit in hits if hit.score >= least), key=lambda hit: -hit.score)


def _holds_all(text: str, words: set[str]) -> bool:
    lowered = text.lower()  # The quick test spares most sentences the splitting.
    return bool(words) and all(w in lowered for w in words) and words <= set(split_words(text))


def _scaled(value: float, least: float, sure: float) -> float:
    """Rises from 0 at `least` to 0.9 at `sure`, and never reaches 1, so that no two values tie."""
    return round(1 - 0.1 ** float((value - least) / (sure - least)), 4)
