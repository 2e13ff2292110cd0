"""Time every feature through the CLI and the Python API, beside its baseline, in one run.

    python -m benchmarks.speed DATA FOLDER [--only TEXT ...] [--before CHECKOUT] [--runs N]

Each row is a whole process with an empty analysis cache. FOLDER keeps the videos that are made.
CHECKOUT is another release's source, which is then timed on the short clip too. The rows and their
baselines take turns N times, and the table has their medians.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from unittest import mock

from benchmarks.edits import assemble, ffmpeg, shots
from gatcaru.files import cache_folder
from gatcaru.times import timecode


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


def call_time(setup: str, call: str) -> Timing:
    """The time of one call, in a process that has already run `setup`."""
    code = (
        f"import gatcaru, resource, time; {setup}; began = time.perf_counter(); {call}; "
        "print(time.perf_counter() - began, resource.getrusage(0).ru_maxrss / 1024)"
    )
    return Timing(*map(float, subprocess.check_output([sys.executable, "-c", code]).split()))


def make_videos(clips: Path, folder: Path) -> dict[str, Path]:
    """Edits of real clips, of several lengths. `folder/clips` gets 200 pieces of one of them."""
    names = {"10 s": "short", "720p": "720p", "12 min": "12min", "2 h": "2h"}
    videos = {label: folder / f"{name}.mp4" for label, name in names.items()}
    if not videos["2 h"].exists():
        pool = shots(clips, folder)
        assemble(pool, videos["10 s"], 10, "1280x720", 1, "-preset", "veryfast")
        assemble(pool, videos["720p"], 300, "1280x720", 2, "-preset", "veryfast")
        options = "-preset", "veryfast", "-force_key_frames", "expr:gte(t,n_forced*3.6)"
        assemble(pool, part := folder / "part.mp4", 240, "640x360", 4, *options)
        for label, repeats in (("12 min", 3), ("2 h", 30)):
            ffmpeg("-stream_loop", repeats - 1, "-i", part, "-c", "copy", videos[label])
        for name, count in (("few", 5), ("clips", 200)):
            (folder / name).mkdir()
            split = "-f", "segment", "-segment_time", 3.6, "-reset_timestamps", 1
            source = "-i", videos["12 min"], "-t", count * 3.6 - 0.5, "-c", "copy"
            ffmpeg(*source, *split, folder / name / "%03d.mp4")
    return videos


def make_lectures(video: Path, folder: Path) -> Path:
    """Ten slide shows of an hour, each with 900 sentences as subtitles."""
    if not folder.exists():
        folder.mkdir()
        slides = "-vf", "fps=1/60,scale=320:180,setpts=12*PTS,fps=0.5", "-an", "-t", 3600
        ffmpeg("-i", video, *slides, first := folder / "0.mp4")
        cues = "".join(
            f"{timecode(4 * n)} --> {timecode(4 * n + 3)}\nStep {n} is to turn the wheel.\n\n"
            for n in range(900)
        )
        for number in range(10):
            (folder / f"{number}.vtt").write_text(f"WEBVTT\n\n{cues}")
            if number:
                shutil.copyfile(first, folder / f"{number}.mp4")
    return folder


def rows(videos: dict[str, Path], out: Path, before: Path | None) -> Iterator[Row]:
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

    def without_bfloat16(*arguments: object) -> Timing:
        """oneDNN has the only bfloat16 kernels. What still asks for them is emulated, and slow."""
        with mock.patch.dict(os.environ, ONEDNN_MAX_CPU_ISA="AVX512_CORE_VNNI"):
            return cli(*arguments)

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
            accurate = (
                f"summarize({str(video)!r}, model='accurate', captioner='none', speech=False)"
            )
            yield (
                f"{label}, accurate, CLI",
                lambda: cli(*command, *quick, "--model", "accurate"),
                baseline,
            )
            yield f"{label}, accurate, API", lambda: api(f"{accurate}.save({str(out)!r})"), baseline
            yield f"{label}, defaults, no bfloat16", lambda: without_bfloat16(*command), baseline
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

    def earlier() -> Timing:
        clear()
        code = f"import sys; sys.path[0] = {str(before)!r}; from gatcaru.cli import main; main()"
        return timed("-c", code, "summarize", videos["10 s"], "-o", out)

    def combine_rows(label: str, clips: Path) -> Iterator[Row]:
        command = "summarize", clips, "--combine", "-o", out, "--captioner", "none"
        call = f"Summarizer(captioner='none').combine({str(clips)!r}).save({str(out)!r})"
        yield f"combine {label}, CLI", lambda: cli(*command), None
        yield f"combine {label}, API", lambda: api(call), None

    def find_rows(label: str, place: Path) -> Iterator[Row]:
        yield f"find in {label}, first, API", lambda: api(f"find('a dog', {str(place)!r})"), None
        yield f"find in {label}, first, CLI", lambda: cli("find", "a dog", place), None
        yield (
            f"find in {label}, second, CLI",
            lambda: cli("find", "a bird", place, fresh=False),
            None,
        )
        setup = f"s = gatcaru.Summarizer(); s.find('a dog', {str(place)!r})"
        yield (
            f"find in {label}, second, API",
            lambda: call_time(setup, f"s.find('a bird', {str(place)!r})"),
            None,
        )

    def predict_rows(label: str) -> Iterator[Row]:
        """These read the store that the row before has made."""
        code = f"import gatcaru; gatcaru.predict({str(out)!r})"
        yield f"predict {label}, CLI", lambda: cli("predict", out, fresh=False), None
        yield f"predict {label}, API", lambda: timed("-c", code), None

    def at_once(count: int) -> Timing:
        """Runs with the defaults on as many copies of a short clip, each in its own process."""
        clear()
        copies = [shutil.copyfile(videos["10 s"], out.with_name(f"{n}.mp4")) for n in range(count)]
        with ThreadPoolExecutor(count) as threads:
            runs = threads.map(lambda copy: cli("summarize", copy, "-o", out, fresh=False), copies)
            return max(runs, key=lambda timing: timing.seconds)

    yield "10 s, defaults, one at once", lambda: at_once(1), None
    yield "10 s, defaults, two at once", lambda: at_once(2), None
    if before:
        yield "10 s, defaults, the earlier release", earlier, None
    yield from combine_rows("5 clips", out.with_name("few"))
    yield from combine_rows("200 clips", out.with_name("clips"))
    yield from find_rows("10 s", videos["10 s"])
    lectures = make_lectures(videos["720p"], out.with_name("lectures"))
    yield from find_rows("10 h", lectures)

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
    yield from predict_rows("two of 720p")
    yield "prepare 10 h, CLI", lambda: cli("prepare", lectures, "-o", out), None
    yield from predict_rows("10 h")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--only", nargs="+", default=[""], help="rows whose name holds any of these"
    )
    parser.add_argument("--before", type=Path, help="a checkout of another release")
    parser.add_argument("--runs", type=int, default=1)
    given = parser.parse_args()
    folder = given.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["GATCARU_CACHE"] = str(folder / "cache")
    videos = make_videos(given.data / "clips", folder)
    for checkout in filter(None, (Path(__file__).parents[1], given.before)):
        compileall.compile_dir(checkout / "gatcaru", quiet=1)  # As pip does when it installs.
    for model in ((), ("--model", "accurate")):  # Downloads and converts.
        timed("-m", "gatcaru", "summarize", videos["10 s"], "-o", folder / "out", *model)
    found: dict[str, list[tuple[Timing, Timing | None]]] = defaultdict(list)
    for _ in range(given.runs):
        for name, work, baseline in rows(videos, folder / "out", given.before):
            if any(text in name for text in given.only):
                found[name].append((work(), baseline() if baseline else None))
                print(name, *found[name][-1], file=sys.stderr)
    print("| Work | Seconds | Peak MB | Usual pipeline | Ratio |\n|---|---|---|---|---|")
    for name, runs in found.items():
        seconds, peak = median(t.seconds for t, _ in runs), max(t.megabytes for t, _ in runs)
        usual = [timing.seconds for _, timing in runs if timing]
        versus = f"{median(usual):.1f} | {median(usual) / seconds:.2f}" if usual else " | "
        print(f"| {name} | {seconds:.2f} | {peak:.0f} | {versus} |")


if __name__ == "__main__":
    main()
