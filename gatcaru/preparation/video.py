"""Bringing one video of a store up to date. This is all that a worker runs."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np

from gatcaru.config import Config
from gatcaru.data.items import Item
from gatcaru.data.labels import Labels
from gatcaru.data.store import Entry, Store
from gatcaru.errors import DamagedError, GatcaruError, SetupError, failure
from gatcaru.features.extractor import Extractor
from gatcaru.files import digest, fingerprint, stamp
from gatcaru.media.source import probe
from gatcaru.streams import Streams, resample
from gatcaru.times import clock

Status = Literal["extracted", "relabelled", "unchanged", "failed"]


@dataclass(frozen=True)
class Outcome:
    """What became of a video. `notes` say why it failed, or what of it was lost."""

    id: str
    status: Status
    notes: list[str] = field(default_factory=list)


def prepare_video(item: Item, path: Path, config: Config, distil: str | None) -> Outcome:
    """Extract, relabel or skip. Raises only what would fail every other video too."""
    store = Store(path)
    try:
        outcome, content = _update(item, store, config, distil)
    except SetupError:
        raise
    except Exception as error:
        return Outcome(item.id, "failed", [failure(item.video or item.id, error)])
    if content:
        store.put(*content)
    return outcome


def _update(
    item: Item, store: Store, config: Config, distil: str | None
) -> tuple[Outcome, tuple[Entry, Streams, Labels] | None]:
    """The outcome, and what is to be stored if anything has changed."""
    labels = item.labels()
    files = [*filter(None, [item.video]), *item.feature_files]
    source = digest([stamp(file) for file in files], item.feature_key)
    features = config.features if item.video else None
    old = stored = None
    with suppress(DamagedError):  # Missing or damaged, it is simply made again.
        old = store.entry(item.id)
        labels = _keep_distilled(labels, store.labels(item.id), old.source == source)
        if (old.source, old.features) == (source, features):
            stored = store.streams(item.id)
    streams, losses = (stored, old.losses) if stored and old else _streams(item, config)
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

        labels = replace(
            labels, captions=distil_captions(item.video, streams, distil, config.device)
        )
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


@lru_cache(1)
def _extractor(config: Config) -> Extractor:
    """A process loads its models once, however many videos it is sent."""
    return Extractor(config.features, device=config.device, precision=config.precision)


def _keep_distilled(labels: Labels, stored: Labels, same_video: bool) -> Labels:
    """A model's captions stay until the video changes or people's arrive."""
    distilled = tuple(caption for caption in stored.captions if caption.model_labelled)
    return replace(labels, captions=distilled) if same_video and not labels.captions else labels


def _streams(item: Item, config: Config) -> tuple[Streams, list[str]]:
    parts = item.features() if item.features else {}
    losses: list[str] = []
    if item.video:
        base, scanned = _extractor(config).extract(probe(item.video))
        losses = [f"{item.video}: {loss}" for loss in scanned.losses]
    else:
        base = max(parts.values(), key=lambda part: len(part) / part.edges_s[-1])
    arrays = dict(base.arrays)
    for name, part in parts.items():
        if part is base:
            continue
        end_s, own_s = base.edges_s[-1], part.edges_s[-1]
        if name in arrays:
            raise GatcaruError(f"{item.id}: the video has a stream {name!r} too. Rename yours.")
        if not losses and abs(end_s - own_s) > max(3 * own_s / len(part), 0.05 * end_s, 2):
            raise GatcaruError(
                f"{item.id}: lasts {clock(end_s)}, but {name} covers {clock(own_s)}. Check step_s."
            )
        arrays[name] = resample(part.arrays[name], part.edges_s, base.edges_s).astype(np.float32)
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array.max()):
            raise GatcaruError(f"{item.id}: {name} overflowed to NaN. Try precision=fp32.")
    return Streams(base.edges_s, arrays), losses


def _identities(item: Item, streams: Streams) -> list[str]:
    if item.video:
        content = fingerprint(item.video)
    else:
        content = digest(
            [zlib.crc32(array.tobytes()) for _, array in sorted(streams.arrays.items())]
        )
    names = [f"{item.dataset}/{name}" for name in (item.id, *item.aliases)] if item.dataset else []
    return [content, *names]
