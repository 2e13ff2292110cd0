"""R@1 of the text summary against people's captions of whole TVSum videos.

python -m benchmarks.text_summary DATA/tvsum [LENGTH]
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import gatcaru
from gatcaru.captions.captioner import STILL_SIDE
from gatcaru.captions.table import check_captioner
from gatcaru.evaluation.captions import recall_at_1
from gatcaru.media.picture import stills
from gatcaru.media.source import probe
from gatcaru.text.embedding import ENGLISH, Embedder


def main(folder: Path, length: str | None = None) -> None:
    references = defaultdict(list)
    with (folder / "video_captions.csv").open(encoding="utf-8-sig", errors="replace") as file:
        for name, caption in list(csv.reader(file))[1:]:
            references[name.lstrip("=")].append(caption)
    summarizer, texts = gatcaru.Summarizer(), []
    middles: list[np.ndarray] = []
    for name in references:
        summary = summarizer.summarize(path := folder / "video" / f"{name}.mp4", length=length)
        texts.append(summary.text)
        middles += stills(probe(path), [summary.video.duration_s / 2], STILL_SIDE)
        print(name, summary.text, file=sys.stderr, flush=True)
    load = check_captioner("vlm").load
    assert load
    single = list(load("auto").describe([m] for m in middles))
    for label, written in (("Text summary", texts), ("Middle frame", single)):
        recall = recall_at_1(written, list(references.values()), Embedder(ENGLISH))
        print(f"{label}: R@1 {recall:.0f} on {len(written)} videos")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:3])
