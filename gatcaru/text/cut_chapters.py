"""The cut's chapters: the video's own, on the cut's clock, titled from the kept scenes alone."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from gatcaru.summary import Chapter, Record
from gatcaru.text.boundaries import SHORTEST_CHAPTER_S
from gatcaru.text.chapters import distinct, titles_for
from gatcaru.text.lines import Script
from gatcaru.text.writer import Writer
from gatcaru.times import Span


def cut_chapters(
    record: Record, script: Script, own: Sequence[tuple[Span, str]], writer: Writer | None
) -> list[Chapter]:
    """Divide the cut where the video's chapters change. Too short a part joins a neighbour.

    Args:
        record: The summary. Without chapters, as in format 1, each scene may start one.
            If no scene is kept, the whole video is taken for the cut.
        script: What the kept scenes show and say.
        own: The user's titles, each with the span of the source that it was given to.
        writer: A language model to write the other titles.
    """
    clips = record.clips or [(0.0, record.video.duration_s)]
    offsets_s = _offsets(clips)
    source_s, played_s = np.ravel(clips), np.repeat(offsets_s, 2)[1:-1]

    def on_cut(time_s: float) -> float:
        return round(float(np.interp(time_s, source_s, played_s)), 3)

    spans = [(on_cut(start_s), on_cut(end_s), title) for (start_s, end_s), title in own]
    titled = {start_s: title for start_s, end_s, title in spans if end_s > start_s}
    changes_s = [part.start_s for part in record.chapters or record.kept or record.scenes]
    starts_s = [0.0]
    for start_s in sorted({*map(on_cut, changes_s), *titled} - {0.0}):
        following_s = min([offsets_s[-1], *(time_s for time_s in titled if time_s > start_s)])
        # YouTube is given whole seconds.
        room_s = min(int(start_s) - int(starts_s[-1]), int(following_s) - int(start_s))
        is_within_own = any(first_s < start_s < last_s for first_s, last_s, _ in spans)
        if start_s in titled or (room_s >= SHORTEST_CHAPTER_S and not is_within_own):
            starts_s.append(start_s)
    titles = titles_for(script, on_source(starts_s, clips), writer)
    return distinct(
        [
            Chapter(start_s=start_s, title=titled.get(start_s, title))
            for start_s, title in zip(starts_s, titles, strict=True)
        ]
    )


def on_source(times_s: Sequence[float], clips: Sequence[Span]) -> list[float]:
    """The source's times that are shown at some times of the cut."""
    offsets_s, found_s = _offsets(clips), []
    for time_s in times_s:
        index = min(bisect(offsets_s, time_s), len(clips)) - 1
        start_s, end_s = clips[index]
        found_s.append(round(min(start_s + time_s - offsets_s[index], end_s), 3))
    return found_s


def _offsets(clips: Sequence[Span]) -> list[float]:
    """When each clip starts in the cut, and when the cut ends."""
    lengths_s = (end_s - start_s for start_s, end_s in clips)
    return [round(time_s, 3) for time_s in accumulate(lengths_s, initial=0.0)]
