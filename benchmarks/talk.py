"""Time `summarize --captioner none` on a talk, beside faster-whisper's transcript alone.

    python -m benchmarks.talk DATA FOLDER [--reference FILE] [--hour] [--runs N]

The talk is the two in DATA/footage, joined. Each row is a whole process, with the models already
converted and nothing else in the cache. Word error rates are against Whisper small's transcript.
FOLDER keeps the videos and that reference.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jiwer
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from benchmarks.edits import ffmpeg
from gatcaru.files import cache_folder
from gatcaru.hub import fetch
from gatcaru.progress import silent
from gatcaru.speech.conversion import converted
from gatcaru.speech.listener import DEFAULT_MODEL

# The sound comes from the ffmpeg command, since faster-whisper 1.2's reader needs an older PyAV.
_FASTER_WHISPER = """
import subprocess, sys, numpy, pathlib
from faster_whisper import BatchedInferencePipeline, WhisperModel
folder, video, result, mode = sys.argv[1:]
command = ["ffmpeg", "-v", "error", "-i", video, "-vn", "-ac", "1", "-ar", "16000", "-f", "f32le"]
sound = numpy.frombuffer(subprocess.check_output([*command, "-"]), "f4")
model = WhisperModel(folder, "cpu", compute_type="int8")
if mode == "batched":
    segments, _ = BatchedInferencePipeline(model).transcribe(sound, word_timestamps=True)
else:
    segments, _ = model.transcribe(sound, language="en", temperature=0)
pathlib.Path(result).write_text("".join(segment.text for segment in segments), "utf-8")
"""


def timed(*arguments: object, **environment: str) -> str:
    """A Python process's wall time, CPU time and peak memory, as cells of a table."""
    # A small parent, because a child's peak memory starts from its parent's.
    parent = (
        "import resource, subprocess, sys;"
        "subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(f'{used.ru_utime + used.ru_stime:.1f} | {used.ru_maxrss / 1024:.0f}')"
    )
    began = time.perf_counter()
    command = [sys.executable, "-c", parent, *map(str, arguments)]
    used = subprocess.check_output(command, env=os.environ | environment, text=True)
    return f"{time.perf_counter() - began:.1f} | {used.strip()}"


def run_faster_whisper(model: str, video: Path, mode: str) -> tuple[str, str]:
    """Its cells and its transcript."""
    with converted(model, silent) as weights, tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(weights, Path(scratch) / "model"))
        shutil.copy(fetch(model) / "tokenizer.json", folder)
        cells = timed("-c", _FASTER_WHISPER, folder, video, result := folder / "text", mode)
        return cells, result.read_text("utf-8")


def run_gatcaru(video: Path) -> tuple[str, str]:
    """Its cells and its transcript."""
    with tempfile.TemporaryDirectory() as scratch:
        (models := cache_folder().absolute() / "models").mkdir(parents=True, exist_ok=True)
        (Path(scratch) / "models").symlink_to(models)
        command = "summarize", video, "--captioner", "none", "-o", (out := Path(scratch) / "out")
        cells = timed("-m", "gatcaru", *command, GATCARU_CACHE=scratch)
        summary = json.loads((out / video.stem / "summary.json").read_bytes())
    return cells, "".join(text for _, _, text in summary["words"])


def error_rate(reference: str, text: str) -> float:
    """In per cent, after Whisper's usual normalisation of numbers, spellings and punctuation."""
    spellings = json.loads((fetch(DEFAULT_MODEL) / "normalizer.json").read_bytes())
    normalise = EnglishTextNormalizer(spellings)
    return 100 * jiwer.wer(normalise(reference), normalise(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reference", type=Path, help="a saved transcript of Whisper small")
    parser.add_argument("--hour", action="store_true", help="also run the talk seven times over")
    parser.add_argument("--runs", type=int, default=2, help="the first may also convert models")
    options = parser.parse_args()

    options.folder.mkdir(parents=True, exist_ok=True)
    if not (talk := options.folder / "talk.mp4").exists():
        first, second = (options.data / f"footage/{n}.mp4" for n in ("lecture", "flipchart-talk"))
        join = "-filter_complex", "[0:v][0:a][1:v][1:a]concat=n=2:v=1:a=1"
        ffmpeg("-i", first, "-i", second, *join, "-preset", "superfast", "-ar", 48000, talk)
    if not (saved := options.reference or options.folder / "reference.txt").exists():
        saved.write_text(run_faster_whisper("openai/whisper-small", talk, "plain")[1], "utf-8")
    reference = saved.read_text("utf-8")

    def row(name: str, cells: str, text: str, repeats: int = 1) -> None:
        errors = error_rate(" ".join([reference] * repeats), text)
        print(f"| {name} | {cells} | {errors:.1f} |", flush=True)

    print("| Work | Wall, s | CPU, s | Peak MB | Word errors, % |\n|---|---|---|---|---|")
    for _ in range(options.runs):
        row("faster-whisper, transcript alone", *run_faster_whisper(DEFAULT_MODEL, talk, "batched"))
        row("gatcaru summarize", *run_gatcaru(talk))
    if options.hour:
        if not (hour := options.folder / "hour.mp4").exists():
            ffmpeg("-stream_loop", 6, "-i", talk, "-c", "copy", hour)
        row("gatcaru summarize, an hour", *run_gatcaru(hour), repeats=7)


if __name__ == "__main__":
    main()
