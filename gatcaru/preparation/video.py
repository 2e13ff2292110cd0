"""Bringing one video of a store up to date. This is all that a worker runs."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from gatcaru.config import Config
from gatcaru.data.items import Item
from gatcaru.data.labels import Labels
from gatcaru.data.store import Entry, Store
from gatcaru.errors import DamagedError, GatcaruError, SetupError, failure
from gatcaru.files import digest, fingerprint, stamp
from gatcaru.preparation.streams import StreamMaker
from gatcaru.streams import Streams

Status = Literal["extracted", "relabelled", "unchanged", "failed"]


@dataclass(frozen=True)
class Outcome:
    """What became of a video. `notes` say why it failed, or what could not be decoded."""

    id: str
    status: Status
    notes: list[str] = field(default_factory=list)


class VideoPreparer:
    """Writes videos into the store at `path`, and keeps its models from one video to the next."""

    def __init__(self, path: Path, config: Config, distil: str | None) -> None:
        self._store, self._config, self._distil = Store(path), config, distil
        self._streams = StreamMaker(config)

    def __call__(self, item: Item) -> Outcome:
        """Extract, relabel or skip. Raises only what would fail every other video too."""
        try:
            outcome, content = self._update(item)
        except SetupError:
            raise
        except Exception as error:
            return Outcome(item.id, "failed", [failure(item.video or item.id, error)])
        if content:
            self._store.put(*content)
        return outcome

    def _update(self, item: Item) -> tuple[Outcome, tuple[Entry, Streams, Labels] | None]:
        """The outcome, and what is to be stored if anything has changed."""
        store, distil = self._store, self._distil
        labels, source, features = item.labels(), _source(item), self._streams.features_of(item)
        old = stored = None
        with suppress(DamagedError):  # Missing or damaged, it is simply made again.
            old = store.entry(item.id)
            labels = _keep_distilled(labels, store.labels(item.id), old.source == source)
            if (old.source, old.features) == (source, features):
                stored = store.streams(item.id)
        streams, losses = (stored, old.losses) if stored and old else self._streams.make(item)
        outcome = Outcome(item.id, "relabelled" if stored else "extracted", losses)
        duration_s = float(streams.edges_s[-1])
        try:
            if not losses:  # Labels may rightly lie past the end of a file that was cut short.
                labels.check_times(duration_s, item.id)
        except GatcaruError as error:
            if stored or not item.video:
                raise
            # The features are kept, so that correcting the time costs no second extraction.
            outcome, labels, distil = Outcome(item.id, "failed", [str(error)]), Labels(), None
        if distil and item.video and not labels.captions:
            from gatcaru.analysis.stills import distil_captions

            captions = distil_captions(item.video, streams, distil, self._config.device)
            labels = replace(labels, captions=captions)
        entry = Entry(
            id=item.id,
            aliases=list(item.aliases),
            identities=_identities(item, streams),
            source=source,
            labels_key=labels.key(),
            features=features,
            shapes=streams.shapes,
            steps=len(streams),
            duration_s=duration_s,
            split=item.split,
            has_scores=labels.has_scores,
            has_captions=bool(labels.captions),
            video=str(item.video) if item.video else None,
            losses=losses,
        )
        if stored and entry == old:
            return Outcome(item.id, "unchanged"), None
        return outcome, (entry, streams, labels)


def _source(item: Item) -> str:
    """Changes with anything that the streams are made from."""
    files = [*filter(None, [item.video]), *item.feature_files]
    parts: list[object] = [[stamp(file) for file in files], item.feature_key]
    if item.transcript or item.title:
        parts += [item.transcript and fingerprint(item.transcript), item.title, item.duration_s]
    return digest(*parts)


def _keep_distilled(labels: Labels, stored: Labels, same_video: bool) -> Labels:
    """A model's captions stay until the video changes or people's arrive."""
    distilled = tuple(caption for caption in stored.captions if caption.model_labelled)
    return replace(labels, captions=distilled) if same_video and not labels.captions else labels


def _identities(item: Item, streams: Streams) -> list[str]:
    if item.video:
        content = fingerprint(item.video)
    elif item.transcript and not item.features:
        content = fingerprint(item.transcript)
    else:
        content = digest(
            [zlib.crc32(array.tobytes()) for _, array in sorted(streams.arrays.items())]
        )
    names = [f"{item.dataset}/{name}" for name in (item.id, *item.aliases)] if item.dataset else []
    return [content, *names]
