"""The whole video's chapters: where they start, and what they are called."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gatcaru.summary import Chapter, Record, Scene
from gatcaru.text.boundaries import topic_starts
from gatcaru.text.lexicon import lexicon_for
from gatcaru.text.lines import Line, Script, script_of
from gatcaru.text.titles import plain_titles
from gatcaru.text.writer import Writer
from gatcaru.times import Cue

_ENOUGH_WORDS = 20


def chapter_starts(
    record: Record,
    sentences: Sequence[Cue],
    sentence_embeddings: np.ndarray,
    step_embeddings: np.ndarray,
    step_edges_s: np.ndarray,
) -> list[float]:
    """Find where a video's topic or setting changes.

    Args:
        record: The summary, with all the video's scenes.
        sentences: All that is said, in order.
        sentence_embeddings: (sentences, size). Without rows, the picture alone decides.
        step_embeddings: The picture at each step, (steps, size).
        step_edges_s: The steps' starts and the last one's end, (steps + 1,).

    Returns:
        Rising times on the source's clock. The first is 0.
    """
    return topic_starts(
        sentences,
        sentence_embeddings,
        step_embeddings,
        np.asarray(step_edges_s),
        [scene.start_s for scene in record.scenes],
        lexicon_for((sentence.text for sentence in sentences), record.language).language,
    )


def scenes_to_caption(record: Record, starts_s: Sequence[float]) -> list[Scene]:
    """The longest scene of each chapter that has no caption and too little speech for a title."""
    chapters: list[list[Scene]] = [[] for _ in starts_s]
    for scene in record.scenes:
        chapters[bisect(starts_s, sum(scene.span) / 2) - 1].append(scene)
    return [
        max(scenes, key=lambda scene: scene.end_s - scene.start_s)
        for scenes in chapters
        if scenes
        and not any(scene.caption for scene in scenes)
        and sum(len((scene.speech or "").split()) for scene in scenes) < _ENOUGH_WORDS
    ]


def title_chapters(
    record: Record, starts_s: Sequence[float], writer: Writer | None = None
) -> list[Chapter]:
    """Title the whole video's chapters.

    Args:
        record: The summary, with all the video's words and some of its captions.
        starts_s: Where the chapters start, from `chapter_starts`.
        writer: A language model to write the titles. Without one, no model runs.

    Returns:
        Chapters with distinct titles. Neighbours that would have the same title are one.

    Raises:
        DownloadError: The writer failed. A call without it gives the plain titles.
    """
    titles = titles_for(script_of(record, whole_video=True), starts_s, writer)
    return distinct([Chapter(start_s=s, title=t) for s, t in zip(starts_s, titles, strict=True)])


def titles_for(script: Script, starts_s: Sequence[float], writer: Writer | None) -> list[str]:
    """A title for each part of a script, or an empty one for a part without words."""
    parts: list[list[Line]] = [[] for _ in starts_s]
    for line in script.lines:
        middle = max(0, bisect(starts_s, (line.start_s + line.end_s) / 2) - 1)
        first, last = (max(0, bisect(starts_s, t) - 1) for t in (line.start_s, line.end_s - 1))
        # A caption that several scenes share belongs to all their chapters.
        for index in [middle] if line.spoken or last <= first else range(first, last + 1):
            parts[index].append(line)
    titles = plain_titles(script, parts)
    if writer:
        for index, lines in enumerate(parts):
            written = writer.title(lines) if lines else None
            titles[index] = written if written and written not in titles[:index] else titles[index]
    return titles


def distinct(chapters: Sequence[Chapter]) -> list[Chapter]:
    """Join neighbours of one title, number a title that returns, and name untitled chapters."""
    found: list[Chapter] = []
    uses: Counter[str] = Counter()
    for index, chapter in enumerate(chapters):
        if chapter.title and index and chapter.title == chapters[index - 1].title:
            continue
        title = chapter.title or f"Part {len(found) + 1}"
        uses[title] += 1
        numbered = title if uses[title] == 1 else f"{title} ({uses[title]})"
        found.append(Chapter(start_s=chapter.start_s, title=numbered))
    return found
