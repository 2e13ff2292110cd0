"""A video's shots, fades and scenes, from the statistics of one pass over it."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter

import numpy as np

from gatcaru.media.picture import thumbnails
from gatcaru.media.scan import Scanned, scan
from gatcaru.media.source import Source
from gatcaru.scenes.boundaries import scene_edges
from gatcaru.scenes.cuts import find_cuts
from gatcaru.scenes.fades import find_fades
from gatcaru.scenes.statistics import FrameMeter, FrameStatistics
from gatcaru.times import Span, joined


class Shots:
    """The shots of one video. `unusable` holds the spans (n, 2) of black, fades and damage."""

    def __init__(self, source: Source, statistics: FrameStatistics, scanned: Scanned) -> None:
        self.source, self.statistics, self.scanned = source, statistics, scanned
        self._blacks, unusable = find_fades(statistics, scanned.duration_s)
        self.unusable = np.reshape(joined(sorted(unusable + scanned.damaged)), (-1, 2)).clip(
            0, scanned.duration_s
        )

    @cached_property
    def cuts_s(self) -> list[float]:
        """The hard cuts. Finding them decodes a little of the video again."""
        return find_cuts(
            self.statistics, self.scanned.frame_times_s, partial(_measure_spans, self.source)
        )

    def scene_edges(self, embeddings: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
        """From 0 to the duration, given the steps' embeddings and their edges."""
        frames_s = self.scanned.frame_times_s
        return np.array(scene_edges(self.cuts_s, self._blacks, embeddings, edges_s, frames_s))


def detect_shots(source: Source) -> Shots:
    """Find a video's shots without extracting features."""
    meter = FrameMeter()
    scanned = scan(source, step_s=60, size=16, on_picture=lambda _: None, on_thumbnail=meter.feed)
    return Shots(source, meter.statistics(), scanned)


def _measure_spans(source: Source, spans: list[Span]) -> Iterator[FrameStatistics]:
    for _, frames in groupby(thumbnails(source, spans), itemgetter(0)):
        meter = FrameMeter()
        for _, time_s, thumbnail in frames:
            meter.feed(time_s, thumbnail)
        yield meter.statistics()
