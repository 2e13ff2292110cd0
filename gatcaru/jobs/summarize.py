"""`summarize` and `caption`: one video in one call."""

from pathlib import Path
from typing import TYPE_CHECKING

from gatcaru.captions.captioner import Captioner
from gatcaru.jobs.save import Summary
from gatcaru.jobs.summarizer import Summarizer
from gatcaru.progress import Progress, silent

if TYPE_CHECKING:
    from gatcaru.nn import Head


def summarize(
    video: str | Path,
    *,
    length: str | float | None = None,
    top: int | None = None,
    query: str | None = None,
    title: str | None = None,
    model: str | Path | None = None,
    captioner: str | Captioner | None = None,
    speech: bool = True,
    language: str | None = None,
    speech_model: str | None = None,
    writer: str | None = None,
    audio_track: int | None = None,
    device: str = "auto",
    head: "type[Head] | None" = None,
    progress: Progress = silent,
) -> Summary:
    """Score a video's scenes, keep the best and describe them.

    This loads the models anew. For several videos, or a folder, use a `Summarizer`.

    Args:
        video: A video file.
        length: The most to keep: `15%`, `90s`, `1:30`, seconds, or `auto` for every event.
        top: Keep this many of the best moments, instead of a length.
        query: A description of what must be in the cut, if it is seen or said.
        title: The video's title, which the `accurate` model reads.
        model: A run's folder, or `accurate`. This and the rest are as for `Summarizer`.
        captioner: `vlm`, `bicaru`, `none`, a model's name, a URL or a `Captioner`.
        speech: Whether to read subtitles or transcribe.
        language: The spoken language.
        speech_model: The name of another Whisper model.
        writer: A language model's name or URL, to write the text and the chapter titles.
        audio_track: The one sound track to use, counted from 1.
        device: `cpu`, `cuda` or `mps`.
        head: The model's class, if it is your own.
        progress: Called with a stage's name, the work done and the total.

    Returns:
        The summary. No file is written until you call its `save`.

    Example:
        ```python
        summary = gatcaru.summarize("trip.mp4", length="60s")
        print(summary.text)
        summary.save("summaries")
        ```
    """
    summarizer = Summarizer(
        model,
        captioner=captioner,
        speech=speech,
        language=language,
        speech_model=speech_model,
        writer=writer,
        audio_track=audio_track,
        device=device,
        head=head,
        progress=progress,
    )
    return summarizer.summarize(video, length=length, top=top, query=query, title=title)


def caption(
    video: str | Path,
    *,
    whole: bool = False,
    title: str | None = None,
    model: str | Path | None = None,
    captioner: str | Captioner | None = None,
    speech: bool = True,
    language: str | None = None,
    speech_model: str | None = None,
    writer: str | None = None,
    audio_track: int | None = None,
    device: str = "auto",
    head: "type[Head] | None" = None,
    progress: Progress = silent,
) -> Summary:
    """Describe every scene of a video, and cut nothing.

    Args:
        video: A video file.
        whole: Treat the video as one scene.
        title: The video's title, which the `accurate` model reads.
        model: A run's folder, or `accurate`. This and the rest are as for `Summarizer`.
        captioner: `vlm`, `bicaru`, `none`, a model's name, a URL or a `Captioner`.
        speech: Whether to read subtitles or transcribe.
        language: The spoken language.
        speech_model: The name of another Whisper model.
        writer: A language model's name or URL, to write the text and the chapter titles.
        audio_track: The one sound track to use, counted from 1.
        device: `cpu`, `cuda` or `mps`.
        head: The model's class, if it is your own.
        progress: Called with a stage's name, the work done and the total.

    Returns:
        A summary in which no scene is selected.

    Example:
        ```python
        for scene in gatcaru.caption("trip.mp4").scenes:
            print(scene.start_s, scene.caption)
        ```
    """
    summarizer = Summarizer(
        model,
        captioner=captioner,
        speech=speech,
        language=language,
        speech_model=speech_model,
        writer=writer,
        audio_track=audio_track,
        device=device,
        head=head,
        progress=progress,
    )
    return summarizer.caption(video, whole=whole, title=title)
