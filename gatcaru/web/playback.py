"""A result's source videos, as the page sees them: thumbnails, the file itself, or segments."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from gatcaru.errors import GatcaruError
from gatcaru.export.folder import Receipt
from gatcaru.export.keyframes import encode_image
from gatcaru.export.results import open_sources
from gatcaru.files import fingerprint
from gatcaru.media.picture import stills
from gatcaru.media.preview import SEGMENT_S, browser_type, encode_segment, quick_to_seek
from gatcaru.summary import Record
from gatcaru.times import split_span
from gatcaru.web.labels import with_located_videos

_THUMBNAIL_SIDE = 256
_CACHED_SEGMENTS = 24


def checked_sources(record: Record, folder: Path) -> Record:
    """A copy of a summary with its videos located. Refuses files that were not summarised here.

    Anyone may have edited the summary's paths, so a file counts only if its content is known.
    """
    record, receipt = with_located_videos(record, folder), Receipt.read(folder)
    for video in record.videos:
        known = receipt.video.split() if receipt else [video.fingerprint]
        if fingerprint(Path(video.path)) not in known:
            raise GatcaruError(
                f"{video.path}: is not the video that these results were made from. "
                "Put that video back, or summarise this one."
            )
    return record


class Playback:
    """The opened sources of one result, on the summary's clock."""

    def __init__(self, record: Record, folder: Path) -> None:
        record = checked_sources(record, folder)
        self._durations_s: Sequence[float] = [video.duration_s for video in record.videos]
        self.sources = list(
            map(quick_to_seek, open_sources(record), self._durations_s, strict=True)
        )
        self.media_type = browser_type(self.sources[0]) if len(self.sources) == 1 else None
        """Set if a browser may be able to play the source's own file."""
        self.segments = math.ceil(round(sum(self._durations_s) / SEGMENT_S, 3))
        self.segment = lru_cache(_CACHED_SEGMENTS)(self._segment)

    def thumbnail(self, time_s: float) -> bytes:
        """A small JPEG of the frame at a time."""
        time_s = min(max(0.0, time_s), sum(self._durations_s) - 0.002)
        index, (own_s, _) = split_span((time_s, time_s), self._durations_s)[0]
        [still] = stills(self.sources[index], [own_s], _THUMBNAIL_SIDE)
        return encode_image(still, "jpeg", quality=80)

    def _segment(self, number: int) -> bytes:
        whole = [(0.0, duration_s) for duration_s in self._durations_s]
        return encode_segment(list(zip(self.sources, whole, strict=True)), number)
