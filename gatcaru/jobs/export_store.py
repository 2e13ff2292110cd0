"""`export`: a store as an `eccv16` HDF5 file, for other tools."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gatcaru.data.hdf5 import ASSUMED_FPS, is_group_name, write_hdf5
from gatcaru.data.labels import Benchmark, Labels, Ratings
from gatcaru.data.store import Entry, Store
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.evaluator import user_summaries
from gatcaru.evaluation.protocol import hold, keyshot_summary
from gatcaru.scenes.kts import kts
from gatcaru.streams import Streams


def export_store(store: str | os.PathLike[str], output: str | Path) -> Path:
    """Write each video's streams, pooled and side by side, with its labels."""
    opened, path = Store(store), Path(output)
    if path.exists():
        raise GatcaruError(f"{path}: exists. Name another file, or delete it.")
    entries = list(opened.entries.values())
    keys = [next(filter(is_group_name, (e.id, *e.aliases)), None) for e in entries]
    # Split files name the usual keys, so those are kept where all the videos have one.
    usual = None not in keys and len(set(keys)) == len(keys)
    names = [key if usual and key else f"video_{number}" for number, key in enumerate(keys, 1)]
    sizes = dict(sorted((name, shape[0]) for e in entries for name, shape in e.shapes.items()))
    write_hdf5(path, ((n, *_group(opened, e, sizes)) for n, e in zip(names, entries, strict=True)))
    return path


def _group(store: Store, entry: Entry, sizes: dict[str, int]) -> tuple[dict[str, Any], Benchmark]:
    streams, labels = store.streams(entry.id), store.labels(entry.id)
    parts = [
        streams.arrays.get(n, np.zeros((entry.steps, size), "f4")) for n, size in sizes.items()
    ]
    features = np.hstack([x.mean((2, 3), np.float32) if x.ndim == 4 else x for x in parts])
    frames = max(1, round(entry.duration_s * ASSUMED_FPS))
    benchmark = labels.benchmark or Benchmark(frames, ASSUMED_FPS, "mean", {})
    arrays = dict(benchmark.arrays)
    datasets: dict[str, Any] = {"features": features}
    if name := next((n for n in (entry.id, *entry.aliases) if not is_group_name(n)), None):
        datasets["video_name"] = name

    if _came_from_hdf5(labels, streams) and labels.ratings:
        datasets["gtscore"] = labels.ratings.values[0]
        return datasets, benchmark
    picks = arrays["picks"] = (streams.edges_s[:-1] * benchmark.fps).round().astype(np.int64)
    if "change_points" not in arrays:
        starts = picks[[0, *kts(features)]]
        arrays["change_points"] = np.stack(
            [starts, np.append(starts[1:], benchmark.n_frames) - 1], 1
        )
    benchmark = replace(benchmark, arrays=arrays)
    if (target := labels.target(streams.edges_s)) is not None:
        datasets["gtscore"] = ((target - target.min()) / (np.ptp(target) or 1)).astype(np.float32)
        rated = replace(labels, ratings=labels.ratings or Ratings(target[None], streams.edges_s))
        if (users := user_summaries(rated, benchmark)) is not None:
            arrays["user_summary"] = users.astype(np.uint8)
        summary = keyshot_summary(hold(target, picks, benchmark.n_frames), arrays["change_points"])
        arrays["gtsummary"] = summary[np.minimum(picks, len(summary) - 1)].astype(np.uint8)
    return datasets, benchmark


def _came_from_hdf5(labels: Labels, streams: Streams) -> bool:
    """Then the steps are the picks, there is one rating for each, and nothing is made up."""
    if not (labels.benchmark and labels.ratings):
        return False
    picks = labels.benchmark.arrays["picks"]
    return labels.ratings.values.shape == (1, len(streams)) == (1, len(picks))
