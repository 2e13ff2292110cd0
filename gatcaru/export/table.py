"""Every scene as a row of a spreadsheet, on the source's clock."""

import csv
from io import StringIO
from pathlib import Path

import numpy as np

from gatcaru.export.context import ExportContext
from gatcaru.files import write_bytes


def write_csv(context: ExportContext, folder: Path) -> None:
    """`scenes.csv`, with the byte-order mark by which Excel knows UTF-8."""
    home = Path(context.summary.video.path)

    def name_of(video: Path) -> str:
        inside = video != home and video.is_relative_to(home)  # One of a folder's, combined.
        return video.relative_to(home).as_posix() if inside else video.name

    text = StringIO()
    writer = csv.writer(text)
    writer.writerow(["video", "start_s", "end_s", "score", "selected", "caption", "speech"])
    for scene in context.summary.scenes:
        source, span = max(context.pieces(scene.span), key=lambda piece: np.ptp(piece[1]))
        numbers = [*span, scene.score, int(scene.selected)]
        name, *words = map(inert_cell, (name_of(source.path), scene.caption, scene.speech))
        writer.writerow([name, *numbers, *words])
    write_bytes(folder / "scenes.csv", text.getvalue().encode("utf-8-sig", "replace"))


def inert_cell(text: str | None) -> str:
    """A text for a cell. One that starts like a formula gets an apostrophe, so it does not run."""
    text = text or ""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
