"""Bringing one video of a store up to date. This is all that a worker runs."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from gatcaru.captions.captioner import Captioner
from gatcaru.captions.pretrained import PretrainedCaptioner
from gatcaru.captions.table import check_captioner
from gatcaru.config import Config
from gatcaru.data.entry import Entry
from gatcaru.data.items import Item
from gatcaru.data.labels import Labels
from gatcaru.data.store import Store
from gatcaru.errors import DamagedError, GatcaruError, SetupError, failure
from gatcaru.files import digest, fingerprint, stamp
from gatcaru.preparation.labels import Labelling, merge_labels
from gatcaru.preparation.streams import StreamMaker
from gatcaru.speech.sidecars import SidecarFinder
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

    def __init__(self, path: Path, config: Config, distil: str | Captioner | None) -> None:
        self._store, self._streams = Store(path), StreamMaker(config)
        self._sidecars, self._captioner = SidecarFinder(), None
        if distil:
            self._captioner = PretrainedCaptioner(check_captioner(distil), config.device)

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
        features = self._streams.features_of(item)
        subtitles = []
        if item.video and not item.transcript and features and features.speech != "none":
            subtitles = [file.path for file in self._sidecars.find(item.video)]
        source = _source(item, subtitles)
        old, stored, notes = self._stored(item.id)
        same_video = bool(old and item.video and old.identities[0] == fingerprint(item.video))
        labelling = merge_labels(item, stored, same_video or bool(old and old.source == source))
        kept = None
        if old and (old.source, old.features) == (source, features):
            with suppress(DamagedError):  # Then they are simply made again.
                kept = self._store.streams(item.id), old.losses
        streams, warnings = kept or self._streams.make(item)
        outcome = Outcome(item.id, "relabelled" if kept else "extracted", warnings + notes)
        labels, duration_s = labelling.labels, float(streams.edges_s[-1])
        try:
            if not warnings:  # Labels may rightly lie past the end of a file that was cut short.
                labels.check_times(duration_s, item.id)
        except GatcaruError as error:
            if kept or not item.video or (old and old.is_labelled):
                raise
            # The features are kept, so that correcting the time costs no second extraction.
            outcome, labelling = Outcome(item.id, "failed", [str(error)]), Labelling()
            labels = labelling.labels
        if self._captioner and item.video and not labels.captions and outcome.status != "failed":
            from gatcaru.analysis.stills import distil_captions

            labels = replace(labels, captions=distil_captions(item.video, streams, self._captioner))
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
            losses=warnings,
            from_sheet=labelling.from_sheet,
        )
        if kept and entry == old:
            return Outcome(item.id, "unchanged"), None
        return outcome, (entry, streams, labels)

    def _stored(self, id: str) -> tuple[Entry | None, Labelling, list[str]]:
        """What the store holds of a video, and a warning if that is damaged."""
        if not self._store.file(id).path.exists():
            return None, Labelling(), []
        try:
            entry = self._store.entry(id)
            return entry, Labelling(self._store.labels(id), entry.from_sheet), []
        except DamagedError:
            note = (
                f"{id}: its stored file was damaged. If a sheet labelled it, pass --labels again."
            )
            return None, Labelling(), [note]


def _source(item: Item, subtitles: list[Path]) -> str:
    """Changes with anything that the streams are made from."""
    files = [*filter(None, [item.video]), *item.feature_files]
    parts: list[object] = [[stamp(file) for file in files], item.feature_key]
    if item.transcript or item.title:
        parts += [item.transcript and fingerprint(item.transcript), item.title, item.duration_s]
    for path in subtitles:
        with suppress(GatcaruError):  # A file that the user never named cannot fail the video.
            parts.append([path.name, fingerprint(path)])
    return digest(*parts)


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
