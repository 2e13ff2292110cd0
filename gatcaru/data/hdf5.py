"""The `eccv16` HDF5 layout, in which the field shares SumMe, TVSum, OVP and YouTube."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from gatcaru.data.items import Item, check_numbers
from gatcaru.data.labels import PICK_EVERY, Benchmark, Labels, Ratings
from gatcaru.errors import GatcaruError
from gatcaru.files import atomic
from gatcaru.streams import Streams

ASSUMED_FPS = 30.0
"""The layout has no clock, so its frames are taken to run at this rate."""

_DATASETS = ("tvsum", "summe", "ovp", "youtube")
_EXTRAS = {"change_points": (2,), "user_summary": (2,), "gtsummary": (1, 2)}


@contextmanager
def _open(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, KeyError, ValueError, TypeError, AttributeError) as error:
        raise GatcaruError(
            f"{path}: is not a whole HDF5 file in the eccv16 layout ({error}). "
            "Each group needs at least 'features'."
        ) from error


def read_hdf5(path: Path) -> list[Item]:
    """An item for each group, whose id is the group's name."""
    path = path.absolute()
    dataset = next((name for name in _DATASETS if name in path.name.lower()), None)
    with _open(path) as file:
        keys = sorted(file, key=lambda key: (len(key), key))
        names = {key: _video_name(file[key]) for key in keys}
    return [
        Item(
            id=key,
            features=partial(_features, path, key),
            feature_files=(path,),
            feature_key=key,
            labels=partial(_labels, path, key, dataset),
            dataset=dataset,
            aliases=names[key],
        )
        for key in keys
    ]


def write_hdf5(path: Path, videos: Iterable[tuple[str, dict[str, Any], Benchmark]]) -> None:
    """Write each video's key, its datasets by name, and its benchmark's."""
    with atomic(path) as partial_path, h5py.File(partial_path, "w") as file:
        for key, datasets, benchmark in videos:
            group = file.create_group(key)
            group.attrs.update(fps=benchmark.fps, reduce=benchmark.reduce)
            group.update({**datasets, **benchmark.arrays, "n_frames": benchmark.n_frames})
            group["n_steps"] = len(datasets["features"])
            if (segments := benchmark.arrays.get("change_points")) is not None:
                group["n_frame_per_seg"] = segments[:, 1] - segments[:, 0] + 1


def is_group_name(name: str) -> bool:
    """Whether a name has the layout's own form."""
    return bool(re.fullmatch(r"video_\d+", name))


def _video_name(group: h5py.Group) -> tuple[str, ...]:
    if "video_name" not in group:
        return ()
    name = np.asarray(group["video_name"][()]).reshape(-1)[0]
    return (name.decode(errors="replace") if isinstance(name, bytes) else str(name),)


def _array(group: h5py.Group, name: str, dimensions: tuple[int, ...]) -> np.ndarray:
    where = f"{group.file.filename}, {group.name}/{name}"
    if group[name].file != group.file or group[name].external or group[name].is_virtual:
        raise GatcaruError(f"{where}: refers to another file. Store the data itself.")
    return check_numbers(np.asarray(group[name][()]), where, dimensions)


def _steps(group: h5py.Group) -> tuple[np.ndarray, int, float]:
    """Picks, the frame count and the frame rate. Files for training alone may lack them."""
    steps = len(group["features"])
    picks = np.arange(steps) * PICK_EVERY
    if "picks" in group:
        picks = _array(group, "picks", (1, 2)).ravel().astype(np.int64)
    if len(picks) != steps or (np.diff(picks) <= 0).any() or picks[0] < 0:
        raise ValueError(f"{group.name} needs one rising pick for each row of features")
    count = picks[-1] + PICK_EVERY
    if "n_frames" in group:
        count = _array(group, "n_frames", (0, 1, 2)).item()
    return picks, int(count), float(group.attrs.get("fps", ASSUMED_FPS))


def pick_edges_s(picks: np.ndarray, n_frames: int, fps: float) -> np.ndarray:
    """The edges of the steps that begin at the picked frames."""
    return np.concatenate([[0], picks[1:], [max(n_frames, picks[-1] + 1)]]) / fps


def _features(path: Path, key: str) -> dict[str, Streams]:
    with _open(path) as file:
        arrays = {"features": _array(file[key], "features", (2,))}
        return {"features": Streams(pick_edges_s(*_steps(file[key])), arrays)}


def _labels(path: Path, key: str, dataset: str | None) -> Labels:
    with _open(path) as file:
        group = file[key]
        picks, n_frames, fps = _steps(group)
        arrays = {"picks": picks}
        for name in _EXTRAS.keys() & group.keys():
            kind = np.int64 if name == "change_points" else np.uint8
            arrays[name] = _array(group, name, _EXTRAS[name]).astype(kind)
        ratings = None
        if name := next((name for name in ("gtscore", "gtsummary") if name in group), ""):
            values = _array(group, name, (1, 2)).reshape(1, len(picks))
            ratings = Ratings(values, pick_edges_s(picks, n_frames, fps))
        summe = dataset == "summe" or (dataset is None and "video_name" in group)
        best = group.attrs.get("reduce", "max" if summe else "mean") == "max"
        return Labels(
            ratings, benchmark=Benchmark(n_frames, fps, "max" if best else "mean", arrays)
        )
