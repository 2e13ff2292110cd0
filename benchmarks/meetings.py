"""The share of `summarize`'s cut that AMI's annotators chose.

    python -m benchmarks.meetings DATA/ami WORK [--picture VIDEO] [--split validation]

Each meeting becomes a silent video, with its utterances as subtitles. The picture is a still or,
with --picture, that video played over and over, which has nothing to do with the words. The
videos have a frame every two seconds, so that 12 hours of them are quick to decode. Each summary
is kept in WORK as JSON. It needs ffmpeg.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

import numpy as np

import gatcaru
from data_prep import ami
from gatcaru.times import Span, joined


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def shared_s(one: list[Span], other: list[Span]) -> float:
    """How long both sets of spans hold. The spans within a set may overlap."""
    pairs = ((a, b) for a in joined(sorted(one)) for b in joined(sorted(other)))
    return sum(max(0, min(a[1], b[1]) - max(a[0], b[0])) for a, b in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model")
    given = parser.parse_args()
    work = given.work / (given.picture.stem if given.picture else "still")
    rows = [row for row in ami.rows(given.folder, work / "words") if row["split"] == given.split]
    loop = work / "loop.mkv"
    if not loop.exists():
        still = ["-f", "lavfi", "-t", "60", "-i", "smptebars"]
        source = ["-i", given.picture] if given.picture else still
        ffmpeg(*source, "-an", "-vf", "fps=0.5,scale=256:144", "-bf", "0", loop)

    summarizer, shares = gatcaru.Summarizer(given.model, captioner="none"), []
    for row in rows:
        video = work / f"{row['id']}.mp4"
        if not video.exists():
            shutil.copyfile(row["transcript"], video.with_suffix(".vtt"))
            ffmpeg("-stream_loop", -1, "-i", loop, "-t", row["duration_s"], "-c", "copy", video)
        summary = summarizer.summarize(video, length="15%")
        video.with_suffix(".json").write_text(summary.to_json(), "utf-8")
        cut = [(scene.start_s, scene.end_s) for scene in summary.scenes if scene.selected]
        length_s = shared_s(cut, cut)
        shares.append(shared_s(cut, list(map(tuple, row["highlights"]))) / length_s)
        kept = length_s / row["duration_s"]
        print(f"{row['id']}: {shares[-1]:.3f} of a cut of {kept:.1%}", flush=True)
    error = np.std(shares, ddof=1) / len(shares) ** 0.5
    print(f"Mean of {len(shares)} meetings: {np.mean(shares):.3f}, standard error {error:.3f}")


if __name__ == "__main__":
    main()
