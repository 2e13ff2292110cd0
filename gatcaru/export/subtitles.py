"""WebVTT and SRT, on the clock of what plays."""

import html
import re
from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.files import write_text
from gatcaru.times import Cue, timecode


def write_vtt(context: ExportContext, folder: Path) -> None:
    """`captions.vtt`."""
    blocks = [f"{_timing(cue)}\n{html.escape(cue.text, False)}\n" for cue in context.summary.cues()]
    write_text(folder / "captions.vtt", "\n".join(["WEBVTT\n", *blocks]))


def write_srt(context: ExportContext, folder: Path) -> None:
    """`captions.srt`."""
    blocks = []
    for number, cue in enumerate(context.summary.cues(), 1):
        # SRT has no escapes, so an invisible character keeps text from being read as markup.
        text = re.sub(r"([<{\\]|--(?=>))", "\\1\N{WORD JOINER}", cue.text)
        blocks.append(f"{number}\n{_timing(cue).replace('.', ',')}\n{text}\n")
    write_text(folder / "captions.srt", "\n".join(blocks))


def _timing(cue: Cue) -> str:
    return f"{timecode(cue.start_s)} --> {timecode(cue.end_s)}"
