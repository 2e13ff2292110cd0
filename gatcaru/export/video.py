"""The cut, and its clips as separate files."""

from pathlib import Path

from gatcaru.export.job import Job
from gatcaru.media.cut import write_cut


def write_video(job: Job, folder: Path) -> None:
    """`summary.mp4`, with chapters and a caption track."""
    if clips := job.summary.clips:
        write_cut(
            job.source,
            clips,
            folder / "summary.mp4",
            chapters=job.summary.chapters(),
            captions=job.summary.cues(),
            resolution=job.resolution,
            progress=job.progress,
        )


def write_clips(job: Job, folder: Path) -> None:
    """`clips/001.mp4` and so on: each clip of the cut or, without a cut, each scene."""
    spans = job.summary.clips or [scene.span for scene in job.summary.scenes]
    for number, span in enumerate(spans, 1):
        write_cut(job.source, [span], folder / f"clips/{number:03}.mp4", resolution=job.resolution)
        job.progress("Writing clips", number, len(spans))
