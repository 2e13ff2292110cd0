"""The speech and the descriptions of what plays, as separate WebVTT and SRT files."""

import html
import math
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.export.cues import make_cues
from gatcaru.files import write_text
from gatcaru.summary import Record
from gatcaru.times import Cue, timecode


def speech_cues(summary: Record) -> list[Cue]:
    """What is said in the scenes that play, on the cut's clock or, without a cut, the source's.

    Args:
        summary: A summary, whose scenes may have been selected or edited by hand.

    Returns:
        Cues of at most two lines of 42 characters. None reaches from one clip into the next.

    Example:
        >>> speech_cues(summary)[0]
        Cue(start_s=0.2, end_s=2.9, text='Welcome to the course.')
    """
    said = zip(summary.scenes, summary.words_by_scene(), strict=True)
    words_at = {scene.start_s: words for scene, words in said}
    cues = []
    # The scenes of one clip are all moved by the same time.
    for shift_s, group in groupby(summary.playlist(), lambda p: round(p[1][0] - p[0].start_s, 3)):
        scenes, spans = zip(*group, strict=True)
        words = [
            Cue(word.start_s + shift_s, word.end_s + shift_s, word.text)
            for scene in scenes
            for word in words_at[scene.start_s]
        ]
        cues += make_cues(words, (spans[0][0], spans[-1][1]))
    return cues


def description_cues(summary: Record) -> list[Cue]:
    """The captions of the scenes that play, like `speech_cues`. Neighbours share an equal one."""
    cues = []
    for caption, group in groupby(summary.playlist(), lambda played: played[0].caption):
        spans = [span for _, span in group]
        span = spans[0][0], spans[-1][1]
        cues += make_cues([Cue(*span, caption or "")], span, longest_s=math.inf)
    return cues


def write_vtt(context: ExportContext, folder: Path) -> None:
    """`captions.vtt` with the speech, and `descriptions.vtt` with what is seen."""
    write_text(folder / "captions.vtt", as_vtt(speech_cues(context.summary)))
    write_text(folder / "descriptions.vtt", as_vtt(description_cues(context.summary)))


def write_srt(context: ExportContext, folder: Path) -> None:
    """`captions.srt` with the speech, and `descriptions.srt` with what is seen."""
    write_text(folder / "captions.srt", as_srt(speech_cues(context.summary)))
    write_text(folder / "descriptions.srt", as_srt(description_cues(context.summary)))


def as_vtt(cues: Sequence[Cue]) -> str:
    """The text of a WebVTT file."""
    blocks = [f"{_timing(cue)}\n{html.escape(cue.text, False)}\n" for cue in cues]
    return "\n".join(["WEBVTT\n", *blocks])


def as_srt(cues: Sequence[Cue]) -> str:
    """The text of an SRT file."""
    blocks = []
    for number, cue in enumerate(cues, 1):
        # SRT has no escapes, so an invisible character keeps text from being read as markup.
        text = re.sub(r"([<{\\]|--(?=>))", "\\1\N{WORD JOINER}", cue.text)
        blocks.append(f"{number}\n{_timing(cue).replace('.', ',')}\n{text}\n")
    return "\n".join(blocks)


def _timing(cue: Cue) -> str:
    return f"{timecode(cue.start_s)} --> {timecode(cue.end_s)}"
