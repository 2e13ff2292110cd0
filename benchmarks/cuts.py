"""Boundary F1 at one frame's tolerance, beside PySceneDetect's adaptive detector.

python -m benchmarks.cuts DATA/clips FOLDER [--seed N]
"""

import argparse
from pathlib import Path

import numpy as np

import gatcaru
from benchmarks.edits import FPS, assemble, pyscenedetect_cuts, shots

# Keyframes at the cuts, as encoders usually put them; and at fixed intervals, as for streaming.
ENCODINGS = ("-preset veryfast", "-preset veryfast -sc_threshold 0 -g 60 -crf 30")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=200, help="0 was tuned on")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    pool, summarizer = (
        shots(given.clips, given.folder),
        gatcaru.Summarizer(captioner="none", speech=False),
    )
    counts = {"gatcaru": np.zeros(3), "PySceneDetect": np.zeros(3)}
    for seed, encoding in enumerate(ENCODINGS, given.seed):
        path = given.folder / f"edit-{seed}.mp4"
        true_s = np.array(assemble(pool, path, 150, "640x360", seed, *encoding.split()))
        ours_s = [scene.start_s for scene in summarizer.caption(path).scenes[1:]]
        for name, found_s in zip(counts, (ours_s, pyscenedetect_cuts(path)), strict=True):
            near = np.abs(true_s[:, None] - found_s) < 1.05 / FPS
            counts[name] += near.any(1).sum(), len(found_s), len(true_s)
    for name, (right, found, true) in counts.items():
        tally = f"{right:.0f} of {true:.0f} cuts, {found - right:.0f} false"
        print(f"{name}: F1 {2 * right / (found + true):.3f} ({tally})")


if __name__ == "__main__":
    main()
