"""`summarize` and `caption`: from a video to a `Summary`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gatcaru import __version__
from gatcaru.analysis.analyser import Analyser
from gatcaru.analysis.narrator import Narrator
from gatcaru.analysis.video import Analysis
from gatcaru.checkpoint import Checkpoint
from gatcaru.config import check_captioner
from gatcaru.errors import GatcaruError, SetupError
from gatcaru.files import digest, stamp
from gatcaru.jobs.save import Summary
from gatcaru.jobs.telling import Telling
from gatcaru.media.source import probe
from gatcaru.media.subtitles import read_subtitles, subtitle_file
from gatcaru.progress import Progress, silent
from gatcaru.selection.length import Length
from gatcaru.text.embedding import Embedder

if TYPE_CHECKING:
    from gatcaru.nn import Head

logger = logging.getLogger(__name__)


class Summarizer:
    """Loads its models once, for many videos.

    `model` is a run's folder; by default the shipped checkpoint. `captioner` is `vlm`, `bicaru`,
    `none` or the name of an image-text model; by default `bicaru` for a model of yours that was
    trained on captions, and otherwise `vlm`. `head` is the model's class, if it is your own.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        captioner: str | None = None,
        speech: bool = True,
        language: str | None = None,
        audio_track: int | None = None,
        device: str = "auto",
        head: "type[Head] | None" = None,
        progress: Progress = silent,
    ) -> None:
        checkpoint = Checkpoint.load(model)
        own_words = model not in (None, "default") and checkpoint.vocabulary
        captioner = check_captioner(captioner or ("bicaru" if own_words else "vlm"))
        if captioner == "bicaru" and not checkpoint.vocabulary:
            raise SetupError(f"{model}: was not trained on captions. Use --captioner vlm.")
        self.speech, self.audio_track, self.progress = speech, audio_track, progress
        self._analyser = Analyser(checkpoint, head, device)
        self._narrator = Narrator(self._analyser, captioner, language)
        self._embed = Embedder()

    def summarize(
        self,
        video: str | Path,
        *,
        length: str | float | None = None,
        top: int | None = None,
        query: str | None = None,
    ) -> Summary:
        """Keep the best within `length` (15%, `90s`, `1:30` or seconds), or the `top` moments."""
        limit = check_choice(length, top)
        with self._telling(Path(video)) as telling:
            budget_s = limit.budget_s(telling.analysis.footage.duration_s)
            clips = telling.choose(budget_s, top, query and query.strip())
            return telling.summary(clips, audio_track=self.audio_track)

    def caption(self, video: str | Path, *, whole: bool = False) -> Summary:
        """Describe every scene, or with `whole` the video as one, and select none."""
        with self._telling(Path(video)) as telling:
            return telling.summary([], whole=whole, audio_track=self.audio_track)

    def key(self, video: Path) -> str:
        """Changes with the video, its subtitles, and any setting that bears on its results."""
        subtitles = subtitle_file(video, self._narrator.language)
        narrator = self._narrator
        words = narrator.captioner, narrator.language, self.speech, subtitles and stamp(subtitles)
        return digest(self._analysis_key(video), words)

    def _analysis_key(self, video: Path) -> str:
        model = self._analyser.checkpoint.key, self._narrator.captioner == "bicaru"
        return digest(stamp(video), model, self.audio_track, __version__)

    @contextmanager
    def _telling(self, video: Path) -> Iterator[Telling]:
        source = probe(video, self.audio_track)
        subtitles = read_subtitles(source, self._narrator.language) if self.speech else []
        key = self._analysis_key(video)
        analysis = Analysis.load(key)
        known = analysis and len(analysis.captions) + len(analysis.transcripts)
        if analysis is None:
            keep = self._narrator.captioner == "bicaru"
            analysis = self._analyser.analyse(source, self.progress, keep_streams=keep)
        for loss in analysis.losses:
            logger.warning("%s: %s The rest is used.", video, loss)
        try:
            yield Telling(
                source, analysis, self._narrator, self._embed, self.speech, subtitles, self.progress
            )
        finally:  # Also after Ctrl-C, so that the next run goes on from here.
            if known != len(analysis.captions) + len(analysis.transcripts):
                analysis.save(key)


def summarize(
    video: str | Path,
    *,
    length: str | float | None = None,
    top: int | None = None,
    query: str | None = None,
    **options: Any,
) -> Summary:
    """Score a video's scenes, keep the best and describe them. `options` are `Summarizer`'s."""
    return Summarizer(**options).summarize(video, length=length, top=top, query=query)


def caption(video: str | Path, *, whole: bool = False, **options: Any) -> Summary:
    """Describe every scene of a video. `options` are `Summarizer`'s."""
    return Summarizer(**options).caption(video, whole=whole)


def check_choice(length: str | float | None, top: int | None) -> Length:
    """Refuse a request that asks for no sensible amount."""
    if top is not None and (top < 1 or length is not None):
        raise GatcaruError("Give either a length, or a --top of 1 or more.")
    return Length.parse(length)
