"""Time every feature through the CLI and the Python API, beside its baseline, in one run.

    python -m benchmarks.speed DATA FOLDER [--only TEXT ...]

Each row is a whole process with an empty analysis cache. FOLDER keeps the videos that are made.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.edits import assemble, ffmpeg, shots
from gatcaru.files import cache_folder


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


Row = tuple[str, Callable[[], Timing], Callable[[], Timing] | None]


def timed(*arguments: object) -> Timing:
    """Wall time and peak memory of a Python process."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed")
    return Timing(time.perf_counter() - began, usage.ru_maxrss / 1024)


def make_videos(clips: Path, folder: Path) -> dict[str, Path]:
    """The four inputs, and the first tenth of the longest."""
    names = {"10 s": "short", "720p": "720p", "4K": "4k", "12 min": "12min", "2 h": "2h"}
    videos = {label: folder / f"{name}.mp4" for label, name in names.items()}
    if not videos["2 h"].exists():
        pool = shots(clips, folder)
        assemble(pool, videos["10 s"], 10, "1280x720", 1, "-preset", "veryfast")
        assemble(pool, videos["720p"], 300, "1280x720", 2, "-preset", "veryfast")
        assemble(pool, videos["4K"], 60, "3840x2160", 3, "-preset", "ultrafast", "-bf", "3")
        assemble(pool, part := folder / "part.mp4", 240, "640x360", 4, "-preset", "veryfast")
        for label, repeats in (("12 min", 3), ("2 h", 30)):
            ffmpeg("-stream_loop", repeats - 1, "-i", part, "-c", "copy", videos[label])
    return videos


def rows(videos: dict[str, Path], out: Path) -> Iterator[Row]:
    """Each row's name, its work and its baseline."""

    def cli(*arguments: object, fresh: bool = True) -> Timing:
        if fresh:
            clear()
        return timed("-m", "gatcaru", *arguments)

    def api(code: str) -> Timing:
        clear()
        return timed("-c", f"import gatcaru; gatcaru.{code}")

    def clear() -> None:
        for folder in (out, cache_folder() / "analyses"):
            shutil.rmtree(folder, ignore_errors=True)

    @cache
    def usual(video: Path) -> Timing:
        return timed("-m", "benchmarks.usual_pipeline", video, out.with_name("usual.mp4"))

    def video_rows(label: str, video: Path) -> Iterator[Row]:
        baseline = None if label in ("12 min", "2 h") else lambda: usual(video)
        command, quick = ("summarize", video, "-o", out), ("--captioner", "none", "--no-speech")
        call = f"summarize({str(video)!r}, captioner='none', speech=False).save({str(out)!r})"
        yield f"{label}, no words, CLI", lambda: cli(*command, *quick), baseline
        yield (
            f"{label}, no words, other length",
            lambda: cli(*command, *quick, "--length", "14%", fresh=False),
            None,
        )
        yield f"{label}, no words, API", lambda: api(call), baseline
        if label in ("10 s", "720p"):
            yield f"{label}, bicaru, CLI", lambda: cli(*command, "--captioner", "bicaru"), baseline
            yield f"{label}, defaults, CLI", lambda: cli(*command), baseline
            yield (
                f"{label}, defaults, other length",
                lambda: cli(*command, "--length", "14%", fresh=False),
                None,
            )
            yield (
                f"{label}, defaults, render",
                lambda: cli("render", out / video.stem, fresh=False),
                None,
            )
            yield (
                f"{label}, defaults, API",
                lambda: api(f"summarize({str(video)!r}).save({str(out)!r})"),
                baseline,
            )

    yield "import gatcaru", lambda: timed("-c", "import gatcaru"), None
    yield "gatcaru --help", lambda: cli("--help"), None
    for label, video in videos.items():
        yield from video_rows(label, video)

    manifest = out.with_name("two.jsonl")
    manifest.write_text(
        "\n".join(json.dumps({"id": n, "video": str(videos["720p"])}) for n in "ab")
    )

    def two() -> Timing:
        code = "import sys, benchmarks.usual_pipeline as u; [*map(u.extract, sys.argv[1:])]"
        return timed("-c", code, *[videos["720p"]] * 2)

    baseline = cache(two)
    yield "prepare two of 720p, CLI", lambda: cli("prepare", manifest, "-o", out), baseline
    yield (
        "prepare two of 720p, API",
        lambda: api(f"prepare({str(manifest)!r}, {str(out)!r})"),
        baseline,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--only", nargs="+", default=[""], help="rows whose name holds any of these"
    )
    given = parser.parse_args()
    folder = given.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["GATCARU_CACHE"] = str(folder / "cache")
    videos = make_videos(given.data / "clips", folder)
    timed("-m", "gatcaru", "summarize", videos["10 s"], "-o", folder / "out")  # Downloads.
    print("| Work | Seconds | Peak MB | Usual pipeline | Ratio |\n|---|---|---|---|---|")
    for name, work, baseline in rows(videos, folder / "out"):
        if any(text in name for text in given.only):
            ours, usual = work(), baseline() if baseline else None
            versus = f"{usual.seconds:.1f} | {usual.seconds / ours.seconds:.2f}" if usual else " | "
            print(f"| {name} | {ours.seconds:.2f} | {ours.megabytes:.0f} | {versus} |", flush=True)


if __name__ == "__main__":
    main()
