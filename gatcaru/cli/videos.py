"""The commands that take videos."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gatcaru.cli.console import console, show
from gatcaru.times import clock

if TYPE_CHECKING:
    from gatcaru.jobs.save import Summary

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

logger = logging.getLogger(__name__)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator."""

    def apply(command: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


model_option = click.option("--model", metavar="RUN", help="A model that you trained.")
captioner_option = click.option(
    "--captioner", help="vlm, bicaru, none, or the name of a transformers image-text model."
)
device_option = click.option(
    "--device", default="auto", help="cpu, cuda or mps; by default the best."
)
_outputs = together(
    click.option(
        "--export",
        metavar="LIST",
        multiple=True,
        help="More files: srt, csv, chapters, keyframes, clips, otio, edl, or all.",
    ),
    click.option(
        "--resolution",
        type=click.IntRange(16),
        metavar="N",
        default=1080,
        show_default=True,
        help="The most lines that the cut has.",
    ),
)
_watching = together(
    click.argument("videos", nargs=-1, required=True, type=Path),
    click.option(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        default="summaries",
        show_default=True,
        help="Each video gets a folder here.",
    ),
    model_option,
    captioner_option,
    click.option("--speech/--no-speech", default=True, help="Transcribe, or read subtitles."),
    click.option("--language", help="The language spoken, such as de; by default it is heard."),
    click.option("--audio-track", type=int, metavar="N", help="Counted from 1."),
    device_option,
    _outputs,
)


@click.command()
@click.option("--length", help="At most this much: 15% (the default), 90s or 1:30.")
@click.option("--top", type=int, metavar="N", help="Keep the N best moments instead.")
@click.option("--query", help="Prefer scenes whose caption or speech matches this.")
@_watching
def summarize(length: str | None, top: int | None, query: str | None, **options: Any) -> None:
    """Score the scenes of videos or folders, keep the best, and describe them."""
    from gatcaru.jobs.summarize import check_choice

    check_choice(length, top)
    _run("summarize", {"length": length, "top": top, "query": query}, **options)


@click.command()
@click.option("--whole", is_flag=True, help="Treat each video as one scene.")
@_watching
def caption(whole: bool, **options: Any) -> None:
    """Describe every scene of videos or folders, and cut nothing."""
    _run("caption", {"whole": whole}, **options)


@click.command()
@click.argument("summary_json", type=Path)
@_outputs
def render(summary_json: Path, **options: Any) -> None:
    """Rebuild the outputs after you edit a summary.json."""
    from gatcaru.jobs.render import render

    with console() as progress:
        summary = render(summary_json, progress=progress, **options)
    _show_summary(summary, summary_json if summary_json.is_dir() else summary_json.parent)


COMMANDS = [summarize, caption, render]


def _run(
    verb: str,
    choices: dict[str, object],
    videos: tuple[Path, ...],
    output: Path,
    export: tuple[str, ...],
    resolution: int,
    **options: Any,
) -> None:
    from gatcaru.jobs.batch import run_batch
    from gatcaru.jobs.summarize import Summarizer

    failed, count = [], 0
    with console() as progress:
        summarizer = Summarizer(progress=progress, **options)
        work = getattr(summarizer, verb)
        for done in run_batch(videos, output, summarizer, work, choices, export, resolution):
            count += 1
            if done.summary and done.folder:
                _show_summary(done.summary, done.folder)
            else:
                logger.error("Error: %s", done.error)
            if not (done.summary and done.summary.complete):
                failed.append(str(done.video))
        if failed and count > 1:
            logger.error("%d of %d videos failed: %s", len(failed), count, ", ".join(failed))
    if failed:
        sys.exit(1)


def _show_summary(summary: "Summary", folder: Path) -> None:
    played = summary.playlist()
    whole = f"{Path(summary.video.path).name}: {clock(summary.video.duration_s)}"
    kept = f", kept {len(played)} ({played[-1][1][1]:.1f} s)" if summary.kept else ""
    show(f"{whole}, {len(summary.scenes)} scene{'s' * (len(summary.scenes) > 1)}{kept}")
    for scene, _ in played:
        words = " ".join(filter(None, [scene.caption, scene.speech and f"“{scene.speech}”"]))
        times = f"{clock(scene.start_s):>7} - {clock(scene.end_s):<7}"
        show(f"{times} {scene.score:.2f}  {words}".rstrip())
    if summary.text:
        show()
        show(summary.text)
    show()
    show(f"Open {folder / 'report.html'}")
