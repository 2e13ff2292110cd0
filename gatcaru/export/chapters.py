"""Chapter lines for a YouTube description: the source's, and the cut's."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.files import write_text
from gatcaru.summary import Chapter
from gatcaru.text.boundaries import SHORTEST_CHAPTER_S
from gatcaru.text.cut_chapters import cut_chapters
from gatcaru.text.lines import script_of
from gatcaru.times import clock

_FEWEST = 3


def write_chapters(context: ExportContext, folder: Path) -> None:
    """Write `chapters.txt` for what plays and, beside a cut, `source-chapters.txt`.

    Each file that YouTube would not accept gets a notice that says why.
    """
    summary = context.summary
    playing = summary.cut_chapters if summary.kept else summary.chapters
    playing = playing or cut_chapters(summary, script_of(summary), [], None)
    files = {"chapters.txt": (playing, summary.playlist()[-1][1][1])}
    if summary.kept and summary.chapters:  # Format 1 has none for the source.
        files["source-chapters.txt"] = summary.chapters, summary.video.duration_s
    for name, (chapters, duration_s) in files.items():
        ordered = sorted(chapters, key=lambda chapter: chapter.start_s)
        lines = [f"{clock(c.start_s)} {' '.join(c.title.split())}\n" for c in ordered]
        write_text(folder / name, "".join(lines))
        if faults := youtube_faults(ordered, duration_s):
            context.notices.append(f"YouTube would not accept {name}: {'; '.join(faults)}.")


def youtube_faults(chapters: Sequence[Chapter], duration_s: float) -> list[str]:
    """The reasons, if any, why YouTube would ignore a video's ordered chapters."""
    faults = []
    if len(chapters) < _FEWEST:
        faults.append(f"it needs at least {_FEWEST} chapters, and this has {len(chapters)}")
    edges_s = [*(int(chapter.start_s) for chapter in chapters), duration_s]
    if edges_s[0]:
        faults.append("the first chapter must start at 0:00")
    if short := [clock(a) for a, b in pairwise(edges_s) if b - a < SHORTEST_CHAPTER_S]:
        faults.append(f"the chapter at {short[0]} is shorter than {SHORTEST_CHAPTER_S} seconds")
    if not all(chapter.title.strip() for chapter in chapters):
        faults.append("every chapter needs a title")
    if any(set(chapter.title) & set("<>") for chapter in chapters):
        faults.append("a description may not contain < or >")
    return faults
