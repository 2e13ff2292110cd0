"""What every writer is given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from gatcaru.media.picture import stills
from gatcaru.media.source import Source
from gatcaru.progress import Progress
from gatcaru.summary import Record, Scene
from gatcaru.times import Span


@dataclass(frozen=True)
class ExportContext:
    """A summary with its opened videos, and the choices that bear on its files."""

    summary: Record
    sources: Sequence[Source]
    """One for each of `summary.videos`."""
    home: Path
    """The folder where the files will end up, for relative links."""
    resolution: int
    progress: Progress
    notices: list[str] = field(default_factory=list)
    """A writer adds here what the user should know about its file."""

    @property
    def source(self) -> Source:
        """The first source."""
        return self.sources[0]

    def pieces(self, span: Span) -> list[tuple[Source, Span]]:
        """The sources that a span of the summary's clock covers, with spans on their own clocks."""
        return [(self.sources[index], own) for index, own in self.summary.pieces(span)]

    def stills(self, side: int, scenes: Sequence[Scene] | None = None) -> Iterator[np.ndarray]:
        """The frame that stands for each of the ordered scenes; by default, those that play."""
        places = []
        for scene in [s for s, _ in self.summary.playlist()] if scenes is None else scenes:
            inside = scene.still_s is not None and scene.start_s <= scene.still_s < scene.end_s
            time_s = (scene.still_s or 0.0) if inside else sum(scene.span) / 2
            places.append(self.summary.pieces((time_s, time_s))[0])
        for index, group in groupby(places, itemgetter(0)):
            yield from stills(self.sources[index], [span[0] for _, span in group], side)
