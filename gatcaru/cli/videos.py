"""The commands that take videos."""

import json
import logging
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gatcaru.cli.console import console, printable, show
from gatcaru.times import clock

if TYPE_CHECKING:
    from gatcaru.jobs.batch import Outcome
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


model_option = click.option("--model", metavar="RUN", help="A model that you trained, or accurate.")
captioner_option = click.option(
    "--captioner", help="vlm, bicaru, none, an image-text model's name, or a server's URL."
)
device_option = click.option(
    "--device", default="auto", help="cpu, cuda or mps; by default the best."
)
_outputs = together(
    click.option("--writer", metavar="MODEL|URL", help="A language model to write the text."),
    click.option(
        "--export",
        metavar="LIST",
        multiple=True,
        help="More files: srt, transcript, csv, chapters, keyframes, clips, otio, edl, or all.",
    ),
    click.option(
        "--resolution",
        type=click.IntRange(16),
        metavar="N",
        default=1080,
        show_default=True,
        help="The greatest height of the cut, in pixels.",
    ),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_listening = together(
    click.option("--speech/--no-speech", default=True, help="Read subtitles, or transcribe."),
    click.option("--language", help="The spoken language, such as de; by default it is detected."),
    click.option("--speech-model", metavar="NAME", help="Another Whisper model."),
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
    click.option("--title", metavar="TEXT", help="The video's title, for --model accurate."),
    _listening,
    click.option("--audio-track", type=int, metavar="N", help="Use this track alone, from 1."),
    device_option,
    _outputs,
)


@click.command()
@click.option("--length", help="At most 15% (the default), 90s or 1:30; auto keeps every event.")
@click.option("--top", type=int, metavar="N", help="Keep the N best moments instead.")
@click.option("--query", metavar="TEXT", help="Keep the moments where this is seen or said.")
@click.option("--combine", is_flag=True, help="Make one film of all the videos.")
@_watching
def summarize(
    length: str | None, top: int | None, query: str | None, combine: bool, **options: Any
) -> None:
    """Score the scenes of videos or folders, keep the best, and describe them."""
    from gatcaru.jobs.summarizer import Summarizer

    _run(
        partial(Summarizer.summarize_all, length=length, top=top, query=query, combine=combine),
        **options,
    )


@click.command()
@click.option("--whole", is_flag=True, help="Treat each video as one scene.")
@_watching
def caption(whole: bool, **options: Any) -> None:
    """Describe every scene of videos or folders, and cut nothing."""
    from gatcaru.jobs.summarizer import Summarizer

    _run(partial(Summarizer.caption_all, whole=whole), **options)


@click.command()
@click.argument("text")
@click.argument("videos", nargs=-1, required=True, type=Path)
@click.option("--top", type=click.IntRange(1), metavar="N", default=10, help="Show N hits at most.")
@_listening
@device_option
@json_option
def find(as_json: bool, **options: Any) -> None:
    """Find the moments in videos or folders where something is seen or said."""
    from gatcaru.jobs.find import find

    with console() as progress:
        hits = find(progress=progress, **options)
    if as_json:
        click.echo(json.dumps([asdict(hit) | {"video": str(hit.video)} for hit in hits]))
    for hit in () if as_json else hits:
        show(f"{hit.score:.2f}  {hit.video}  {_times(hit.start_s, hit.end_s).strip()}  {hit.match}")
    if not hits:
        click.echo(printable(f"Nothing matches “{options['text']}”."), err=as_json)


@click.command()
@click.argument("summary_json", type=Path)
@_outputs
def render(summary_json: Path, **options: Any) -> None:
    """Rebuild the outputs after you edit a summary.json."""
    from gatcaru.jobs.render import render

    with console() as progress:
        summary = render(summary_json, progress=progress, **options)
    _show_summary(summary, summary_json if summary_json.is_dir() else summary_json.parent)


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also for find, accurate and evaluate.")
def download(everything: bool) -> None:
    """Fetch the pretrained models now, for a machine that will be offline."""
    from gatcaru.jobs.download import download

    with console():
        for name, folder in download(everything=everything).items():
            show(f"{name}: {folder}")


COMMANDS = [summarize, caption, find, render, download]


def _run(
    work: Callable[..., list["Outcome"]],
    videos: tuple[Path, ...],
    output: Path,
    title: str | None,
    export: tuple[str, ...],
    resolution: int,
    **options: Any,
) -> None:
    """Call `summarize_all` or `caption_all` of a new summarizer, and show each outcome."""
    from gatcaru.jobs.summarizer import Summarizer

    with console() as progress:
        outcomes = work(
            Summarizer(progress=progress, **options),
            videos,
            output,
            title=title,
            export=export,
            resolution=resolution,
            on_outcome=_show_outcome,
        )
        failed = [str(o.video) for o in outcomes if not (o.summary and o.summary.complete)]
        if failed and len(outcomes) > 1:
            logger.error(
                "%d of %d videos failed: %s", len(failed), len(outcomes), ", ".join(failed)
            )
    if failed:
        sys.exit(1)


def _show_outcome(outcome: "Outcome") -> None:
    if outcome.summary and outcome.folder:
        _show_summary(outcome.summary, outcome.folder)
    else:
        logger.error("Error: %s", outcome.error)


def _show_summary(summary: "Summary", folder: Path) -> None:
    played = summary.playlist()
    whole = f"{Path(summary.video.path).name}: {clock(summary.video.duration_s)}"
    kept = f", kept {len(played)} ({played[-1][1][1]:.1f} s)" if summary.kept else ""
    show(f"{whole}, {len(summary.scenes)} scene{'s' * (len(summary.scenes) > 1)}{kept}")
    previous = None
    for scene, _ in played:
        index, span = summary.pieces(scene.span)[0]
        parts = [
            summary.sources and f"{Path(summary.sources[index].path).name}:",
            scene.match and "[hit]",
            scene.caption != previous and scene.caption,
            scene.speech and f"“{scene.speech}”",
        ]
        words = " ".join(part for part in parts if isinstance(part, str))
        show(f"{_times(*span)} {scene.score:.2f}  {words}".rstrip())
        previous = scene.caption
    if summary.text:
        show()
        show(summary.text)
    show()
    show(f"Open {folder / 'report.html'}, or change the cut with `gatcaru review`.")


def _times(start_s: float, end_s: float) -> str:
    return f"{clock(start_s, tenths=True):>9} - {clock(end_s, tenths=True):<9}"
