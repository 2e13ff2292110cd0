"""Write a manifest of YouTube Highlights (Sun et al. 2014).

FOLDER is one of these:

- The authors' repository, with DOMAIN/vlist.json and DOMAIN/ID/match_label.json. If it holds, at
  any depth, the features of UMT (Liu et al. 2022), they are used: youtube_anno.json,
  video_features and audio_features. Otherwise the downloaded DOMAIN/ID/ID.mp4 files are.
- A compact copy, with labels.json and features/ID.npz.

A video's highlights are the clips that its owner kept in their edit.
"""

import argparse
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import gatcaru
from gatcaru.media.source import probe
from gatcaru.streams import runs

Row = dict[str, Any]

UMT_FILES = {
    "rgb": "video_features/{}_rgb.npy",
    "flow": "video_features/{}_opt.npy",
    "pann": "audio_features/{}.npy",
}


def spans(match: Sequence[int], edges_s: np.ndarray) -> list[list[float]]:
    """The kept ranges. A clip's match is 1 if it was kept, 0 if in part and -1 if not."""
    return [[edges_s[start], edges_s[stop]] for start, stop in runs(np.array(match) > 0)]


def from_features(arrays: Mapping[str, np.ndarray], match: Sequence[int], step_s: float) -> Row:
    """Features with a row for each clip. Some have a row too many or too few."""
    steps = min(len(match), *map(len, arrays.values()))
    return {
        "features": {name: {"path": x[:steps], "step_s": step_s} for name, x in arrays.items()},
        "highlights": spans(match[:steps], np.arange(steps + 1) * step_s),
    }


def from_video(path: Path, clips: list[list[float]], match: Sequence[int]) -> Row:
    """Clips, which are counted in frames, overlap. Each moment goes by the nearest clip."""
    middles = np.mean(clips, axis=1)
    edges = np.concatenate([[0], (middles[:-1] + middles[1:]) / 2, [clips[-1][1]]])
    return {"video": path, "highlights": spans(match, edges * probe(path).frame_s)}


def read_compact(folder: Path) -> Iterator[Row]:
    """The videos of a compact copy."""
    for name, video in json.loads((folder / "labels.json").read_bytes()).items():
        with np.load(folder / "features" / f"{name}.npz") as arrays:
            row = from_features(dict(arrays), video["match"], video["step_s"])
        yield {"id": name, "domain": video["domain"], "split": video["split"], **row}


def read_authors(folder: Path) -> Iterator[Row]:
    """The listed videos that are there. Many have left YouTube since the lists were made."""
    annotations = next(folder.rglob("youtube_anno.json"), None)
    umt = json.loads(annotations.read_bytes()) if annotations else {}
    for listing in sorted(folder.rglob("vlist.json")):
        domain, missing = listing.parent, 0
        for names, part in json.loads(listing.read_bytes()):
            for name in names:
                if annotations and name in umt:
                    video, files = umt[name], UMT_FILES.items()
                    arrays = {k: np.load(annotations.parent / f.format(name)) for k, f in files}
                    step_s = int(video["frames"]) / video["fps"] / len(video["match"])
                    row = from_features(arrays, video["match"], step_s)
                elif not annotations and (path := domain / name / f"{name}.mp4").is_file():
                    labels = json.loads(path.with_name("match_label.json").read_bytes())
                    row = from_video(path, *labels)
                else:
                    missing += 1
                    continue
                split = "test" if part.startswith("Test") else "train"
                yield {"id": name, "domain": domain.name, "split": split, **row}
        if missing:
            print(f"{domain}: {missing} listed videos are not there.", file=sys.stderr)


def rows(folder: Path, domains: Sequence[str] = ()) -> Iterator[Row]:
    """The manifest's rows, of the named domains or of all."""
    read = read_compact if (folder / "labels.json").exists() else read_authors
    names, found = set(), set()
    for row in read(folder):
        found.add(row["domain"])
        if row["domain"] in (domains or found) and row["id"] not in names:
            names.add(row["id"])  # A video that two domains list counts in the first.
            yield row | {"dataset": "youtube-highlights", "measure": "trapezoid_map"}
    if not found:
        raise SystemExit(f"{folder}: holds no videos of YouTube Highlights. See --help.")
    if unknown := sorted(set(domains) - found):
        raise SystemExit(f"{folder}: has no domain {unknown[0]!r}. Use {', '.join(sorted(found))}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path("stores/youtube.jsonl"))
    parser.add_argument("--domain", nargs="+", default=[], help="only these, such as dog")
    given = parser.parse_args()
    print(gatcaru.write_manifest(given.output, rows(given.folder, given.domain)))
