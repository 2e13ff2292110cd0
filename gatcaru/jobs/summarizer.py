"""`Summarizer`: the models, loaded once, and everything that can be asked of videos."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gatcaru.analysis.analyser import Analyser
from gatcaru.analysis.captioning import SceneCaptioner
from gatcaru.analysis.inputs import Videos, as_paths, common_folder, list_videos, shooting_order
from gatcaru.analysis.notices import Notices
from gatcaru.analysis.pipeline import Pipeline, SummaryRequest
from gatcaru.analysis.scores import Scorer
from gatcaru.analysis.searcher import Searcher
from gatcaru.analysis.transcript import SpeechReader
from gatcaru.analysis.video import full_extractor
from gatcaru.captions.captioner import Captioner
from gatcaru.checkpoint import SHIPPED_MODELS, Checkpoint
from gatcaru.errors import GatcaruError
from gatcaru.export import check_formats
from gatcaru.export.results import Outputs
from gatcaru.jobs.batch import Outcome, Task, run_tasks
from gatcaru.jobs.save import Summary
from gatcaru.progress import Progress, silent
from gatcaru.search.hits import Hit
from gatcaru.selection import Length, Request
from gatcaru.speech.listener import Listener
from gatcaru.summary import Models
from gatcaru.text.writer import load_writer

if TYPE_CHECKING:
    from gatcaru.nn import Head


class Summarizer:
    """Summarises, captions and searches videos. Each model loads on first use, and once.

    Args:
        model: A run's folder, or `accurate` for the slower shipped model. By default the fast one.
        captioner: `vlm`, `bicaru`, `none`, an image-text model's name, an OpenAI-compatible URL,
            or a `Captioner` of your own. The default is `bicaru` for a model of yours that was
            trained on captions, and otherwise `vlm`.
        speech: Whether to read subtitles or transcribe. Cuts avoid speech either way.
        language: The spoken language, as a code or an English name. By default it is detected.
        speech_model: The name of another Whisper model.
        writer: A language model's name or an OpenAI-compatible URL. It writes the text and the
            chapter titles, which are otherwise quoted from the captions and the speech.
        audio_track: The one sound track to use, counted from 1.
        device: `cpu`, `cuda` or `mps`. By default a GPU is used if there is one.
        head: The model's class, if you trained a head of your own.
        progress: Called with a stage's name, the work done and the total.

    Example:
        ```python
        summarizer = gatcaru.Summarizer(captioner="none")
        summarizer.summarize("trip.mp4", length="60s").save("summaries")
        hits = summarizer.find("a dog jumps", ["trip.mp4", "holiday"])
        ```
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        captioner: str | Captioner | None = None,
        speech: bool = True,
        language: str | None = None,
        speech_model: str | None = None,
        writer: str | None = None,
        audio_track: int | None = None,
        device: str = "auto",
        head: "type[Head] | None" = None,
        progress: Progress = silent,
    ) -> None:
        self._progress = progress
        checkpoint, own_model = Checkpoint.load(model), model not in (None, *SHIPPED_MODELS)
        scorer = Scorer(checkpoint, head, device)
        listener = Listener(language=language, model=speech_model, device=device)
        reader = SpeechReader(listener, scorer.text_encoder.embed, speech, audio_track)
        captions = SceneCaptioner(
            captioner, checkpoint=checkpoint, own_model=own_model, head=head, device=device
        )
        self._searcher = Searcher(reader, device, progress)
        self._pipeline = Pipeline(
            analyser=Analyser(full_extractor(scorer.features, device), reader, progress),
            scorer=scorer,
            searcher=self._searcher,
            captioner=captions,
            writer=load_writer(writer, device) if writer else None,
            models=Models(
                model=str(Path(model).absolute() if own_model else model) if model else None,
                captioner=captions.name,
                speech=speech,
                language=language,
                speech_model=speech_model,
            ),
            audio_track=audio_track,
            progress=progress,
        )

    def summarize(
        self,
        video: str | Path,
        *,
        length: str | float | None = None,
        top: int | None = None,
        query: str | None = None,
        title: str | None = None,
    ) -> Summary:
        """Score a video's scenes, keep the best and describe them.

        Args:
            video: A video file.
            length: The most to keep: `15%`, `90s`, `1:30` or seconds. `auto` keeps every event
                and nothing else. By default at most 15% is kept, and no idle footage.
            top: Keep this many of the best moments, instead of a length.
            query: A description of what must be in the cut, if it is seen or said.
            title: The video's title, which the `accurate` model reads. By default the file's tag.

        Returns:
            The summary. No file is written until you call its `save`.

        Example:
            ```python
            summary = summarizer.summarize("trip.mp4", length="1:30", query="the dog jumps")
            ```
        """
        return self._run(SummaryRequest([_one(video)], None, _cut(length, top), query, title))

    def combine(
        self,
        videos: Videos,
        *,
        length: str | float | None = None,
        top: int | None = None,
        query: str | None = None,
        title: str | None = None,
    ) -> Summary:
        """Make one film of many clips, in the order in which they were shot.

        Args:
            videos: A folder, or a list of files and folders.
            length: As for `summarize`, for all the clips together.
            top: As for `summarize`.
            query: As for `summarize`.
            title: As for `summarize`.

        Returns:
            One summary, whose `sources` lie end to end on its clock.

        Example:
            ```python
            summarizer.combine("holiday", length="2:00").save("summaries")
            ```
        """
        paths = as_paths(videos)
        found, unreadable = list_videos(paths)
        cut, folder = _cut(length, top), common_folder(paths)
        request = SummaryRequest(shooting_order(found), folder, cut, query, title)
        return self._run(replace(request, left_out=[*unreadable.values()]))

    def caption(
        self, video: str | Path, *, whole: bool = False, title: str | None = None
    ) -> Summary:
        """Describe every scene of a video, and cut nothing.

        Args:
            video: A video file.
            whole: Treat the video as one scene.
            title: As for `summarize`.

        Returns:
            A summary in which no scene is selected.

        Example:
            ```python
            captions = [scene.caption for scene in summarizer.caption("trip.mp4").scenes]
            ```
        """
        return self._run(SummaryRequest([_one(video)], title=title, whole=whole))

    def summarize_all(
        self,
        videos: Videos,
        directory: str | Path = "summaries",
        *,
        length: str | float | None = None,
        top: int | None = None,
        query: str | None = None,
        title: str | None = None,
        combine: bool = False,
        export: str | Iterable[str] = (),
        resolution: int = 1080,
        on_outcome: Callable[[Outcome], None] | None = None,
    ) -> list[Outcome]:
        """Summarise and save many videos. Finished ones are skipped, and a bad one stops nothing.

        Args:
            videos: A folder, or a list of files and folders.
            directory: Each video gets a folder here, and `index.html` links them.
            length: As for `summarize`.
            top: As for `summarize`.
            query: As for `summarize`.
            title: As for `summarize`.
            combine: Make one film of them all, as `combine` does.
            export: As for `Summary.save`.
            resolution: As for `Summary.save`.
            on_outcome: Called with each video's outcome as soon as it is known.

        Returns:
            What became of each video. Check each one's `error`.

        Example:
            ```python
            for outcome in summarizer.summarize_all("holiday", "summaries", length="30s"):
                print(outcome.video, outcome.error or outcome.summary.text)
            ```
        """
        request = SummaryRequest([], None, _cut(length, top), query, title)
        outputs = Outputs(check_formats(export), resolution, self._progress)
        return _gather(self._save_all(videos, directory, request, outputs, combine), on_outcome)

    def caption_all(
        self,
        videos: Videos,
        directory: str | Path = "summaries",
        *,
        whole: bool = False,
        title: str | None = None,
        export: str | Iterable[str] = (),
        resolution: int = 1080,
        on_outcome: Callable[[Outcome], None] | None = None,
    ) -> list[Outcome]:
        """Caption and save many videos, as `summarize_all` summarises them.

        Args:
            videos: A folder, or a list of files and folders.
            directory: Each video gets a folder here.
            whole: As for `caption`.
            title: As for `summarize`.
            export: As for `Summary.save`.
            resolution: As for `Summary.save`.
            on_outcome: Called with each video's outcome as soon as it is known.

        Returns:
            What became of each video. Check each one's `error`.

        Example:
            ```python
            outcomes = summarizer.caption_all("holiday", "captions", export="csv")
            ```
        """
        request = SummaryRequest([], title=title, whole=whole)
        outputs = Outputs(check_formats(export), resolution, self._progress)
        return _gather(self._save_all(videos, directory, request, outputs, False), on_outcome)

    def find(self, text: str, videos: Videos, *, top: int | None = 10) -> list[Hit]:
        """Find the moments in which something is seen or said.

        The first search of a video decodes it. Later ones read only the cache.

        Args:
            text: A description, such as `a dog jumps`, or words that are spoken.
            videos: A video, a folder, or a list of either. Of several, one that cannot be read is
                named in the log and left out.
            top: The greatest number of hits, or None for all.

        Returns:
            The hits, best first. The list is empty if nothing matches.

        Example:
            ```python
            for hit in summarizer.find("a dog jumps", ["trip.mp4", "holiday"], top=5):
                print(hit.video, hit.start_s, hit.end_s, hit.score, hit.match)
            ```
        """
        return self._searcher.find(text, as_paths(videos), Notices(), top)

    def caption_kept(self, summary: Summary) -> list[str]:
        """Give a caption to each kept scene that has none, as after you select it by hand.

        Args:
            summary: The summary, which is changed in place.

        Returns:
            Notices, such as that the captioner could not be downloaded.

        Example:
            ```python
            summary.scenes[0].selected = True
            summarizer.caption_kept(summary)
            ```
        """
        return self._pipeline.add_missing_captions(summary)

    def _run(self, request: SummaryRequest) -> Summary:
        return Summary.model_construct(**dict(self._pipeline.run(request)))

    def _save_all(
        self,
        videos: Videos,
        directory: str | Path,
        request: SummaryRequest,
        outputs: Outputs,
        combine: bool,
    ) -> Iterator[Outcome]:
        paths = as_paths(videos)
        found, unreadable = list_videos(paths)
        yield from (Outcome(folder, error=message) for folder, message in unreadable.items())
        if combine:
            requests = [replace(request, videos=shooting_order(found), folder=common_folder(paths))]
        else:
            requests = [replace(request, videos=[video]) for video in found]
        tasks = [
            Task(
                r.folder or r.videos[0],
                r.videos,
                partial(self._pipeline.key, r),
                partial(self._run, r),
            )
            for r in requests
        ]
        yield from run_tasks(tasks, Path(directory), outputs)


def _cut(length: str | float | None, top: int | None) -> Request:
    if top is not None and (top < 1 or length is not None):
        raise GatcaruError("Give either a length, or a --top of 1 or more.")
    return Request(Length.parse(length), top)


def _one(video: str | Path) -> Path:
    if Path(video).is_dir():
        raise GatcaruError(
            f"{video}: is a folder. Use Summarizer.summarize_all for a summary of each video, "
            "or Summarizer.combine for one film."
        )
    return Path(video)


def _gather(outcomes: Iterable[Outcome], hook: Callable[[Outcome], None] | None) -> list[Outcome]:
    gathered = []
    for outcome in outcomes:
        gathered.append(outcome)
        if hook:
            hook(outcome)
    return gathered
