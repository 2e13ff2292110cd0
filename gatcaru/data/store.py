"""A store: a folder with one file for each prepared video."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import get_args

import numpy as np

from gatcaru.config.features import FeatureConfig
from gatcaru.data.items import Split
from gatcaru.data.labels import Labels
from gatcaru.errors import DamagedError, GatcaruError, check_format
from gatcaru.files import digest, read_text, write_text
from gatcaru.streams import Streams
from gatcaru.tensorfile import TensorFile, prefixed

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Entry:
    """What a store knows of a video without reading its arrays."""

    id: str
    aliases: list[str]
    identities: list[str]
    """Marks by which the same video is known in any store: its files' and its public names."""
    source: str
    """Changes when the video or its precomputed features do."""
    labels_key: str
    """Changes when the labels do."""
    features: FeatureConfig | None
    """How its streams were extracted; None if they were all imported."""
    shapes: dict[str, list[int]]
    """Each stream's shape at one step."""
    steps: int
    duration_s: float
    split: Split | None
    has_scores: bool
    has_captions: bool
    video: str | None = None
    """Where its source was, for the captioners that look at frames."""
    losses: list[str] = field(default_factory=list)
    """What of it could not be decoded."""


class Store:
    """Files are renamed into place when whole, so writers need no coordination."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Every video, by id, in order. Refuses a store that is empty or of mixed settings."""
        entries = sorted(map(entry_of, self.files()), key=lambda entry: entry.id)
        if not entries:
            raise GatcaruError(f"{self.path}: is not a store with videos. Run `gatcaru prepare`.")
        if len({entry.features for entry in entries} - {None}) > 1:
            raise GatcaruError(
                f"{self.path}: holds features of different settings. Prepare a new store."
            )
        return {entry.id: entry for entry in entries}

    @cached_property
    def features(self) -> FeatureConfig | None:
        """How the store's videos were extracted."""
        return next((entry.features for entry in self.entries.values() if entry.features), None)

    def files(self) -> Iterator[TensorFile]:
        """The videos' files, in no order."""
        return map(_tensor_file, (self.path / "videos").glob("*.safetensors"))

    def file(self, id: str) -> TensorFile:
        """Where a video is kept. No id can lead outside the store."""
        name = f"{re.sub(r'[^A-Za-z0-9]+', '_', id)[-60:]}-{digest(id)}.safetensors"
        return _tensor_file(self.path / "videos" / name)

    def entry(self, id: str) -> Entry:
        """One video's entry as it is on the disk now."""
        return entry_of(self.file(id))

    def put(self, entry: Entry, streams: Streams, labels: Labels) -> None:
        """Add or replace a video."""
        label_header, label_arrays = labels.pack()
        header = asdict(entry) | {"features": entry.features and entry.features.model_dump()}
        arrays = prefixed("streams/", streams.arrays) | prefixed("labels/", label_arrays)
        self.file(entry.id).write(
            {"entry": header, "labels": label_header}, arrays | {"edges_s": streams.edges_s}
        )

    def labels(self, id: str) -> Labels:
        """A video's labels."""
        file = self.file(id)
        with file.checked():
            return Labels.unpack(file.header()["labels"], file.read("labels/"))

    def edges_s(self, id: str) -> np.ndarray:
        """The edges of a video's steps."""
        return self.file(id).read("edges_s")[""]

    def streams(self, id: str) -> Streams:
        """All of a video's streams, checked against their sums."""
        return Streams(self.edges_s(id), self.file(id).read("streams/"))

    def window(self, id: str, names: Collection[str], start: int, stop: int) -> Streams:
        """Some steps of some streams, without reading the rest."""
        file = self.file(id)
        arrays = {name: file.rows(f"streams/{name}", start, stop) for name in names}
        return Streams(file.rows("edges_s", start, stop + 1), arrays)

    def saved_splits(self) -> dict[str, Split]:
        """The splits that `prepare` made for videos that came without one."""
        path = self.path / "splits.json"
        if not path.exists():
            return {}
        try:
            saved = json.loads(read_text(path))
            check_format(path, saved["format"], FORMAT)
            return {id: name for name in get_args(Split) for id in saved.get(name, [])}
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedError(
                f"{path}: is damaged. Delete it, and run `prepare` again."
            ) from error

    def save_splits(self, splits: Mapping[str, Split]) -> None:
        """Record the made splits."""
        groups = {
            name: sorted(id for id in splits if splits[id] == name) for name in get_args(Split)
        }
        write_text(self.path / "splits.json", json.dumps({"format": FORMAT, **groups}, indent=1))

    def splits(self) -> dict[str, Split]:
        """Each video's split: its source's, or else the saved one, or else `train`."""
        saved = self.saved_splits()
        return {id: entry.split or saved.get(id, "train") for id, entry in self.entries.items()}


def _tensor_file(path: Path) -> TensorFile:
    return TensorFile(path, "Run `gatcaru prepare` again to redo it.", FORMAT)


def entry_of(file: TensorFile) -> Entry:
    """The entry in a video's file."""
    with file.checked():
        values = file.header()["entry"]
        return Entry(
            **values | {"features": values["features"] and _features(json.dumps(values["features"]))}
        )


@cache  # Thousands of entries then share one object.
def _features(stored: str) -> FeatureConfig:
    return FeatureConfig.stored(json.loads(stored))
