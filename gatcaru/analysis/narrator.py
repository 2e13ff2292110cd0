"""Filling in an analysis's words: captions and speech, only where they are asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gatcaru.analysis.analyser import Analyser
from gatcaru.analysis.stills import stills_at
from gatcaru.analysis.video import Analysis
from gatcaru.captions.captioner import Captioner, Stills, load_captioner
from gatcaru.media.sound import sound_in
from gatcaru.media.source import Source
from gatcaru.progress import Progress
from gatcaru.scenes.stills import is_black, same_picture, stills_to_describe
from gatcaru.streams import steps_within
from gatcaru.times import Cue, Span

if TYPE_CHECKING:
    from gatcaru.speech.whisper import Transcriber

_BLACK = "The screen is black."  # A captioner would invent something.


class Narrator:
    """Holds the models that write. Each loads when it is first needed, and once."""

    def __init__(self, analyser: Analyser, captioner: str, language: str | None) -> None:
        self.analyser, self.captioner, self.language = analyser, captioner, language
        if language:
            from gatcaru.speech.whisper import language_code

            self.language = language_code(language)

    def captions(
        self, source: Source, analysis: Analysis, spans: Sequence[Span], progress: Progress
    ) -> list[str | None]:
        """A caption for each of the ordered spans."""
        if self.captioner == "none":
            return [None] * len(spans)
        if self.captioner == "bicaru":
            seen = analysis.seen
            scenes = (seen.window(*steps_within(seen.edges_s, *span)) for span in spans)
            return list(self.analyser.model.describe(scenes))
        embeddings: list[tuple[float, ...]] = []  # For each span, the times of its stills.
        for span in spans:
            look = stills_to_describe(analysis.statistics, analysis.footage.unusable, span)
            # One slide may stand through many sentences.
            same = embeddings and same_picture(analysis.statistics, embeddings[-1][0], look[-1])
            embeddings.append(embeddings[-1] if same else look)
        keys = {
            t: f"{self.captioner}@{t}"
            for t in embeddings
            if not is_black(analysis.statistics, t[0])
        }
        if missing := [look for look, key in keys.items() if key not in analysis.captions]:

            def shown() -> Iterator[Stills]:  # Looking takes the time; words come in batches.
                for done, stills in enumerate(stills_at(source, missing)):
                    progress("Describing", done, len(missing))
                    yield stills

            for look, caption in zip(missing, self._vlm.describe(shown()), strict=True):
                analysis.captions[keys[look]] = caption
            progress("Describing", len(missing), len(missing))
        return [(analysis.captions[keys[t]] or None) if t in keys else _BLACK for t in embeddings]

    def transcript(
        self, source: Source, analysis: Analysis, spans: Sequence[Span], progress: Progress
    ) -> list[Cue]:
        """The words of every utterance that touches one of the spans."""
        keys = {
            utterance: f"{self.language}@{utterance[0]:.3f}"
            for utterance in analysis.voice.utterances()
            if any(start_s < utterance[1] and utterance[0] < end_s for start_s, end_s in spans)
        }

        def read(span: Span) -> np.ndarray:
            return np.concatenate(list(sound_in(source, span)), axis=1)[0]

        if missing := [span for span, key in keys.items() if key not in analysis.transcripts]:
            heard = self._whisper.transcribe(missing, read)
            progress("Listening", 0, len(missing))
            for done, (span, words) in enumerate(zip(missing, heard, strict=True), 1):
                analysis.transcripts[keys[span]] = words
                progress("Listening", done, len(missing))
        return [word for key in keys.values() for word in analysis.transcripts[key]]

    @cached_property
    def _vlm(self) -> Captioner:
        return load_captioner(self.captioner, self.analyser.device)

    @cached_property
    def _whisper(self) -> "Transcriber":
        from gatcaru.speech.whisper import Transcriber

        return Transcriber(self.analyser.device, self.language)
