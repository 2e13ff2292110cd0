"""Reading what `prepare` is given, a source and a spreadsheet, as items."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gatcaru.data.items import Item, folder_items
from gatcaru.data.manifest import read_manifest
from gatcaru.data.names import NameIndex
from gatcaru.data.sheet import read_sheet
from gatcaru.data.store import Store
from gatcaru.errors import GatcaruError
from gatcaru.media.source import probe


def read_source(source: Path, on_error: Callable[[Path, str], None]) -> list[Item]:
    """The videos of a folder, a manifest or an HDF5 file. `on_error` gets unreadable folders."""
    if source.is_dir():
        return folder_items(source.absolute(), on_error)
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


def with_sheet(items: Sequence[Item], path: Path, store: Store) -> list[Item]:
    """The items, each with what the spreadsheet at `path` says of it."""
    by_id = {item.id: item for item in items}
    names = NameIndex(
        {item.id: item.aliases for item in items},
        paths={item.id: str(item.video) for item in items if item.video},
    )
    sheet = read_sheet(path, names, lambda id: _duration_s(by_id[id], store))
    return [replace(item, sheet=sheet.get(item.id)) for item in items]


def _duration_s(item: Item, store: Store) -> float | None:
    """How long a video lasts, as far as that is known without decoding it."""
    with suppress(GatcaruError):  # The video itself fails later, with its own message.
        if item.video:
            return probe(item.video).stated_s or store.entry(item.id).duration_s
        if item.features:
            return max(float(part.edges_s[-1]) for part in item.features().values())
        return item.duration_s or store.entry(item.id).duration_s
    return None
