"""Making the streams of one video of a dataset."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from gatcaru.config import Config
from gatcaru.config.features import FeatureConfig
from gatcaru.data.items import Item
from gatcaru.errors import DownloadError, GatcaruError
from gatcaru.features.download import pinned
from gatcaru.features.extractor import Extractor
from gatcaru.features.text import TextEncoder
from gatcaru.media.source import Source, probe
from gatcaru.speech.listener import Listener
from gatcaru.speech.subtitles import read_transcript
from gatcaru.streams import SPEECH_STREAMS, Streams, even_edges, resample
from gatcaru.text.utterances import utterances
from gatcaru.times import Cue, clock


class StreamMaker:
    """Turns items into streams. It loads each model when it is first needed, and keeps it."""

    def __init__(self, config: Config) -> None:
        self.config = config

    def features_of(self, item: Item) -> FeatureConfig | None:
        """The settings that the item's streams depend on; None if they are all imported."""
        return self._features if item.video or item.transcript else None

    def make(self, item: Item) -> tuple[Streams, list[str]]:
        """The item's streams on one list of steps, and its decode warnings."""
        parts = item.features() if item.features else {}
        warnings: list[str] = []
        source = probe(item.video) if item.video else None
        if source:
            base, scanned = self._extractor.extract(source)
            warnings = [f"{item.video}: {warning}" for warning in scanned.decode_warnings]
        elif parts:
            base = max(parts.values(), key=lambda part: len(part) / part.edges_s[-1])
        else:
            base = None
        words = self._words(item, source, parts)
        if base is None:
            if not words:
                raise GatcaruError(
                    f"{item.id}: has no video, and no words to embed. Check its transcript, and "
                    "that the store was not prepared with features.speech=none."
                )
            duration_s = item.duration_s or max(word.end_s for word in words)
            base = Streams(even_edges(duration_s, self.config.features.step_s), {})
        parts = {name: part for name, part in parts.items() if part is not base}
        if source or words:
            title = item.title or (source.title if source else None)
            base = self._text.add(base, utterances(words), title)
        arrays = dict(base.arrays)
        for name, part in parts.items():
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

    def _words(self, item: Item, source: Source | None, imported: Collection[str]) -> list[Cue]:
        """What is said: by the named transcript, or else by the video's subtitles or its sound."""
        if self.config.features.speech == "none" or any(n in imported for n in SPEECH_STREAMS):
            return []
        if item.transcript:
            return read_transcript(item.transcript)
        if source is None:
            return []
        speech = self._listener.listen(source)
        if not speech.complete:  # Stored without its words, the video would pass for silent.
            raise DownloadError(f"{' '.join(speech.notices)} Or set features.speech=none.")
        return speech.words

    @cached_property
    def _features(self) -> FeatureConfig:
        return pinned(self.config.features)

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._features, device=self.config.device, precision=self.config.precision)

    @cached_property
    def _text(self) -> TextEncoder:
        return TextEncoder(self._features, self.config.device)

    @cached_property
    def _listener(self) -> Listener:
        return Listener(device=self.config.device)
