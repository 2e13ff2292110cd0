"""What every writer is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gatcaru.media.picture import stills
from gatcaru.media.source import Source
from gatcaru.progress import Progress
from gatcaru.summary import Record


@dataclass(frozen=True)
class ExportContext:
    """`home` is as deep as the folder where the files will end up, for relative links."""

    summary: Record
    source: Source
    home: Path
    resolution: int
    progress: Progress

    def stills(self, side: int) -> Iterator[np.ndarray]:
        """The frame that stands for each playing scene."""
        times_s = []
        for scene, _ in self.summary.playlist():
            inside = scene.still_s is not None and scene.start_s <= scene.still_s < scene.end_s
            times_s.append((scene.still_s or 0.0) if inside else sum(scene.span) / 2)
        return stills(self.source, times_s, side)
