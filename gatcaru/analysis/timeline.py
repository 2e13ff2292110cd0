"""Analysed videos laid end to end. A single video is a timeline of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from gatcaru.analysis.transcript import Transcript
from gatcaru.analysis.video import Analysis
from gatcaru.media.source import Source
from gatcaru.streams import Streams
from gatcaru.times import Cue, Span, split_span


@dataclass(frozen=True)
class AnalysedVideo:
    """One file, with what was seen and heard in it, on its own clock."""

    source: Source
    key: str
    """Names the file and its features in the cache."""
    analysis: Analysis
    transcript: Transcript


@dataclass(frozen=True)
class Timeline:
    """Videos on one clock, which are scored and cut together."""

    videos: Sequence[AnalysedVideo]

    @cached_property
    def starts_s(self) -> list[float]:
        """When each video starts, and lastly when the timeline ends."""
        durations_s = (video.analysis.duration_s for video in self.videos)
        return [round(time_s, 3) for time_s in accumulate(durations_s, initial=0.0)]

    @cached_property
    def edges_s(self) -> np.ndarray:
        """The edges of all the videos' steps."""
        steps = [v.analysis.streams.edges_s[:-1] + at_s for v, at_s in self._placed()]
        return np.append(np.concatenate(steps), self.starts_s[-1]).round(3)

    @cached_property
    def words(self) -> list[Cue]:
        """Every spoken word."""
        return self._moved([video.transcript.speech.words for video in self.videos])

    @cached_property
    def sentences(self) -> list[Cue]:
        """Every spoken sentence."""
        return self._moved([video.transcript.sentences for video in self.videos])

    @cached_property
    def sentence_embeddings(self) -> np.ndarray | None:
        """A row for each sentence, or None if there is none or they could not be embedded."""
        parts = [v.transcript.embeddings for v in self.videos if v.transcript.sentences]
        embedded = [part for part in parts if part is not None]
        return np.concatenate(embedded) if parts and len(embedded) == len(parts) else None

    def streams(self) -> Streams:
        """The videos' streams as one. A video that lacks a stream gets the others' mean."""
        parts = [video.analysis.streams for video in self.videos]
        if len(parts) == 1:
            return parts[0]
        bounds = list(accumulate(map(len, parts), initial=0))
        arrays = {}
        for name in dict.fromkeys(name for part in parts for name in part.arrays):
            having = (part.arrays[name] for part in parts if name in part.arrays)
            mean = np.mean([array.mean(0, np.float32) for array in having], axis=0)
            dtype = next(part.arrays[name].dtype for part in parts if name in part.arrays)
            joined = arrays[name] = np.empty((bounds[-1], *mean.shape), dtype)
            for part, start, stop in zip(parts, bounds, bounds[1:], strict=False):
                joined[start:stop] = part.arrays.get(name, mean)
                if name in part.arrays:  # A view frees the video's own copy, and halves the peak.
                    part.arrays[name] = joined[start:stop]
        return Streams(self.edges_s, arrays)

    def locate(self, span: Span) -> tuple[int, Span]:
        """The index of the video that holds a scene, and the scene's span on that video's clock."""
        pieces = split_span(span, [video.analysis.duration_s for video in self.videos])
        return max(pieces, key=lambda piece: piece[1][1] - piece[1][0])

    def _placed(self) -> "zip[tuple[AnalysedVideo, float]]":
        return zip(self.videos, self.starts_s, strict=False)

    def _moved(self, groups: Sequence[Sequence[Cue]]) -> list[Cue]:
        return [
            Cue(round(at_s + cue.start_s, 3), round(min(at_s + cue.end_s, end_s), 3), cue.text)
            for cues, at_s, end_s in zip(groups, self.starts_s, self.starts_s[1:], strict=False)
            for cue in cues
        ]
