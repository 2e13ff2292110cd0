"""Chapter lines for a YouTube description, on the clock of what plays."""

from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.files import write_text
from gatcaru.times import clock

_SHORTEST_S = 10  # YouTube ignores all the chapters if one is shorter.


def write_chapters(context: ExportContext, folder: Path) -> None:
    """`chapters.txt`. A scene that is too short for a chapter joins the one before."""
    first, *rest = chapters = context.summary.scene_titles()
    kept = [first]
    for cue in rest:
        if (
            min(int(cue.start_s) - int(kept[-1].start_s), chapters[-1].end_s - cue.start_s)
            >= _SHORTEST_S
        ):
            kept.append(cue)
    starts_s = [0.0, *(cue.start_s for cue in kept[1:])]
    lines = [f"{clock(start_s)} {cue.text}\n" for start_s, cue in zip(starts_s, kept, strict=True)]
    write_text(folder / "chapters.txt", "".join(lines))
