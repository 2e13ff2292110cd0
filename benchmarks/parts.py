"""Time single parts beside what they replace, and a store the size of Mr.HiSum.

python -m benchmarks.parts DATA FOLDER [--only NAME ...]
"""

import argparse
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

import gatcaru
from benchmarks.speed import timed
from benchmarks.usual_pipeline import cubic_kts
from gatcaru.analysis.stills import scene_stills
from gatcaru.captions.table import check_captioner
from gatcaru.config.features import FeatureConfig
from gatcaru.data.labels import Highlight, Labels
from gatcaru.data.store import Entry, Store
from gatcaru.features.backbones import load_backbone
from gatcaru.media.scan import scan
from gatcaru.media.source import probe
from gatcaru.nn import BiCARU
from gatcaru.scenes.kts import kts
from gatcaru.streams import Streams, even_edges


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The least of some runs."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def versus(name: str, ours_s: float, other: str, other_s: float) -> None:
    print(
        f"{name}: {ours_s:.3f} s; {other}: {other_s:.3f} s; ratio {other_s / ours_s:.2f}",
        flush=True,
    )


def caru(data: Path, folder: Path) -> None:
    ours, gru = BiCARU(128, 128), torch.nn.GRU(128, 128, batch_first=True, bidirectional=True)

    def there_and_back(layer: torch.nn.Module, x: torch.Tensor) -> None:
        (layer(x)[0] if layer is gru else layer(x)).square().sum().backward()

    for batch in (1, 32):
        x = torch.randn(batch, 600, 128, requires_grad=True)
        ours_s, gru_s = (seconds(partial(there_and_back, layer, x), 7) for layer in (ours, gru))
        versus(f"Bi-CARU, 600 steps, batch {batch}", ours_s, "nn.GRU", gru_s)


def segmentation(data: Path, folder: Path) -> None:
    rng = np.random.default_rng(0)
    features = rng.random((2400, 1024))[np.cumsum(rng.random(2400) < 0.05)] ** 4
    features = (features + 0.3 * rng.random((2400, 1024))).astype(np.float32)
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    found: list[list[int]] = []
    cubic_s = seconds(lambda: found.append(cubic_kts(features)))
    versus("KTS, 2,400 steps", seconds(lambda: kts(features), 3), "the cubic search", cubic_s)
    print(f"Same {len(found[0])} boundaries: {kts(features) == found[0]}")


def short_clips(data: Path, folder: Path) -> None:
    clips, features = sorted((data / "msrvtt/video").iterdir()), FeatureConfig()
    backbone, frames = load_backbone(features, "auto", "auto"), []  # type: ignore[var-annotated]

    def decode_and_encode() -> None:
        for source in sources:
            scan(source, step_s=features.step_s, size=features.size, on_picture=frames.append)
        for start in range(0, len(frames), 8):
            backbone(np.stack(frames[start : start + 8]))

    sources = [probe(clip) for clip in clips]
    shutil.rmtree(folder / "clips", ignore_errors=True)
    rows = ({"id": clip.stem, "video": clip} for clip in clips)
    manifest = gatcaru.write_manifest(folder / "clips.jsonl", rows)
    ours_s = seconds(lambda: gatcaru.prepare(manifest, folder / "clips"))
    versus(
        f"prepare, {len(clips)} clips", ours_s, "decoding and encoding", seconds(decode_and_encode)
    )


def captioners(data: Path, folder: Path) -> None:
    from gatcaru.checkpoint import Checkpoint
    from gatcaru.features.extractor import Extractor
    from gatcaru.model.trained import Model

    clips = sorted((data / "msrvtt/video").iterdir())[:12]
    stills = [next(scene_stills(clip, [(0, 10)])) for clip in clips]
    load = check_captioner("vlm").load
    assert load
    vlm, model = load("cpu"), Model(Checkpoint.load(), torch.device("cpu"))
    extractor = Extractor(FeatureConfig())
    scenes = [extractor.extract(probe(clip))[0] for clip in clips]
    vlm_s = seconds(lambda: list(vlm.describe(stills))) / len(clips)
    versus("bicaru, a scene", seconds(lambda: model.describe(scenes), 3) / len(clips), "vlm", vlm_s)


def _made_store(path: Path, videos: int, duration_s: float, shapes: dict[str, list[int]]) -> Path:
    rng, edges_s = np.random.default_rng(0), even_edges(duration_s, 2)
    steps, labels = len(edges_s) - 1, Labels(highlights=(Highlight(4, 12),))
    like = Entry(
        "", [], [], "", labels.key(), None, shapes, steps, duration_s, "train", True, False
    )
    for number in range(0 if not path.exists() else videos, videos):
        arrays = {
            name: rng.random((steps, *shape), "f4").astype("f2") for name, shape in shapes.items()
        }
        entry = replace(like, id=str(number), identities=[str(number)])
        Store(path).put(entry, Streams(edges_s, arrays), labels)
    return path


def many_videos(data: Path, folder: Path) -> None:
    for videos in (3000, 30000):
        path = _made_store(folder / f"store-{videos}", videos, 30, {"features": [256]})
        print(f"{videos} videos open in {seconds(partial(Store(path).splits)):.1f} s")
        _train(path, "train.batch_size=64")


def long_videos(data: Path, folder: Path) -> None:
    shapes = {"picture": [512, 8, 8], "texture": [512], "motion": [5], "sound": [64, 6, 4]}
    _train(_made_store(folder / "store-long", 3, 90 * 60, shapes))


def _train(store: Path, *settings: str) -> None:
    shutil.rmtree(run := store.with_name("run"), ignore_errors=True)
    print(
        f"One epoch on {store.name}:",
        timed("-m", "gatcaru", "train", store, "-o", run, "train.epochs=1", *settings),
        flush=True,
    )


# A child's peak memory starts from its parent's, so the parts that report one go first.
PARTS = [many_videos, long_videos, caru, segmentation, captioners, short_clips]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in PARTS])
    given = parser.parse_args()
    for part in PARTS:
        if not given.only or part.__name__ in given.only:
            part(given.data, given.folder)
