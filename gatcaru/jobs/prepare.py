"""`prepare`: from videos or features, and their labels, to a store."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gatcaru.config import Config, ConfigSource, check_captioner, differences, load_config
from gatcaru.data.items import Item, folder_items
from gatcaru.data.labels import Labels
from gatcaru.data.manifest import read_manifest
from gatcaru.data.names import NameIndex
from gatcaru.data.sheet import read_sheet
from gatcaru.data.splits import make_splits
from gatcaru.data.store import Entry, Store, entry_of
from gatcaru.errors import DamagedError, GatcaruError
from gatcaru.files import sweep
from gatcaru.preparation.video import Outcome, Status, VideoPreparer
from gatcaru.preparation.workers import run_all
from gatcaru.progress import Progress, silent

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    """What `prepare` did with each video."""

    store: Path
    outcomes: list[Outcome]

    def __fspath__(self) -> str:
        return str(self.store)

    def count(self, status: Status) -> int:
        """How many videos ended so."""
        return sum(outcome.status == status for outcome in self.outcomes)

    @property
    def failures(self) -> dict[str, str]:
        """The message of each video that could not be prepared."""
        return {o.id: o.notes[0] for o in self.outcomes if o.status == "failed"}


def prepare(
    source: str | Path,
    output: str | Path,
    *,
    labels: str | Path | None = None,
    config: ConfigSource = None,
    overrides: Sequence[str] = (),
    distil: str | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Prepared:
    """Bring the store `output` up to date with a folder, a manifest or an `eccv16` HDF5 file.

    Finished videos are skipped, and a broken one does not stop the rest: see `failures`.
    `labels` is a spreadsheet. `distil` names a captioner for videos without captions.
    """
    if distil and check_captioner(distil) in ("bicaru", "none"):
        raise GatcaruError("--distil takes a pretrained captioner. Use vlm, or a model's name.")
    store = Store(Path(output).absolute())
    items = _read(Path(source))
    stored = _readable_entries(store)
    settings = _settings(store, stored, config, overrides)
    if labels is not None:
        sheet = read_sheet(Path(labels), NameIndex({item.id: item.aliases for item in items}))
        items = [replace(i, labels=partial(_with_sheet, i, sheet.get(i.id))) for i in items]
    elif Path(source).is_dir():
        # Forgetting --labels must not wipe the labels that an earlier run took in.
        items = [replace(i, labels=partial(_stored_labels, store.path, i.id)) for i in items]

    work = VideoPreparer(store.path, settings, distil)
    outcomes: list[Outcome] = []
    progress("Preparing", 0, len(items))
    for outcome in run_all(work, items, workers, scheduler):
        outcomes.append(outcome)
        progress("Preparing", len(outcomes), len(items))
        for note in outcome.notes if outcome.status != "failed" else ():
            logger.warning(note)

    if entries := _readable_entries(store):
        sweep(store.path / "videos")
        saved = store.saved_splits()
        if (splits := make_splits(entries, saved, settings.seed)) != saved:
            store.save_splits(splits)
    if others := sorted({entry.id for entry in stored} - {item.id for item in items}):
        logger.warning("%s also holds %d other videos, such as %s.", output, len(others), others[0])
    return Prepared(Path(output), sorted(outcomes, key=lambda outcome: outcome.id))


def _read(source: Path) -> list[Item]:
    if source.is_dir():
        return folder_items(source.absolute())
    if not source.exists():
        raise GatcaruError(f"{source}: does not exist. Check the path.")
    if source.suffix.lower() in (".h5", ".hdf5", ".hdf"):
        from gatcaru.data.hdf5 import read_hdf5

        return read_hdf5(source)
    if source.suffix.lower() in (".jsonl", ".ndjson", ".json", ".txt"):
        return read_manifest(source)
    raise GatcaruError(
        f"{source}: is not a folder of videos, a .jsonl manifest or an .h5 file. "
        "A spreadsheet goes after --labels."
    )


def _readable_entries(store: Store) -> list[Entry]:
    entries = []
    for file in store.files():
        with suppress(DamagedError):
            entries.append(entry_of(file))
    return sorted(entries, key=lambda entry: entry.id)


def _settings(
    store: Store, stored: list[Entry], config: ConfigSource, overrides: Sequence[str]
) -> Config:
    """A store keeps the feature settings that it began with."""
    features = next((entry.features for entry in stored if entry.features), None)
    settings = load_config(config, overrides, base=Config(features=features) if features else None)
    if features and features != settings.features:
        raise GatcaruError(
            f"{store.path}: was prepared with {differences(features, settings.features)}. "
            "Name a new store for other settings."
        )
    return settings


def _with_sheet(item: Item, sheet: Labels | None) -> Labels:
    own = item.labels()
    if sheet is None:
        return own
    scored = sheet if sheet.has_scores else own
    return replace(scored, captions=sheet.captions or own.captions, benchmark=own.benchmark)


def _stored_labels(path: Path, id: str) -> Labels:
    store = Store(path)
    if not store.file(id).path.exists():
        return Labels()
    try:
        labels = store.labels(id)
    except DamagedError:
        logger.warning("%s: its stored labels were damaged. Pass --labels again.", id)
        return Labels()
    return replace(labels, captions=tuple(c for c in labels.captions if not c.model_labelled))
