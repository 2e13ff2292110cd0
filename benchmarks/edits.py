"""Edited videos whose cuts are known, assembled from real clips with the ffmpeg command."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scenedetect import AdaptiveDetector, detect

from gatcaru.analysis.shots import detect_shots
from gatcaru.media.source import probe

FPS = 30
CLIPS = (
    "big-buck-bunny.webm bikes.mp4 fixed-camera-silent.mp4 narrated.mp4 no-duration.webm "
    "sintel-trailer.mp4 tears-of-steel.webm"
).split()

Shot = tuple[Path, float, float]


def ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)


def pyscenedetect_cuts(path: Path) -> list[float]:
    return [start.seconds for start, _ in detect(str(path), AdaptiveDetector())[1:]]


def shots(clips: Path, folder: Path) -> list[Shot]:
    """Stretches of a second or more in which neither detector finds a cut, nor we a fade."""

    def find(path: Path) -> Iterator[tuple[str, float, float]]:
        shots = detect_shots(probe(path))
        found_s = [*shots.cuts_s, *pyscenedetect_cuts(path), *shots.unusable.ravel()]
        edges_s = np.unique([0, *found_s, shots.scanned.duration_s])
        for start_s, end_s in zip(edges_s[:-1] + 0.15, edges_s[1:] - 0.15, strict=True):
            if end_s - start_s > 1 and np.searchsorted(shots.unusable.ravel(), start_s) % 2 == 0:
                yield path.name, start_s, end_s

    if not (listed := folder / "shots.json").exists():
        listed.write_text(json.dumps([shot for name in CLIPS for shot in find(clips / name)]))
    return [
        (clips / name, start_s, end_s) for name, start_s, end_s in json.loads(listed.read_text())
    ]


def assemble(
    shots: list[Shot], path: Path, seconds: int, size: str, seed: int, *encoding: str
) -> list[float]:
    """Write H.264 and AAC of shots in a seeded order, and return the times of its cuts."""
    rng, last = np.random.default_rng(seed), -1
    lengths: list[int] = []
    width, height = size.split("x")
    sound = path.with_suffix(".pcm")
    command = f"ffmpeg -v error -y -f rawvideo -s {size} -r {FPS} -i - -c:v libx264"
    picture = [*command.split(), *encoding, "-f", "mp4", str(silent := path.with_suffix(".tmp"))]
    with subprocess.Popen(picture, stdin=subprocess.PIPE) as encoder, sound.open("wb") as samples:
        while (left := seconds * FPS - sum(lengths)) > 0:
            last = int(rng.choice([index for index in range(len(shots)) if index != last]))
            clip, start_s, end_s = shots[last]
            frames = min(left, int(min(end_s - start_s, rng.uniform(2, 9)) * FPS))
            at_s = rng.uniform(start_s, end_s - frames / FPS)
            read = ["ffmpeg", "-v", "error", "-ss", f"{at_s:.3f}", "-i", str(clip)]
            shape = f"fps={FPS},scale={width}:{height},format=yuv420p"
            raw = ["-vf", shape, "-frames:v", str(frames), "-f", "rawvideo", "-"]
            subprocess.run([*read, *raw], stdout=encoder.stdin, check=True)
            pcm = ["-t", "10", "-vn", "-ac", "2", "-ar", "48000", "-f", "s16le", "-"]
            heard = subprocess.run([*read, *pcm], capture_output=True).stdout  # Or none.
            count = frames * 48000 // FPS * 4
            samples.write(heard[:count].ljust(count, b"\0"))
            lengths.append(frames)
    ffmpeg("-i", silent, "-f", "s16le", "-ac", 2, "-ar", 48000, "-i", sound, "-c:v", "copy", path)
    silent.unlink()
    sound.unlink()
    return (np.cumsum(lengths)[:-1] / FPS).tolist()
