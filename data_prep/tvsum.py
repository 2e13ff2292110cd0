"""Write a manifest of TVSum (Song et al. 2015).

FOLDER holds, at any depth, the videos and either ydata-tvsum50.mat or ydata-tvsum50-anno.tsv.
The titles come from ydata-tvsum50-info.tsv. The authors give no transcripts, so `prepare` listens
to their videos, unless --transcripts names a folder of subtitles.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

import gatcaru

FEATURE_STEP_S = 2.0


def read_info(folder: Path) -> dict[str, dict[str, str]]:
    """Each video's title and length, by its name."""
    table = next(folder.rglob("ydata-tvsum50-info.tsv"), None)
    if table is None:
        raise SystemExit(f"{folder}: holds no ydata-tvsum50-info.tsv. Unpack it there.")
    with table.open(encoding="utf-8-sig") as info:
        return {row["video_id"]: row for row in csv.DictReader(info, delimiter="\t")}


def read_ratings(folder: Path) -> Iterator[tuple[str, np.ndarray, float]]:
    """Each video's name, its ratings (annotators, frames) and its duration, in the usual order."""
    if mat := next(folder.rglob("ydata-tvsum50.mat"), None):
        with h5py.File(mat) as file:
            fields = (file["tvsum50"][key][:, 0] for key in ("video", "user_anno", "length"))
            for name, ratings, length in zip(*fields, strict=True):
                text = "".join(map(chr, file[name][:, 0]))
                yield text, file[ratings][()].astype(np.uint8), file[length][()].item()
    elif table := next(folder.rglob("ydata-tvsum50-anno.tsv"), None):
        rows = defaultdict(list)
        for line in table.read_text(encoding="utf-8-sig").split("\n"):
            if line.strip():
                name, _, values = line.split("\t")
                rows[name].append(values.split(","))
        for name, row in read_info(folder).items():
            minutes, seconds = map(int, row["length"].split(":"))
            yield name, np.array(rows[name], np.uint8), 60 * minutes + seconds
    else:
        raise SystemExit(f"{folder}: holds no TVSum ratings. Unpack all of its archives there.")


def rows(
    folder: Path,
    features: list[str],
    segments_path: Path | None,
    *,
    titles: bool = False,
    transcripts: Path | None = None,
) -> Iterator[dict[str, Any]]:
    """The manifest's rows, from the videos or else from the named precomputed features."""
    segments_path = segments_path or next(folder.rglob("change_points.json"), None)
    segments = json.loads(segments_path.read_bytes()) if segments_path else {}
    videos = {path.stem: path for path in folder.rglob("*.mp4")}
    info = read_info(folder) if titles else {}
    subtitles = {path.stem: path for path in transcripts.iterdir()} if transcripts else {}
    for number, (name, ratings, duration_s) in enumerate(read_ratings(folder), 1):
        key, frames = f"video_{number}", ratings.shape[1]
        row: dict[str, Any] = {"id": name, "aliases": [key], "dataset": "tvsum"}
        if features:
            row["features"] = {
                kind: {"path": folder / "features" / kind / f"{name}.npy", "step_s": FEATURE_STEP_S}
                for kind in features
            }
        else:
            row["video"] = videos.get(name, folder / "video" / f"{name}.mp4")
        if titles:
            row["title"] = info[name]["title"]
        if name in subtitles:
            row["transcript"] = subtitles[name]
        row["ratings"] = {"path": ratings, "step_s": duration_s / frames}
        row["benchmark"] = {
            "n_frames": frames,
            "fps": frames / duration_s,
            "change_points": segments.get(key, {}).get("change_points"),
            "reduce": "mean",
        }
        yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("stores/tvsum.jsonl"))
    parser.add_argument("--features", nargs="+", default=[], help="folders in FOLDER/features")
    parser.add_argument("--segments", type=Path, help="change_points.json, for the F-score")
    parser.add_argument("--split", help="give all the videos this split, such as train")
    parser.add_argument("--titles", action="store_true", help="give each video its title")
    parser.add_argument("--transcripts", type=Path, help="a folder of subtitles, named by video")
    given = parser.parse_args()
    if given.transcripts and not given.transcripts.is_dir():
        parser.error(f"{given.transcripts} is not a folder")
    listed = rows(
        given.folder,
        given.features,
        given.segments,
        titles=given.titles,
        transcripts=given.transcripts,
    )
    print(gatcaru.write_manifest(given.output, (row | {"split": given.split} for row in listed)))
