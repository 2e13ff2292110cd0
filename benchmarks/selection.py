"""What selection keeps of TVSum, whether it ends clips between sentences, and how its time grows.

    python -m benchmarks.selection kept DATA/tvsum [--baseline CHECKOUT] [--tuning]
    python -m benchmarks.selection sentences DATA/tvsum [--baseline CHECKOUT]
    python -m benchmarks.selection time

CHECKOUT is gatcaru 0.2.0's source, whose selection then runs on the very same scores.
"""

import argparse
import pickle
import re
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.stats import sem

import gatcaru
from data_prep.tvsum import read_ratings
from gatcaru.scenes.spans import shares
from gatcaru.selection import Footage, Request, scene_spans, select
from gatcaru.streams import even_edges
from gatcaru.times import Span, parse_seconds

TOLERANCE_S = 0.25
BASELINE = """
import pickle, sys
from gatcaru.scenes.footage import Footage
from gatcaru.scenes.select import select_clips
footage = Footage(*pickle.load(sys.stdin.buffer))
pickle.dump(select_clips(footage, 0.15 * footage.duration_s), sys.stdout.buffer)
"""
BASELINE_FIELDS = (
    "edges_s scores embeddings scene_edges_s cuts_s frame_times_s unusable "
    "speech_cost speech_step_s"
).split()


def cuts_of(summarizer: gatcaru.Summarizer, video: Path, baseline: Path | None) -> list[list[Span]]:
    """The clips that `summarize` keeps at 15%, then the baseline's from the same footage."""
    with mock.patch("gatcaru.analysis.pipeline.select", wraps=select) as watched:
        cuts = [summarizer.summarize(video, length="15%").clips]
    if baseline:
        given = pickle.dumps([getattr(watched.call_args[0][0], name) for name in BASELINE_FIELDS])
        command = [sys.executable, "-E", "-c", BASELINE]
        done = subprocess.run(command, input=given, cwd=baseline, capture_output=True, check=True)
        cuts.append(pickle.loads(done.stdout))
    return cuts


def kept_score(tvsum: Path, baseline: Path | None, tuning: bool) -> None:
    """The raters' mean score of the kept time. Settings were tuned on the odd-numbered videos."""
    summarizer, rows = gatcaru.Summarizer(captioner="none", speech=False), []
    for name, ratings, duration_s in list(read_ratings(tvsum))[not tuning :: 2]:
        edges_s = np.linspace(0, duration_s, ratings.shape[1] + 1)
        rows.append(
            [
                (np.average(ratings.mean(0), weights=shares(np.array(clips), edges_s)), len(clips))
                for clips in cuts_of(summarizer, tvsum / "video" / f"{name}.mp4", baseline)
            ]
        )
    for name, (score, count) in zip(("gatcaru", "0.2.0"), np.mean(rows, axis=0), strict=False):
        print(f"{name}: {score:.3f} over {len(rows)} videos, in {count:.1f} clips each")
    if baseline:
        gains = np.array(rows)[:, 0, 0] - np.array(rows)[:, 1, 0]
        print(f"Difference: {gains.mean():+.3f}, standard error {sem(gains):.3f}")


def punctuated_sentences(subtitles: Path) -> np.ndarray:
    """From stop to stop, with each line's time shared among its letters. Not gatcaru's splitter."""
    spans, start_s = [], None
    for first, last, line in re.findall(r"(\S+) --> (\S+)\n(.+)", subtitles.read_text("utf-8")):
        times_s = np.linspace(parse_seconds(first), parse_seconds(last), len(line.strip()) + 1)
        for piece in re.finditer(r"\S.*?(?:[.?!](?= |$)|$)", line.strip()):
            start_s = times_s[piece.start()] if start_s is None else start_s
            if piece[0][-1] in ".?!":
                spans.append((start_s, times_s[piece.end()]))
                start_s = None
    return np.reshape(spans, (-1, 2))


def sentence_ends(tvsum: Path, baseline: Path | None) -> None:
    """Clip ends inside a sentence, in the ten videos whose transcripts have the most sentences."""
    summarizer = gatcaru.Summarizer(captioner="none")
    found = {path: punctuated_sentences(path) for path in sorted(tvsum.glob("transcripts/*.srt"))}
    counts = np.zeros((2 if baseline else 1, 3))
    with tempfile.TemporaryDirectory() as folder:
        for subtitles in sorted(found, key=lambda path: -len(found[path]))[:10]:
            video = Path(folder, f"{subtitles.stem}.mp4")
            video.symlink_to((tvsum / "video" / video.name).absolute())
            video.with_suffix(".srt").write_bytes(subtitles.read_bytes())
            starts_s, ends_s = found[subtitles].T
            for row, clips in zip(counts, cuts_of(summarizer, video, baseline), strict=True):
                edges_s = np.ravel(clips)[:, None]
                within = (edges_s > starts_s + TOLERANCE_S) & (edges_s < ends_s - TOLERANCE_S)
                row += np.array([within.any(1).sum(), len(edges_s), (np.diff(clips) < 1.999).sum()])
    for name, (within, ends, short) in zip(("gatcaru", "0.2.0"), counts, strict=False):
        print(f"{name}: {within:.0f} of {ends:.0f} ends in a sentence, {short:.0f} clips under 2 s")


def made_footage(duration_s: int, *, talk: bool) -> Footage:
    """One shot with smooth random scores. A talk has a sentence every five seconds."""
    rng, edges_s = np.random.default_rng(0), even_edges(duration_s, 2)
    starts_s = np.arange(0, duration_s * talk, 5.0)
    ends_s = starts_s + rng.uniform(2, 5, len(starts_s)).round(3)

    def vectors(count: int, size: int) -> np.ndarray:
        return (rng.normal(size=(count, size)) / size**0.5).astype(np.float32)

    return Footage(
        edges_s=edges_s,
        scores=np.convolve(rng.random(len(edges_s) + 1), np.full(3, 1 / 3), "valid"),
        embeddings=vectors(len(edges_s) - 1, 512),
        scene_edges_s=edges_s[[0, -1]],
        frame_times_s=np.arange(0, duration_s, 0.04).round(3),
        sentences=np.column_stack([starts_s, ends_s]),
        sentence_embeddings=vectors(len(starts_s), 384) if talk else None,
    )


def growth() -> None:
    """Processor time of `select` and `scene_spans`, the least of three runs."""

    def time_s(footage: Footage, number: int) -> float:
        timer = timeit.Timer(
            lambda: scene_spans(footage, select(footage, Request())), timer=time.process_time
        )
        return min(timer.repeat(3, number)) / number

    for talk in (True, False):
        for duration_s in (1000, 3600):
            small_s = time_s(made_footage(duration_s, talk=talk), 10)
            large_s = time_s(made_footage(10 * duration_s, talk=talk), 1)
            size = f"{duration_s // 5} sentences" if talk else f"{duration_s} silent seconds"
            ratio = large_s / small_s
            print(f"{size}: {small_s:.3f} s; ten times that: {large_s:.3f} s ({ratio:.1f} times)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("kept", "sentences", "time"))
    parser.add_argument("tvsum", type=Path, nargs="?")
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT")
    parser.add_argument("--tuning", action="store_true", help="the videos that were tuned on")
    given = parser.parse_args()
    if given.measure == "kept":
        kept_score(given.tvsum, given.baseline, given.tuning)
    elif given.measure == "sentences":
        sentence_ends(given.tvsum, given.baseline)
    else:
        growth()


if __name__ == "__main__":
    main()
