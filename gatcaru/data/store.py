"""A store: a folder with one file for each prepared video."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import get_args

import numpy as np

from gatcaru.config.features import FeatureConfig
from gatcaru.data.collate import Sample, collate
from gatcaru.data.entry import Entry, entry_of
from gatcaru.data.items import Split
from gatcaru.data.labels import Labels
from gatcaru.errors import DamagedError, GatcaruError, check_format
from gatcaru.files import digest, read_text, write_text
from gatcaru.streams import Streams
from gatcaru.tensorfile import TensorFile, prefixed

FORMAT = 2
_SPLITS_FORMAT = 1

StorePath = str | os.PathLike[str]
"""A store's folder, a `Store`, or what `prepare` returned."""


class Store:
    """A prepared dataset: a folder that holds each video's streams, labels and split.

    It is also a map-style dataset for torch's `DataLoader`. `store[i]` and `store[id]` give a
    dictionary with the video's `id`, its `streams` by name, the `edges_s` of its steps, and the
    `target`: each step's importance, or NaN if the video has no ratings or highlights.

    Args:
        path: The folder that `prepare` wrote. Its list of videos is read once, on first use.

    Example:
        >>> store = gatcaru.Store("stores/tvsum")
        >>> id = store.ids[0]
        >>> store.splits()[id], store.streams(id).shapes, store.labels(id).ratings.values.shape
        >>> videos = torch.utils.data.Subset(store, store.ids_in("train"))
        >>> loader = torch.utils.data.DataLoader(videos, batch_size=8, collate_fn=store.collate)
    """

    collate = staticmethod(collate)

    def __init__(self, path: StorePath) -> None:
        self.path = Path(path)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, id: object) -> bool:
        return id in self.entries

    def __getitem__(self, index: int | str) -> Sample:
        id = index if isinstance(index, str) else self.ids[index]
        streams = self.streams(id)
        target = self.labels(id).target(streams.edges_s)
        target = np.full(len(streams), np.nan) if target is None else target
        return Sample(
            id=id, edges_s=streams.edges_s, streams=streams.arrays, target=target.astype(np.float32)
        )

    @cached_property
    def ids(self) -> list[str]:
        """The videos' ids, in sorted order."""
        return list(self.entries)

    def ids_in(self, split: str) -> list[str]:
        """The ids of the videos in `train`, `validation`, `test` or `all`."""
        if split not in (*get_args(Split), "all"):
            raise GatcaruError(f"There is no split {split!r}. Use train, validation, test or all.")
        if ids := [id for id, name in self.splits().items() if split in (name, "all")]:
            return ids
        raise GatcaruError(
            f"{self.path}: has no {split} videos. Choose another --split, or use `crossval`."
        )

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
        """Add or replace a video. Its file appears whole, so writers need no coordination."""
        label_header, label_arrays = labels.pack()
        header = asdict(entry) | {"features": entry.features and entry.features.model_dump()}
        arrays = prefixed("streams/", streams.arrays) | prefixed("labels/", label_arrays)
        self.file(entry.id).write(
            {"entry": header, "labels": label_header}, arrays | {"edges_s": streams.edges_s}
        )

    def labels(self, id: str) -> Labels:
        """A video's `ratings`, `highlights` and `captions`."""
        file = self._existing(id)
        with file.checked():
            return Labels.unpack(file.header()["labels"], file.read("labels/"))

    def edges_s(self, id: str) -> np.ndarray:
        """The times at which a video's steps begin, followed by the time at which it ends."""
        return self._existing(id).read("edges_s")[""]

    def streams(self, id: str) -> Streams:
        """A video's features: `arrays` by name, with a row for each step, and `edges_s`."""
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
            check_format(path, saved["format"], _SPLITS_FORMAT)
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
        write_text(
            self.path / "splits.json", json.dumps({"format": _SPLITS_FORMAT, **groups}, indent=1)
        )

    def splits(self) -> dict[str, Split]:
        """Each video's split: its source's, or else the saved one, or else `train`."""
        saved = self.saved_splits()
        return {id: entry.split or saved.get(id, "train") for id, entry in self.entries.items()}

    def _existing(self, id: str) -> TensorFile:
        if not (file := self.file(id)).path.exists():
            raise GatcaruError(
                f"{self.path}: has no video {id!r}. Its ids are like {self.ids[0]!r}."
            )
        return file


def _tensor_file(path: Path) -> TensorFile:
    return TensorFile(path, "Run `gatcaru prepare` again to redo it.", FORMAT)
