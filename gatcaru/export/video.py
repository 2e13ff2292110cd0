"""The cut, and its clips as separate files."""

from itertools import pairwise
from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.export.subtitles import description_cues, speech_cues
from gatcaru.media.cut import write_cut
from gatcaru.media.text_tracks import TextTrack
from gatcaru.summary import Record
from gatcaru.times import Cue


def write_video(context: ExportContext, folder: Path) -> None:
    """`summary.mp4`, with its chapters, and its speech and descriptions as subtitle tracks."""
    summary = context.summary
    if summary.clips:
        write_cut(
            [piece for clip in summary.clips for piece in context.pieces(clip)],
            folder / "summary.mp4",
            chapters=_chapters(summary),
            texts=[
                TextTrack("Speech", speech_cues(summary), summary.language, default=True),
                TextTrack("Descriptions", description_cues(summary)),
            ],
            resolution=context.resolution,
            progress=context.progress,
        )


def write_clips(context: ExportContext, folder: Path) -> None:
    """`clips/001.mp4` and so on: each clip of the cut or, without a cut, each scene.

    A clip that runs on into the next video is two files, each in its own video's shape.
    """
    spans = context.summary.clips or [scene.span for scene in context.summary.scenes]
    pieces = [piece for span in spans for piece in context.pieces(span)]
    for number, piece in enumerate(pieces, 1):
        write_cut([piece], folder / f"clips/{number:03}.mp4", resolution=context.resolution)
        context.progress("Writing clips", number, len(pieces))


def _chapters(summary: Record) -> list[Cue]:
    end_s = summary.playlist()[-1][1][1]
    spans = pairwise([*(min(chapter.start_s, end_s) for chapter in summary.cut_chapters), end_s])
    cues = (Cue(*span, c.title) for span, c in zip(spans, summary.cut_chapters, strict=True))
    return [cue for cue in cues if cue.start_s < cue.end_s]
