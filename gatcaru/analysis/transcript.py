"""A video's speech as sentences with their embeddings, and its layers of the cache."""

from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np

from gatcaru.analysis.cache import Arrays, Header, Layer, pack_fields
from gatcaru.analysis.notices import Notices
from gatcaru.files import digest, stamp
from gatcaru.media.source import Source
from gatcaru.progress import Progress
from gatcaru.speech.listener import Listener, Speech
from gatcaru.speech.voice import Voice
from gatcaru.tensorfile import under
from gatcaru.text.embedding import Embedder
from gatcaru.text.utterances import utterances
from gatcaru.times import Cue


@dataclass(frozen=True)
class Transcript:
    """What is said in one video."""

    speech: Speech
    sentences: list[Cue]
    embeddings: np.ndarray | None
    """A unit vector for each sentence. None if there is no sentence, or no encoder."""


@dataclass(frozen=True)
class SpeechReader:
    """Gives videos' speech from the cache, or else from the listener and the sentence encoder."""

    listener: Listener
    embed: Embedder
    transcribe: bool
    """If False, speech is only detected, so that cuts can avoid it."""
    audio_track: int | None

    def key(self, video: Path) -> object:
        """Changes with anything besides the video itself that bears on its speech."""
        return self.audio_track, self.transcribe and self.listener.key(video)

    def speech(self, source: Source, progress: Progress) -> Speech:
        """The voice activity and the words."""
        key = stamp(source.path), self.key(source.path)
        if (speech := _SPEECH.load(key)) is None:
            speech = self.listener.listen(
                source,
                transcribe=self.transcribe,
                track_chosen=self.audio_track is not None,
                progress=progress,
            )
            if speech.complete:
                _SPEECH.save(key, speech)
        return speech

    def transcript(self, speech: Speech, duration_s: float, notices: Notices) -> Transcript:
        """The sentences that are said before the video ends."""
        notices.add(speech.notices)
        notices.complete &= speech.complete
        words = [word for word in speech.words if word.start_s < duration_s]
        said, embeddings = utterances(words), None
        if texts := [sentence.text for sentence in said]:
            with notices.optional():
                key = digest(texts), self.embed.name
                embeddings = _EMBEDDINGS.get(key, lambda: self.embed(texts))
        return Transcript(replace(speech, words=words), said, embeddings)


def _pack(speech: Speech) -> tuple[Header, Arrays]:
    header = {name: value for name, value in vars(speech).items() if name != "voice"}
    return header | {"words": list(map(astuple, speech.words))}, pack_fields("voice/", speech.voice)


def _unpack(header: Header, arrays: Arrays) -> Speech:
    words = [Cue(*word) for word in header.pop("words")]
    return Speech(Voice(**under("voice/", arrays)), words, **header)


_SPEECH = Layer("transcript", _pack, _unpack)
_EMBEDDINGS: Layer[np.ndarray] = Layer(
    "sentences", lambda rows: ({}, {"rows": rows}), lambda _, arrays: arrays["rows"]
)
