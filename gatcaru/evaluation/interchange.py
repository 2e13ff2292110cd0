"""A store's videos as the groups of an `eccv16` file, which other tools train and evaluate on."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gatcaru.data.entry import Entry
from gatcaru.data.hdf5 import ASSUMED_FPS, is_group_name, pick_edges_s
from gatcaru.data.labels import PICK_EVERY, Benchmark, Labels, Ratings
from gatcaru.data.store import Store
from gatcaru.evaluation.evaluator import user_summaries
from gatcaru.evaluation.protocol import hold, keyshot_summary
from gatcaru.scenes.kts import kts
from gatcaru.streams import Streams, resample

logger = logging.getLogger(__name__)


def eccv16_groups(store: Store) -> Iterator[tuple[str, dict[str, Any], Benchmark]]:
    """Each video's key, its datasets by name, and its benchmark's."""
    entries = list(store.entries.values())
    keys = [next(filter(is_group_name, (e.id, *e.aliases)), None) for e in entries]
    # Split files name the usual keys, so those are kept where all the videos have one.
    usual = None not in keys and len(set(keys)) == len(keys)
    sizes = dict(sorted((name, shape[0]) for e in entries for name, shape in e.shapes.items()))
    unusable = []
    for number, (key, entry) in enumerate(zip(keys, entries, strict=True), 1):
        key = key if usual and key else f"video_{number}"
        datasets, benchmark = _group(store, entry, sizes)
        if not np.ptp(datasets.get("gtscore", 0)):
            unusable.append(key)
        yield key, datasets, benchmark
    if unusable:
        logger.warning(
            "These videos have no ratings or highlights, so leave them out of other tools' "
            "split files: %s",
            ", ".join(unusable),
        )


def _group(store: Store, entry: Entry, sizes: dict[str, int]) -> tuple[dict[str, Any], Benchmark]:
    streams, labels = store.streams(entry.id), store.labels(entry.id)
    parts = [
        streams.arrays.get(n, np.zeros((entry.steps, size), "f4")) for n, size in sizes.items()
    ]
    features = np.hstack([x.mean((2, 3), np.float32) if x.ndim == 4 else x for x in parts])
    datasets: dict[str, Any] = {"features": features}
    if name := next((n for n in (entry.id, *entry.aliases) if not is_group_name(n)), None):
        datasets["video_name"] = name
    if labels.benchmark and labels.ratings and _came_from_hdf5(labels, streams):
        return datasets | {"gtscore": labels.ratings.values[0]}, labels.benchmark

    frames = max(1, round(entry.duration_s * ASSUMED_FPS))
    benchmark = labels.benchmark or Benchmark(frames, ASSUMED_FPS, "mean", {})
    # Evaluators such as DSNet's take every 15th frame of a summary for a row of the features.
    picks = np.arange(0, benchmark.n_frames, PICK_EVERY)
    edges_s = pick_edges_s(picks, benchmark.n_frames, benchmark.fps)
    datasets["features"] = resample(features, streams.edges_s, edges_s).astype(np.float32)
    arrays = benchmark.arrays | {"picks": picks}
    if "change_points" not in arrays:
        starts = np.unique((streams.edges_s[[0, *kts(features)]] * benchmark.fps).round())
        starts = starts[starts < benchmark.n_frames].astype(np.int64)
        ends = np.append(starts[1:], benchmark.n_frames) - 1
        arrays["change_points"] = np.stack([starts, ends], 1)
    benchmark = replace(benchmark, arrays=arrays)
    if (target := labels.target(edges_s)) is not None:
        target = target.round(9)
        datasets["gtscore"] = ((target - target.min()) / (np.ptp(target) or 1)).astype(np.float32)
        rated = replace(labels, ratings=labels.ratings or Ratings(target[None], edges_s))
        if (users := user_summaries(rated, benchmark)) is not None:
            arrays["user_summary"] = users.astype(np.uint8)
        summary = keyshot_summary(hold(target, picks, benchmark.n_frames), arrays["change_points"])
        arrays["gtsummary"] = summary[picks].astype(np.uint8)
    return datasets, benchmark


def _came_from_hdf5(labels: Labels, streams: Streams) -> bool:
    """Then the steps are the picks, there is one rating for each, and nothing is made up."""
    if not (labels.benchmark and labels.ratings):
        return False
    picks = labels.benchmark.arrays["picks"]
    return labels.ratings.values.shape == (1, len(streams)) == (1, len(picks))
