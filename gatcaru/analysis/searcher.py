"""Searching videos by picture and by speech, through embeddings that the cache keeps."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from gatcaru.analysis.cache import Layer, pack_fields
from gatcaru.analysis.inputs import each_video, list_videos
from gatcaru.analysis.notices import Notices
from gatcaru.analysis.transcript import SpeechReader
from gatcaru.errors import GatcaruError
from gatcaru.features.siglip import SiglipImages, SiglipTexts
from gatcaru.files import stamp
from gatcaru.media.container import check_file
from gatcaru.media.source import probe
from gatcaru.progress import Progress
from gatcaru.search.frames import FrameIndex, as_caption, index_frames
from gatcaru.search.hits import Hit, SpeechIndex, VideoIndex, picture_hits, ranked, speech_hits
from gatcaru.times import Cue


class Searcher:
    """Indexes videos and looks queries up in them. Each model loads on first use, and once."""

    def __init__(self, reader: SpeechReader, device: str, progress: Progress) -> None:
        self._reader, self._progress = reader, progress
        self._embed_frames, self._embed_texts = SiglipImages(device), SiglipTexts()

    def find(
        self, text: str, paths: Sequence[Path], notices: Notices, top: int | None = None
    ) -> list[Hit]:
        """Every moment that matches in the named files and folders, best first."""
        if not text.strip():
            raise GatcaruError("The search text is empty. Describe what is seen or said.")
        if top is not None and top < 1:
            raise GatcaruError("Ask for a top of 1 or more.")
        videos, unreadable = list_videos(paths)
        notices.add(unreadable.values())
        indexes = each_video(videos, self._index, notices, self._progress)
        hits = list(picture_hits(self._embed_texts([as_caption(text)])[0], indexes))
        if any(index.speech.sentences for index in indexes):
            hits += speech_hits(text, self._reader.embed([text])[0], indexes)
        return ranked(hits)[:top]

    def _index(self, video: Path, notices: Notices) -> VideoIndex:
        """A video's embeddings. Once they are in the cache, the video is not decoded again."""
        check_file(video)
        key = stamp(video)
        frames = _FRAMES.get(
            key, lambda: index_frames(probe(video), self._embed_frames, self._progress)
        )
        speech_key = key, self._reader.key(video), self._reader.embed.name
        if (speech := _SENTENCES.load(speech_key)) is None:
            own = Notices(notices.messages)  # What other videos lack does not bear on this one.
            speech = self._index_speech(video, float(frames.edges_s[-1]), own)
            notices.complete &= own.complete
            if own.complete:
                _SENTENCES.save(speech_key, speech)
        return VideoIndex(video, frames, speech)

    def _index_speech(self, video: Path, duration_s: float, notices: Notices) -> SpeechIndex:
        if self._reader.transcribe:
            speech = self._reader.speech(probe(video, self._reader.audio_track), self._progress)
            transcript = self._reader.transcript(speech, duration_s, notices)
            if transcript.embeddings is not None:
                return SpeechIndex(transcript.sentences, transcript.embeddings)
        return SpeechIndex([], np.zeros((0, 0), np.float32))


_FRAMES: Layer[FrameIndex] = Layer(
    "frame-index", lambda index: ({}, pack_fields("", index)), lambda _, x: FrameIndex(**x)
)
_SENTENCES: Layer[SpeechIndex] = Layer(
    "speech-index",
    lambda index: ({"cues": list(map(astuple, index.sentences))}, {"rows": index.embeddings}),
    lambda header, x: SpeechIndex([Cue(*cue) for cue in header["cues"]], x["rows"]),
)
