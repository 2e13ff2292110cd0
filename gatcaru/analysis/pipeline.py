"""The path from video files to a summary: analyse, score, select, caption, then write the text."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from gatcaru import __version__
from gatcaru.analysis.analyser import Analyser
from gatcaru.analysis.captioning import SceneCaptioner
from gatcaru.analysis.footage import footage_of
from gatcaru.analysis.notices import Notices
from gatcaru.analysis.scenes import add_captions, make_scenes
from gatcaru.analysis.scores import Scorer
from gatcaru.analysis.searcher import Searcher
from gatcaru.analysis.timeline import AnalysedVideo, Timeline
from gatcaru.files import fingerprint
from gatcaru.progress import Progress
from gatcaru.selection import Request, scene_spans, select
from gatcaru.streams import even_edges, resample
from gatcaru.summary import Models, Record, Scores, Video
from gatcaru.text.chapters import chapter_starts, scenes_to_caption, title_chapters
from gatcaru.text.derive import accept_captions, refresh
from gatcaru.text.writer import Writer
from gatcaru.times import Cue

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SummaryRequest:
    """What is wanted of some videos."""

    videos: Sequence[Path]
    folder: Path | None = None
    """The folder that names the result, if the videos are combined."""
    cut: Request | None = None
    """How much to keep. Without it nothing is cut, and every scene is captioned."""
    query: str | None = None
    title: str | None = None
    whole: bool = False
    """Treat the video as one scene."""
    left_out: Sequence[str] = ()
    """A message for each folder of videos that cannot be read."""


@dataclass(frozen=True)
class Pipeline:
    """The stages that make a summary. Each loads its models on first use, and once."""

    analyser: Analyser
    scorer: Scorer
    searcher: Searcher
    captioner: SceneCaptioner
    writer: Writer | None
    models: Models
    audio_track: int | None
    progress: Progress

    def run(self, request: SummaryRequest) -> Record:
        """Make the summary that a request asks for."""
        notices = Notices(complete=not request.left_out)
        notices.add(request.left_out)
        timeline = self.analyser.timeline(request.videos, notices)
        title = request.title or (None if request.folder else timeline.videos[0].source.title)
        scores = self.scorer.scores(timeline, title)
        footage = footage_of(
            [video.analysis for video in timeline.videos],
            [video.transcript.speech.voice for video in timeline.videos],
            timeline.sentences,
            timeline.sentence_embeddings,
            timeline.edges_s,
            scores.values,
            self.scorer.event_weight,
        )
        query = (request.query or "").strip()
        hits = self._hits(timeline, query, notices) if query else []
        wanted = [((cue.start_s, cue.end_s), score) for cue, score in hits]
        clips = select(footage, replace(request.cut, hits=wanted)) if request.cut else []
        spans = [(0.0, footage.duration_s)] if request.whole else scene_spans(footage, clips)
        step_s = self.scorer.features.step_s
        curve = resample(footage.scores, footage.edges_s, even_edges(footage.duration_s, step_s))
        record = Record(
            **self._sources(timeline, request.folder),
            text="",
            scenes=make_scenes(timeline, footage, scores, spans, clips, [cue for cue, _ in hits]),
            scores=Scores(step_s=step_s, values=curve.round(4).tolist()),
            words=[(word.start_s, word.end_s, word.text) for word in timeline.words],
            language=_main_language(timeline),
            models=self.models.model_copy(update={"title": request.title}),
        )
        with notices.optional():
            add_captions(record.kept or record.scenes, timeline, self.captioner, self.progress)
        self._add_chapters(record, timeline, notices)
        notices.add(refresh(record, self.writer))
        record.notices, record.complete = notices.messages, record.complete and notices.complete
        return record

    def key(self, request: SummaryRequest) -> object:
        """Changes with anything that bears on a request's summary, but not with where files are."""
        videos = [self.analyser.key(video) for video in request.videos if video.is_file()]
        models = self.scorer.key, self.captioner.key, self.writer and self.writer.name
        # A captioner without a key may answer differently each time.
        fresh = self.captioner.key is None and uuid4().hex
        return videos, models, repr(replace(request, videos=[], folder=None)), fresh, __version__

    def add_missing_captions(self, record: Record) -> list[str]:
        """Caption the kept scenes that have no caption, and return any notices."""
        notices = Notices()
        if bare := [scene for scene in record.kept if scene.caption is None]:
            timeline = self.analyser.timeline([Path(v.path) for v in record.videos], notices)
            with notices.optional():
                add_captions(bare, timeline, self.captioner, self.progress)
                accept_captions(record, bare)
        return notices.messages

    def _hits(self, timeline: Timeline, query: str, notices: Notices) -> list[tuple[Cue, float]]:
        """What matches the query and how well, on the timeline's clock, best first."""
        with notices.optional():
            paths = [video.source.path for video in timeline.videos]
            starts_s = dict(zip(paths, timeline.starts_s, strict=False))
            if not (hits := self.searcher.find(query, paths, notices)):
                notices.add([f"Nothing matches “{query}”, so the query changed nothing."])
            return [
                (Cue(starts_s[h.video] + h.start_s, starts_s[h.video] + h.end_s, h.match), h.score)
                for h in hits
            ]
        return []

    def _add_chapters(self, record: Record, timeline: Timeline, notices: Notices) -> None:
        embeddings = timeline.sentence_embeddings
        starts_s = chapter_starts(
            record,
            [] if embeddings is None else timeline.sentences,
            np.zeros((0, 1)) if embeddings is None else embeddings,
            np.concatenate([video.analysis.embeddings for video in timeline.videos]),
            timeline.edges_s,
        )
        with notices.optional():
            if notices.complete:
                scenes = scenes_to_caption(record, starts_s)
                add_captions(scenes, timeline, self.captioner, self.progress)
        with notices.optional():
            record.chapters = title_chapters(record, starts_s, self.writer)
        record.chapters = record.chapters or title_chapters(record, starts_s)

    def _sources(self, timeline: Timeline, folder: Path | None) -> dict[str, Any]:
        """The record's `video` and `sources`."""
        videos = [self._entry(video) for video in timeline.videos]
        if folder is None:
            return {"video": videos[0]}
        warnings = [f"{Path(v.path).name}: {line}" for v in videos for line in v.losses]
        whole = Video(
            path=str(folder.absolute()), duration_s=timeline.starts_s[-1], losses=warnings
        )
        return {"video": whole, "sources": videos}

    def _entry(self, video: AnalysedVideo) -> Video:
        for warning in video.analysis.decode_warnings:
            logger.warning("%s: %s The rest is used.", video.source.path, warning)
        return Video(
            path=str(video.source.path.absolute()),
            duration_s=video.analysis.duration_s,
            audio_track=self.audio_track,
            mixed_track=video.transcript.speech.mixed_track,
            fingerprint=fingerprint(video.source.path),
            losses=video.analysis.decode_warnings,
        )


def _main_language(timeline: Timeline) -> str | None:
    words: Counter[str | None] = Counter()
    for video in timeline.videos:
        words[video.transcript.speech.language] += len(video.transcript.speech.words)
    return words.most_common(1)[0][0]
