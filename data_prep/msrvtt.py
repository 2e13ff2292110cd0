"""Write a manifest of MSR-VTT (Xu et al. 2016).

FOLDER holds the clips at any depth, and either the authors' *videodatainfo.json files or
captions.json (clip to captions) with splits.json (split to clips). Missing clips are left out.
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gatcaru


def read_annotations(folder: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Each clip's split, and its captions."""
    if (folder / "captions.json").exists():
        listed = json.loads((folder / "splits.json").read_bytes())
        splits = {clip: split for split, clips in listed.items() for clip in clips}
        return splits, json.loads((folder / "captions.json").read_bytes())
    splits, captions = {}, defaultdict(list)
    for path in sorted(folder.rglob("*videodatainfo*.json")):
        info = json.loads(path.read_bytes())
        splits |= {video["video_id"]: video["split"] for video in info["videos"]}
        for sentence in info.get("sentences", []):
            captions[sentence["video_id"]].append(sentence["caption"])
    if not splits:
        raise SystemExit(f"{folder}: holds no MSR-VTT annotations. Unpack them there.")
    return splits, captions


def rows(folder: Path) -> Iterator[dict[str, Any]]:
    """The manifest's rows."""
    splits, captions = read_annotations(folder)
    videos = {path.stem: path for path in folder.rglob("*.mp4")}
    if missing := splits.keys() - videos.keys():
        print(f"{len(missing)} of {len(splits)} clips are missing, and left out.", file=sys.stderr)
    for clip in sorted(splits.keys() - missing):
        row = {"id": clip, "dataset": "msrvtt", "video": videos[clip], "split": splits[clip]}
        yield row | {"captions": captions[clip]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("stores/msrvtt.jsonl"))
    given = parser.parse_args()
    print(gatcaru.write_manifest(given.output, rows(given.folder)))
