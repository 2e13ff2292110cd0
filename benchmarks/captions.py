"""Caption a fixed list of scenes, and draw contact sheets on which the captions can be judged.

    python -m benchmarks.captions DATA test OUT [--captioner NAME]

The lists are in `caption_scenes/`. Choose prompts and thresholds on `tuning`, never on `test`.
"""

import argparse
import csv
import re
import textwrap
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from gatcaru.analysis.stills import scene_stills
from gatcaru.captions.captioner import Stills
from gatcaru.captions.table import check_captioner
from gatcaru.words import NOTHING_SEEN

LISTS = Path(__file__).with_name("caption_scenes")
PERSON = re.compile(
    r"(?i)\b(person|people|individuals?|someone|(wo)?m[ae]n|child(ren)?|boys?|girls?|crowd|hands?)\b"
)
COLUMNS, ROWS, WIDTH, HEIGHT, TEXT_HEIGHT = 4, 3, 350, 250, 70


def draw_sheet(scenes: list[tuple[Stills, str]], path: Path) -> None:
    """Each scene's stills side by side, above its caption."""
    sheet = Image.new("RGB", (COLUMNS * WIDTH, ROWS * (HEIGHT + TEXT_HEIGHT)), "white")
    for index, (stills, caption) in enumerate(scenes):
        left, top = index % COLUMNS * WIDTH, index // COLUMNS * (HEIGHT + TEXT_HEIGHT)
        width = (WIDTH - 6) // len(stills)
        for place, still in enumerate(stills):
            picture = ImageOps.contain(Image.fromarray(still), (width, HEIGHT))
            sheet.paste(picture, (left + place * width, top + HEIGHT - picture.height))
        text = textwrap.fill(caption, 48)
        ImageDraw.Draw(sheet).text((left, top + HEIGHT), text, "black", font_size=14)
    sheet.save(path, quality=92)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scenes", choices=["tuning", "test"])
    parser.add_argument("out", type=Path)
    parser.add_argument("--captioner", default="vlm")
    arguments = parser.parse_args()
    rows = list(csv.DictReader((LISTS / f"{arguments.scenes}.csv").read_text().splitlines()))
    scenes: list[Stills] = []
    for video, group in groupby(rows, itemgetter("video")):
        spans = [(float(row["start_s"]), float(row["end_s"])) for row in group]
        scenes += scene_stills(arguments.data / video, spans)
    load = check_captioner(arguments.captioner).load or parser.error("name a pretrained captioner")
    captions = list(load("auto").describe(scenes))

    arguments.out.mkdir(parents=True, exist_ok=True)
    lines = [f"{number}. {caption}" for number, caption in enumerate(captions, 1)]
    (arguments.out / "captions.txt").write_text("\n".join(lines), "utf-8")
    cells, size = list(zip(scenes, lines, strict=True)), COLUMNS * ROWS
    for start in range(0, len(cells), size):
        draw_sheet(cells[start : start + size], arguments.out / f"sheet-{start // size + 1}.jpg")
    empty = [caption for row, caption in zip(rows, captions, strict=True) if row["person"] == "0"]
    print(f"{sum(map(bool, map(PERSON.search, empty)))} of {len(empty)} gained a person.")
    print(f"{sum(caption in NOTHING_SEEN for caption in captions)} captions name nothing.")


if __name__ == "__main__":
    main()
