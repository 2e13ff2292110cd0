"""Captions for the scenes of an analysed video, written only where they are asked for."""

from collections.abc import Iterator, MutableMapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gatcaru.analysis.stills import stills_of
from gatcaru.captions.captioner import BLACK, Captioner, Stills
from gatcaru.captions.pretrained import PretrainedCaptioner
from gatcaru.captions.table import choose_captioner
from gatcaru.captions.views import say_the_same
from gatcaru.checkpoint import Checkpoint
from gatcaru.files import digest
from gatcaru.media.source import Source
from gatcaru.progress import Progress, silent
from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.scenes.stills import Candidates, candidates_of, is_black, look_alike
from gatcaru.streams import Streams, steps_within
from gatcaru.times import Span

if TYPE_CHECKING:
    from gatcaru.model.trained import Model
    from gatcaru.nn import Head


class SceneCaptioner:
    """Writes the captions of scenes with the chosen captioner, which loads on first use, once.

    Args:
        captioner: A name, a URL or an object; None for the default.
        checkpoint: The model that scores the scenes.
        own_model: Whether the user named that model. Its word decoder is then the default.
        head: The model's class, if it is the user's own.
        device: Where the captioner runs.
    """

    def __init__(
        self,
        captioner: str | Captioner | None,
        *,
        checkpoint: Checkpoint,
        own_model: bool,
        head: "type[Head] | None" = None,
        device: str = "auto",
    ) -> None:
        choice = choose_captioner(captioner, checkpoint, own_model=own_model)
        self.name = choice.name
        """Safe to store: it never holds a URL's credentials or query."""
        self.needs_streams = choice.reads == "streams"
        self.key = digest(choice.key, checkpoint.key) if self.needs_streams else choice.key
        """Changes whenever the captions would. None if they must not be cached."""
        self._pretrained = PretrainedCaptioner(choice, device) if choice.pretrained else None
        self._checkpoint, self._head, self._device = checkpoint, head, device

    def captions(
        self,
        source: Source,
        statistics: FrameStatistics,
        unusable: np.ndarray,
        streams: Streams | None,
        spans: Sequence[Span],
        known: MutableMapping[str, str],
        progress: Progress = silent,
    ) -> list[str | None]:
        """A caption, or None, for each of a video's spans, which are in order.

        `known` is the video's cache of captions. It is filled as they are written, so it is worth
        saving after a failure too. `streams` may be None unless `needs_streams` is set.
        """
        if self.needs_streams:
            assert streams is not None
            scenes = (streams.window(*steps_within(streams.edges_s, *span)) for span in spans)
            return [caption or None for caption in self._model.describe(scenes)]
        if self._pretrained is None:
            return [None] * len(spans)
        known = known if self.key else {}
        seen = [candidates_of(statistics, unusable, span) for span in spans]
        keys = {
            s: f"{self.key}@{digest(s)}" for s in seen if not is_black(statistics, s.times_s[0])
        }
        if missing := [scene for scene, key in keys.items() if key not in known]:

            def shown() -> Iterator[Stills]:  # Looking takes the time; words come in batches.
                for done, stills in enumerate(stills_of(source, missing)):
                    progress("Describing", done, len(missing))
                    yield stills

            written = self._pretrained.describe(shown(), len(missing))
            for scene, caption in zip(missing, written, strict=True):
                known[keys[scene]] = caption
            progress("Describing", len(missing), len(missing))
        captions = [known[keys[scene]] if scene in keys else BLACK for scene in seen]
        return [caption or None for caption in _shared(statistics, seen, captions)]

    @cached_property
    def _model(self) -> "Model":
        from gatcaru.devices import pick_device
        from gatcaru.model.trained import Model

        return Model(self._checkpoint, pick_device(self._device), self._head)


def _shared(
    statistics: FrameStatistics, scenes: list[Candidates], captions: list[str]
) -> Iterator[str]:
    """The captions, with a run of scenes that look and read alike given that of its first.

    This is never cached, so no caption comes from a scene that was not asked for.
    """
    first = 0
    for index, (scene, caption) in enumerate(zip(scenes, captions, strict=True)):
        pairs = zip(scenes[first].times_s, scene.times_s, strict=False)
        alike = all(look_alike(statistics, *pair) for pair in pairs)
        if not (alike and _read_alike(captions[first], caption)):
            first = index
        yield captions[first]


def _read_alike(one: str, other: str) -> bool:
    """Also true of two readings of one slide, of which one stops early."""
    shorter, longer = sorted((one, other), key=len)
    stem = shorter.rstrip('".')
    return bool(stem) and (say_the_same(one, other) or longer.startswith(f"{stem} "))
