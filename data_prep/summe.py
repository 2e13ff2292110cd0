"""Write a manifest of SumMe (Gygli et al. 2014).

FOLDER holds GT/NAME.mat, and either videos/NAME.mp4 or features/NAME.npz. Videos with neither are
left out.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

import gatcaru


def rows(folder: Path, segments_path: Path | None) -> Iterator[dict[str, Any]]:
    """The manifest's rows. A frame's rating is the share of people who chose it."""
    annotations = sorted(folder.rglob("GT/*.mat"), key=lambda path: path.name)
    if not annotations:
        raise SystemExit(f"{folder}: holds no GT folder. Name the unpacked SumMe archive.")
    segments_path = segments_path or next(folder.rglob("change_points.json"), None)
    segments = json.loads(segments_path.read_bytes()) if segments_path else {}
    for number, path in enumerate(annotations, 1):
        name, root, truth = path.stem, path.parents[1], loadmat(path)
        key, fps = f"video_{number}", truth["FPS"].item()
        chosen = (truth["user_score"].T > 0).astype(np.uint8)
        row: dict[str, Any] = {"id": name, "aliases": [key], "dataset": "summe"}
        if (video := root / "videos" / f"{name}.mp4").exists():
            row["video"] = video
        elif (archive := root / "features" / f"{name}.npz").exists():
            with np.load(archive) as arrays:
                step_s = float(np.median(np.diff(arrays["picks"]))) / fps
                row["features"] = {"features": {"path": arrays["features"], "step_s": step_s}}
        else:
            print(f"{name}: has neither a video nor features, and is left out.", file=sys.stderr)
            continue
        row["ratings"] = {"path": chosen.mean(0), "step_s": 1 / fps}
        row["benchmark"] = {
            "n_frames": chosen.shape[1],
            "fps": fps,
            "change_points": segments.get(key, {}).get("change_points"),
            "user_summary": chosen,
            "reduce": "max",
        }
        yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("stores/summe.jsonl"))
    parser.add_argument("--segments", type=Path, help="change_points.json, for the F-score")
    given = parser.parse_args()
    print(gatcaru.write_manifest(given.output, rows(given.folder, given.segments)))
