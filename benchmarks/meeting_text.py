"""Chapter boundary F1 and the text's ROUGE-1 on AMI's meetings.

    python -m benchmarks.meetings DATA/ami WORK
    python -m benchmarks.meeting_text DATA/ami WORK/still [--writer MODEL|URL] [--count N]

The first command summarises the meetings, and the second scores the summaries that it saved.
DATA/ami holds a .json.gz file for each meeting, with its topics and its abstract.
"""

import argparse
import gzip
import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from gatcaru.summary import Record
from gatcaru.text.gist import gist
from gatcaru.text.lines import script_of
from gatcaru.text.writer import load_writer

TOLERANCE_S = 30


def boundary_f1(found_s: Sequence[float], true_s: Sequence[float]) -> float:
    """F1 of rising boundaries, each of which may match one other within the tolerance."""
    hits, unmatched_s = 0, list(true_s)
    for time_s in found_s:
        if near_s := [other_s for other_s in unmatched_s if abs(other_s - time_s) <= TOLERANCE_S]:
            unmatched_s.remove(near_s[0])
            hits += 1
    return 2 * hits / max(1, len(found_s) + len(true_s))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("summaries", type=Path)
    parser.add_argument("--writer")
    parser.add_argument("--count", type=int, help="use only the first so many meetings")
    given = parser.parse_args()
    paths = sorted(given.summaries.glob("*.json"))[: given.count]
    writer = load_writer(given.writer) if given.writer else None

    scorer, rows = RougeScorer(["rouge1"], use_stemmer=False), defaultdict(list)
    for path in paths:
        meeting = json.loads(gzip.decompress((given.folder / f"{path.name}.gz").read_bytes()))
        record = Record.load(path)
        # The first chapter and the first topic are no boundaries.
        if true_s := sorted(topic["start_s"] for topic in meeting["topics"] or ())[1:]:
            found_s = [chapter.start_s for chapter in record.chapters[1:]]
            even_s = np.linspace(0, record.video.duration_s, len(found_s) + 2)[1:-1].tolist()
            rows["Chapter F1"].append(boundary_f1(found_s, true_s))
            rows["Chapter F1, as many evenly spaced"].append(boundary_f1(even_s, true_s))
        script = script_of(record)
        texts = {"plain": gist(script)} | ({"writer": writer.text(script.lines)} if writer else {})
        for name, text in texts.items():
            rouge = scorer.score(meeting["abstract"], text)["rouge1"].fmeasure
            rows[f"ROUGE-1 F, {name}"].append(100 * rouge)
            print(f"{path.stem}, {name}: {text}", file=sys.stderr, flush=True)
    for name, values in rows.items():
        error = np.std(values, ddof=1) / len(values) ** 0.5
        print(f"{name}: {np.mean(values):.3f} ± {error:.3f} on {len(values)} meetings")


if __name__ == "__main__":
    main()
