"""Making the streams of one video of a dataset."""

from functools import cached_property

import numpy as np

from gatcaru.config import Config
from gatcaru.config.features import FeatureConfig
from gatcaru.data.items import Item
from gatcaru.errors import GatcaruError
from gatcaru.features.extractor import Extractor
from gatcaru.media.source import probe
from gatcaru.streams import Streams, resample
from gatcaru.times import clock


class StreamMaker:
    """Turns items into streams. It loads each model when it is first needed, and keeps it."""

    def __init__(self, config: Config) -> None:
        self.config = config

    def features_of(self, item: Item) -> FeatureConfig | None:
        """The settings that the item's streams depend on; None if they are all imported."""
        return self.config.features if item.video or item.transcript or item.title else None

    def make(self, item: Item) -> tuple[Streams, list[str]]:
        """The item's streams on one list of steps, and its decode warnings."""
        parts = item.features() if item.features else {}
        warnings: list[str] = []
        if item.video:
            base, scanned = self._extractor.extract(probe(item.video))
            warnings = [f"{item.video}: {warning}" for warning in scanned.losses]
        elif parts:
            base = max(parts.values(), key=lambda part: len(part) / part.edges_s[-1])
        else:
            raise GatcaruError(f"{item.id}: a transcript alone gives no stream. Add a video.")
        arrays = dict(base.arrays)
        for name, part in parts.items():
            if part is base:
                continue
            end_s, own_s = base.edges_s[-1], part.edges_s[-1]
            if name in arrays:
                raise GatcaruError(f"{item.id}: the video has a stream {name!r} too. Rename yours.")
            if not warnings and abs(end_s - own_s) > max(3 * own_s / len(part), 0.05 * end_s, 2):
                raise GatcaruError(
                    f"{item.id}: lasts {clock(end_s)}, but {name} covers {clock(own_s)}. "
                    "Check step_s."
                )
            resampled = resample(part.arrays[name], part.edges_s, base.edges_s)
            arrays[name] = resampled.astype(np.float32)
        for name, array in arrays.items():
            if array.dtype.kind == "f" and not np.isfinite(array.max()):
                raise GatcaruError(f"{item.id}: {name} overflowed to NaN. Try precision=fp32.")
        return Streams(base.edges_s, arrays), warnings

    @cached_property
    def _extractor(self) -> Extractor:
        config = self.config
        return Extractor(config.features, device=config.device, precision=config.precision)
