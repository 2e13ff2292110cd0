"""The cut, and its clips as separate files."""

from pathlib import Path

from gatcaru.export.context import ExportContext
from gatcaru.media.cut import TextTrack, write_cut


def write_video(context: ExportContext, folder: Path) -> None:
    """`summary.mp4`, with chapters and a caption track."""
    if clips := context.summary.clips:
        write_cut(
            [piece for clip in clips for piece in context.pieces(clip)],
            folder / "summary.mp4",
            chapters=context.summary.scene_titles(),
            texts=[TextTrack("Captions", cues)] if (cues := context.summary.cues()) else [],
            resolution=context.resolution,
            progress=context.progress,
        )


def write_clips(context: ExportContext, folder: Path) -> None:
    """`clips/001.mp4` and so on: each clip of the cut or, without a cut, each scene."""
    spans = context.summary.clips or [scene.span for scene in context.summary.scenes]
    for number, span in enumerate(spans, 1):
        write_cut(
            context.pieces(span), folder / f"clips/{number:03}.mp4", resolution=context.resolution
        )
        context.progress("Writing clips", number, len(spans))
