"""One request for one video: which clips to keep, and the words that go with them."""

import logging
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from gatcaru.analysis.narrator import Narrator
from gatcaru.analysis.video import Analysis
from gatcaru.errors import DownloadError
from gatcaru.files import fingerprint
from gatcaru.jobs.save import Summary
from gatcaru.media.source import Source
from gatcaru.progress import Progress
from gatcaru.scenes.boundaries import pieces
from gatcaru.scenes.stills import best_still
from gatcaru.selection.clips import select_clips, select_moments
from gatcaru.selection.sentences import is_lecture, sentence_spans
from gatcaru.summary import Scene, Scores, Video
from gatcaru.text.coverage import cover
from gatcaru.text.embedding import Embed
from gatcaru.text.query import relevance
from gatcaru.text.sentences import sentences, spoken, timed_words
from gatcaru.text.story import tell
from gatcaru.times import Cue, Span, joined

logger = logging.getLogger(__name__)

_QUERY_PIECE_S = 20.0  # One caption cannot speak for more of a scene than this.
_QUERY_WEIGHT = 3.0


@dataclass
class Telling:
    """`subtitles` stand in for transcription; with `speech` off there is neither."""

    source: Source
    analysis: Analysis
    narrator: Narrator
    embed: Embed
    speech: bool
    subtitles: list[Cue]
    progress: Progress
    notices: list[str] = field(default_factory=list)
    complete: bool = True

    def choose(self, budget_s: float, top: int | None, query: str | None) -> list[Span]:
        """The clips to keep: by what is said in a lecture, otherwise by the scores."""
        footage = self.analysis.footage
        if top is None and budget_s >= footage.duration_s:
            return [(0.0, footage.duration_s)]
        with self._downloading():
            if self._lecture and (clips := self._by_meaning(budget_s, top, query)):
                return clips
            if query:
                spans, matches = self._matches(query)
                footage = footage.favouring(spans, _QUERY_WEIGHT * matches)
        return select_moments(footage, top) if top else select_clips(footage, budget_s)

    def summary(
        self, clips: Sequence[Span], *, whole: bool = False, audio_track: int | None
    ) -> Summary:
        """Describe the scenes within the clips or, without clips, all of them."""
        analysis, footage = self.analysis, self.analysis.footage
        edges_s = np.unique([*self._scene_edges(), *np.ravel(clips)])
        spans = list(pairwise(edges_s[[0, -1]].tolist() if whole else edges_s.tolist()))
        inside = np.searchsorted(np.ravel(clips), np.mean(spans, axis=1)) % 2 == 1
        told = [span for span, kept in zip(spans, inside, strict=True) if kept or not clips]
        captions = dict(zip(told, self._captions(told), strict=True))
        stretches = joined(spans if self._lecture else told)
        words = self._words(stretches)
        heard = dict(zip(spans, _share_out(words, spans), strict=True))
        scenes = []
        for span, kept in zip(spans, inside, strict=True):
            still_s = best_still(analysis.statistics, footage.unusable, span)
            scene = Scene(
                start_s=span[0],
                end_s=span[1],
                score=round(float(footage.mean_value(*np.array(span))), 4),
                selected=bool(kept),
                caption=captions.get(span),
                speech=heard[span] if span in captions or self._lecture or self.subtitles else None,
                still_s=still_s,
                heat=analysis.heat_digits(still_s),
            )
            scenes.append(scene)
        seen = [
            Cue(*span, text) for span, text in captions.items() if text and not self._unusable(span)
        ]
        said = [
            line
            for line in sentences(words)
            if any(a < line.end_s and line.start_s < b for a, b in stretches)
        ]
        story = " ".join(list(dict.fromkeys(cue.text for cue in seen))[:12])
        with self._downloading():
            story = tell(seen, said, self.embed)
        return Summary(
            video=Video(
                path=str(self.source.path.absolute()),
                duration_s=footage.duration_s,
                audio_track=audio_track,
                fingerprint=fingerprint(self.source.path),
                losses=analysis.losses,
            ),
            text=story,
            notices=self.notices,
            complete=self.complete,
            scenes=scenes,
            scores=Scores(
                step_s=self.narrator.analyser.step_s, values=footage.values.round(4).tolist()
            ),
        )

    @cached_property
    def _lecture(self) -> list[tuple[Span, str]]:
        """Each sentence's clip and text, if speech carries the video."""
        footage = self.analysis.footage
        lines = [(cue.start_s, cue.end_s) for cue in self.subtitles]
        if not (
            self.speech and is_lecture(footage, joined(lines) or self.analysis.voice.utterances())
        ):
            return []
        said = sentences(self._words([(0, footage.duration_s)]))
        spans = sentence_spans(footage, [(line.start_s, line.end_s) for line in said])
        return [
            (span, line.text) for span, line in zip(spans, said, strict=True) if span[0] < span[1]
        ]

    def _scene_edges(self) -> list[float]:
        footage = self.analysis.footage
        if not self._lecture:
            return footage.scene_edges_s.tolist()
        spoken_s = [time_s for span, _ in self._lecture for time_s in span]
        return [0.0, *footage.cuts_s, *spoken_s, footage.duration_s]

    def _by_meaning(self, budget_s: float, top: int | None, query: str | None) -> list[Span]:
        spans, texts = zip(*self._lecture, strict=True)
        bonus = _QUERY_WEIGHT * self._relevance(query, texts) if query else 0.0
        costs = np.ones(len(spans)) if top else np.ptp(spans, axis=1)
        chosen = cover(self.embed(texts), costs, top or budget_s, bonus)
        return joined(spans[index] for index in sorted(chosen))

    def _matches(self, query: str) -> tuple[list[Span], np.ndarray]:
        footage = self.analysis.footage
        spans = pieces(footage.scene_edges_s, _QUERY_PIECE_S)
        texts = [(s, text) for s, text in zip(spans, self._captions(spans), strict=True) if text]
        texts += [
            ((c.start_s, c.end_s), c.text)
            for c in sentences(self._words([(0, footage.duration_s)]))
        ]
        return [span for span, _ in texts], self._relevance(query, [text for _, text in texts])

    def _relevance(self, query: str, texts: Sequence[str]) -> np.ndarray:
        matches = relevance(query, texts, self.embed)
        if not matches.any():
            self._notice(f"No caption or speech matches “{query}”, so the query changed nothing.")
        return matches

    def _captions(self, spans: Sequence[Span]) -> Sequence[str | None]:
        with self._downloading():
            return self.narrator.captions(self.source, self.analysis, spans, self.progress)
        return [None] * len(spans)

    def _words(self, spans: Sequence[Span]) -> list[Cue]:
        if self.subtitles or not self.speech:
            duration_s = self.analysis.footage.duration_s
            return [word for word in timed_words(self.subtitles) if word.start_s < duration_s]
        with self._downloading():
            return self.narrator.transcript(self.source, self.analysis, spans, self.progress)
        return []

    def _unusable(self, span: Span) -> bool:
        return bool(self.analysis.footage.unusable_s(*np.array(span)) > 0.95 * (span[1] - span[0]))

    @contextmanager
    def _downloading(self) -> Iterator[None]:
        """A model that cannot be downloaded costs its words, but not the scores or the cut."""
        try:
            yield
        except DownloadError as error:
            self.complete = False
            self._notice(f"{error} The scores and the cut are kept.")

    def _notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)
            logger.warning(text)


def _share_out(words: Sequence[Cue], spans: Sequence[Span]) -> list[str | None]:
    """What is said in each of the spans that tile the video."""
    groups: list[list[Cue]] = [[] for _ in spans]
    starts_s = [start_s for start_s, _ in spans]
    for word in words:
        groups[max(0, bisect(starts_s, (word.start_s + word.end_s) / 2) - 1)].append(word)
    return [spoken(group) or None for group in groups]
