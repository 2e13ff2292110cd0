"""How well `find` picks a clip from one person's caption, and stays silent about absent things.

python -m benchmarks.find DATA/msrvtt [--split validation]
"""

import argparse
from pathlib import Path

import gatcaru
from data_prep import msrvtt

ABSENT = (
    "zebra, kangaroo, igloo, saxophone, forklift, peacock, telescope, canoe, a crocodile, "
    "a wheelbarrow, a typewriter, a ferris wheel, a jellyfish, a bulldozer, an accordion, "
    "a flamingo, a chainsaw, a tornado, a hedgehog, a totem pole, "
    "a farmer shears a sheep, a blacksmith forges a sword, a woman plays the harp, "
    "a seal lies on an iceberg, a potter shapes a vase, a squirrel buries a nut, "
    "an owl catches a mouse, a man lays bricks, a beaver builds a dam, a gondola passes a bridge"
).split(", ")


def main() -> None:
    """Print R@1, and the share of absent things for which nothing matches."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="test")
    given = parser.parse_args()
    rows = [row for row in msrvtt.rows(given.folder) if row["split"] == given.split]
    videos, summarizer = [row["video"] for row in rows], gatcaru.Summarizer(speech=False)
    right = 0
    for row in rows:
        hits = summarizer.find(row["captions"][0], videos, top=1)
        right += bool(hits) and hits[0].video == row["video"]
    print(f"R@1 of each clip's first caption, {len(rows)} clips: {100 * right / len(rows):.1f}")
    # A thing that some person's caption names is not absent.
    written = " ".join(caption for row in rows for caption in row["captions"])
    absent = [text for text in ABSENT if text.count(" ") > 2 or text.split()[-1] not in written]
    found = [text for text in absent if summarizer.find(text, videos, top=1)]
    print(f"Nothing matches for {len(absent) - len(found)} of {len(absent)} absent things.", found)


if __name__ == "__main__":
    main()
