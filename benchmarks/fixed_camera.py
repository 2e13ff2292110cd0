"""How much action is kept, and how much idle footage, of videos from a fixed camera.

The videos are assembled from the real idle stretches and visits of `fixed-camera-silent.mp4`, and
from real ESC-10 sounds. With `--dvr-scan PROGRAM`, DVR-Scan runs beside gatcaru.

python -m benchmarks.fixed_camera DATA FOLDER [--tuning] [--dvr-scan PROGRAM]
"""

import argparse
import csv
import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gatcaru
from gatcaru.times import Span, parse_seconds

FPS, WIDTH, HEIGHT, RATE = 10, 384, 216, 16000
# Model-labelled from contact sheets: the empty room, and from when to when somebody is in it.
IDLE = (0.0, 5.2), (46.0, 49.5), (71.0, 73.8), (88.0, 91.5)
VISITS = (6.0, 19.9), (22.8, 44.9), (50.3, 69.9), (74.6, 86.8), (92.3, 119.8), (123.6, 135.9)
# Each picture's filter, and how many times as fast its visits play.
PICTURES = {
    "plain": ("null", 1),
    "noise": ("noise=alls=14:allf=t", 1),
    "drifting light": ("eq=eval=frame:brightness=0.1*sin(t/25):gamma=1+0.15*sin(t/41)", 1),
    "dim and noisy": ("eq=brightness=-0.25:contrast=0.4,noise=alls=8:allf=t", 1),
    "far away": ("scale=iw/4:ih/4,pad=iw*4:ih*4:iw:ih:gray", 1),
    "brief visits": ("null", 3),
}
BACKGROUNDS = "hum", "Rain", "Clock tick", "Fire crackling", "Sea waves", "Helicopter"
SOUNDS = "Dog bark", "Rooster", "Baby cry", "Person sneeze"
ABOVE_BACKGROUND_DB = 15


def decode(path: Path, *options: str) -> bytes:
    command = ["ffmpeg", "-v", "error", "-i", str(path), *options, "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def encode(frames: Iterator[np.ndarray], path: Path, filters: str, sound: Path | None) -> None:
    command = f"ffmpeg -v error -y -f rawvideo -s {WIDTH}x{HEIGHT} -r {FPS} -i -".split()
    command += ["-f", "f32le", "-ar", str(RATE), "-i", str(sound)] if sound else []
    command += ["-vf", filters, "-preset", "ultrafast", "-crf", "26", str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for frame in frames:
            encoder.stdin.write(frame.tobytes())


def idle_frames(seconds: float, rng: np.random.Generator) -> list[int]:
    """Idle stretches, each played forward and back a few times."""
    frames: list[int] = []
    while len(frames) < seconds * FPS:
        stretch = list(range(*np.multiply(IDLE[rng.integers(len(IDLE))], FPS).astype(int)))
        frames += (stretch + stretch[::-1]) * rng.integers(1, 4)
    return frames[: int(seconds * FPS)]


def with_visits(visits: list[Span], speed: int, rng: np.random.Generator) -> tuple[list, list]:
    """Frame numbers of a video in which visits take a tenth of the time, and their spans."""
    frames, events = [], []
    gaps_s = 10 + rng.dirichlet(np.ones(len(visits) + 1)) * 8.3 * np.diff(visits).sum() / speed
    for (start_s, end_s), gap_s in zip(visits, gaps_s, strict=False):
        frames += idle_frames(gap_s, rng)
        first_s = (len(frames) + FPS / speed) / FPS
        events.append((first_s, first_s + (end_s - start_s) / speed))
        frames += range(round((start_s - 1) * FPS), round((end_s + 1) * FPS), speed)
    return frames + idle_frames(gaps_s[-1], rng), events


def with_sounds(
    sounds: dict[str, list[Path]], background: str, seconds: int, rng: np.random.Generator
) -> tuple[np.ndarray, list[Span]]:
    """A background with eight sounds over it, and the spans in which those are within 20 dB."""

    def read(kind: str) -> np.ndarray:
        path = sounds[kind][rng.integers(len(sounds[kind]))]
        return np.frombuffer(decode(path, "-ac", "1", "-ar", str(RATE), "-f", "f32le"), np.float32)

    if background == "hum":
        samples = np.sin(np.arange(seconds * RATE) * 2 * np.pi * 100 / RATE)
        samples += 0.3 * rng.normal(size=len(samples))
    else:
        samples = np.resize(read(background), seconds * RATE)
    samples = samples * 0.01 / samples.std()
    events = []
    for start_s in (np.arange(8) + rng.uniform(0.1, 0.7, 8)) * seconds / 8:
        sound = read(rng.choice(SOUNDS))[: 5 * RATE - 1600]
        levels = np.sqrt(np.square(sound.reshape(-1, 1600)).mean(1))
        loud = np.flatnonzero(levels > levels.max() / 10)
        gain = 0.01 * 10 ** (ABOVE_BACKGROUND_DB / 20) / np.sqrt(np.square(levels[loud]).mean())
        samples[int(start_s * RATE) :][: len(sound)] += gain * sound
        events.append((start_s + loud[0] / 10, start_s + (loud[-1] + 1) / 10))
    return samples.astype(np.float32), events


def assemble(data: Path, folder: Path, *, tuning: bool) -> dict[str, list[Span]]:
    """Write the videos, once, and return each one's events. The two sets share no event."""
    if (listed := folder / "events.json").exists():
        return json.loads(listed.read_text())
    folder.mkdir(parents=True, exist_ok=True)
    rng, events = np.random.default_rng(0 if tuning else 1), {}
    raw = decode(
        data / "clips/fixed-camera-silent.mp4", "-s", f"{WIDTH}x{HEIGHT}", "-f", "rawvideo"
    )
    room = np.frombuffer(raw, np.uint8).reshape(-1, WIDTH * HEIGHT * 3 // 2)
    for name, (filters, speed) in PICTURES.items():
        visits = rng.permutation(VISITS[:3] if tuning else VISITS[3:]).tolist() * speed
        frames, events[f"seen, {name}"] = with_visits(visits, speed, rng)
        encode((room[i] for i in frames), folder / f"seen, {name}.mp4", filters, None)
    sounds = defaultdict(list)
    with (data / "esc10/meta.csv").open() as table:
        for row in csv.DictReader(table):
            if (int(row["fold"]) <= 2) == tuning:
                sounds[row["category"]].append(data / "esc10" / row["file"])
    for background in BACKGROUNDS:
        name, track = f"heard, {background.lower()}", folder / "sound.pcm"
        samples, events[name] = with_sounds(sounds, background, 300, rng)
        samples.tofile(track)
        encode((room[i] for i in idle_frames(300, rng)), folder / f"{name}.mp4", "null", track)
        track.unlink()
    listed.write_text(json.dumps(events))
    return events


def dvr_scan(program: str, path: Path) -> list[Span]:
    """DVR-Scan's events, at its default settings."""
    command = [program, "-i", str(path), "--scan-only", "--quiet"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    times_s = [parse_seconds(text) for text in re.findall(r"\d\d:\d\d:\d\d\.\d+", printed)]
    return list(zip(times_s[::2], times_s[1::2], strict=True))


def measure(clips: list[Span], events: list[Span]) -> np.ndarray:
    """Seconds of action kept, of action and of the cut; events over half kept, and all events."""
    cut, true = np.reshape(clips, (-1, 2)), np.array(events)
    shared_s = np.minimum(cut[:, 1:], true[:, 1]) - np.maximum(cut[:, :1], true[:, 0])
    kept_s, lengths_s = shared_s.clip(0).sum(0), np.diff(true)[:, 0]
    found = (kept_s > lengths_s / 2).sum()
    return np.array([kept_s.sum(), lengths_s.sum(), np.diff(cut).sum(), found, len(true)])


def describe(counts: np.ndarray) -> str:
    kept_s, action_s, cut_s, found, events = counts
    idle = 1 - kept_s / cut_s if cut_s else 0
    return f"{kept_s / action_s:.1%} kept, {idle:.1%} idle, {found:.0f} of {events:.0f} found"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true", help="the set that settings were tuned on")
    parser.add_argument("--dvr-scan", metavar="PROGRAM")
    given = parser.parse_args()
    folder = given.folder / ("tuning" if given.tuning else "test")
    summarizer = gatcaru.Summarizer(captioner="none", speech=False)
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(5))
    for name, events in assemble(given.data, folder, tuning=given.tuning).items():
        path = folder / f"{name}.mp4"
        cuts = {
            "default": summarizer.summarize(path).clips,
            "auto": summarizer.summarize(path, length="auto").clips,
        }
        if given.dvr_scan and name.startswith("seen"):
            cuts["DVR-Scan"] = dvr_scan(given.dvr_scan, path)
        for way, clips in cuts.items():
            print(f"{name}, {way}: {describe(measure(clips, events))}", flush=True)
            totals[f"All {name.partition(',')[0]}, {way}"] += measure(clips, events)
    for name, counts in totals.items():
        print(f"{name}: {describe(counts)}")


if __name__ == "__main__":
    main()
