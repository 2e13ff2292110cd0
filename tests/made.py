"""Videos and datasets whose right answers are known."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

import gatcaru

ROOT = Path(__file__).parents[1]
CUTS_S = [3.0, 5.4, 9.0]
FLASHES_S = [1.0, 7.0, 11.0]
RATE = 48000
TINTS = [
    (200, 60, 60),
    (60, 180, 60),
    (60, 60, 200),
    (190, 180, 50),
    (170, 60, 190),
    (50, 180, 180),
]


def picture(shot, time_s=0.0, size=(160, 90)):
    """A slowly panning texture in the shot's own tint, with a white mark at the top left."""
    width, height = size
    coarse = np.random.default_rng(shot).integers(-50, 50, (6, 16, 3)) + TINTS[shot % len(TINTS)]
    wide = Image.fromarray(coarse.astype(np.uint8)).resize((2 * width, height), Image.BICUBIC)
    frame = np.roll(wide, -round(time_s * width / 20), axis=1)[:, :width].copy()
    frame[: height // 5, : width // 5] = 255
    return frame


def shot_of(frame):
    """Which tint an RGB frame has; None for a flash."""
    colour = frame[len(frame) // 2 :].reshape(-1, 3).mean(0)
    return None if colour.min() > 220 else int(np.abs(np.array(TINTS) - colour).sum(1).argmin())


def write_video(path, frames, *, fps=25, sound=None, times_s=None):
    """H.264 with B-frames and keyframes that ignore the cuts. `sound` is mono, at `RATE`."""
    frames = list(frames)
    with av.open(f"file:{path}", "w") as output:
        options = {"preset": "veryfast", "x264-params": "scenecut=0:keyint=47:b-adapt=0"}
        video = output.add_stream("libx264", fps, options)
        video.codec_context.height, video.codec_context.width = frames[0].shape[:2]
        video.codec_context.time_base = tick = Fraction(1, 24000)
        audio = None if sound is None else output.add_stream("aac", RATE, layout="mono")
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.time_base = tick
            frame.pts = round((index / fps if times_s is None else times_s[index]) / tick)
            output.mux(video.encode(frame))
        output.mux(video.encode(None))
        if audio:
            frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            output.mux(audio.encode(frame) + audio.encode(None))
    return path


def film(path, *, fps=25, times_s=None, cuts_s=CUTS_S, flashes_s=FLASHES_S, duration_s=12):
    times_s = np.arange(round(duration_s * fps)) / float(fps) if times_s is None else times_s
    frames = [picture(np.searchsorted(cuts_s, t + 1e-6), t) for t in times_s]
    sound = np.zeros(round(duration_s * RATE))
    for flash_s in flashes_s:
        index = np.searchsorted(times_s, flash_s - 1e-6)
        frames[index] = np.full_like(frames[0], 255)
        start = round(times_s[index] * RATE)
        sound[start : start + 4800] = 0.5 * np.sin(np.arange(4800) * 2 * np.pi * 1000 / RATE)
    return write_video(path, frames, fps=fps, sound=sound, times_s=times_s)


def ffmpeg(*arguments):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def frames_of(path):
    """Each frame's time and RGB pixels, by PyAV alone."""
    with av.open(f"file:{path}") as container:
        return [
            (frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)
        ]


def sound_of(path):
    """Mono samples at `RATE`, by the ffmpeg command."""
    return np.frombuffer(
        ffmpeg("-i", f"file:{path}", "-ac", 1, "-ar", RATE, "-f", "f32le", "-"), "f4"
    )


def beeps_s(samples, rate=RATE):
    loud = np.flatnonzero(np.abs(samples) > 0.1)
    return loud[np.diff(loud, prepend=-rate) > rate / 4] / rate


def speak(text, folder, voice="en-us"):
    """Mono samples at `RATE`, without silence at either end."""
    subprocess.run(
        ["espeak-ng", "-v", voice, "-s", "150", "-w", folder / "said.wav", text], check=True
    )
    samples = sound_of(folder / "said.wav")
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    return samples[loud[0] : loud[-1]]


def rows(count=20, seed=0, sound=True):
    """Videos of uneven length. One direction of `look` decides the rating; `sound` is noise."""
    rng, direction = np.random.default_rng(seed), np.linspace(-1, 1, 32)
    for number in range(count):
        steps = int(rng.integers(20, 50))
        worth = np.repeat(rng.normal(size=steps // 4 + 1), 4)[:steps]
        streams = {"look": rng.normal(size=(steps, 32)) + worth[:, None] * direction}
        if sound and number % 3:
            streams["sound"] = rng.normal(size=(steps, 32))
        yield {
            "id": f"v{seed}-{number}",
            "features": {n: {"path": x.astype("f4"), "step_s": 2} for n, x in streams.items()},
            "ratings": {"path": worth + 0.3 * rng.normal(size=(3, steps)), "step_s": 2},
        }


def manifest(folder, *arguments, **options):
    return gatcaru.write_manifest(folder / "manifest.jsonl", rows(*arguments, **options))


def command(*arguments):
    return [sys.executable, "-m", "gatcaru", *map(str, arguments)]


def run(*arguments, **options):
    """The command line, as a real process."""
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)
