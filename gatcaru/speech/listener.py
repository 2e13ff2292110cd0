"""A video's speech: where it is, and its words, from subtitles or from Whisper."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gatcaru.errors import DownloadError
from gatcaru.files import digest
from gatcaru.media.sound import SAMPLE_RATE, sound_in, whole_sound
from gatcaru.media.source import Source, probe
from gatcaru.progress import Progress, silent
from gatcaru.speech.conversion import model_key
from gatcaru.speech.languages import language_code
from gatcaru.speech.sidecars import SidecarFinder
from gatcaru.speech.subtitles import choose_subtitles, dialogue_subtitles
from gatcaru.speech.voice import Voice, VoiceDetector
from gatcaru.text.sentences import timed_words
from gatcaru.times import Cue, Span

if TYPE_CHECKING:
    from gatcaru.speech.transcriber import Transcriber

DEFAULT_MODEL = "openai/whisper-base"

_VERSION = 4  # Raise it when the same input gives other words, so that cached ones are not reused.


@dataclass
class Speech:
    """What is said in a video, on the video's clock."""

    voice: Voice
    words: list[Cue] = field(default_factory=list)
    """Each keeps its leading space. Subtitles may have words after the picture's end."""
    language: str | None = None
    mixed_track: int | None = None
    """The sound track that holds the speech, counted from 1, if the default track does not."""
    notices: list[str] = field(default_factory=list)
    complete: bool = True
    """False if Whisper could not be downloaded, so that the words are missing or uncertain."""


class Listener:
    """Finds and transcribes the speech in videos. Each model loads once, when it is first needed.

    Args:
        language: The spoken language, as a code or an English name. By default it is detected.
        model: A Whisper model's name on Hugging Face, or its folder. By default `DEFAULT_MODEL`.
        device: `auto` or `cuda` for a GPU that CTranslate2 can drive; otherwise the CPU is used.

    Example:
        >>> speech = Listener().listen(probe(Path("talk.mp4")))
        >>> speech.language, speech.words[0]
        ('en', Cue(start_s=0.52, end_s=0.8, text=' Welcome'))
    """

    def __init__(
        self, *, language: str | None = None, model: str | None = None, device: str = "auto"
    ) -> None:
        self.language = language_code(language) if language else None
        self.model, self.device = str(model or DEFAULT_MODEL), str(device)
        self._sidecars = SidecarFinder()
        self._transcriber: Transcriber | None = None

    def key(self, video: Path) -> str:
        """Changes with anything besides the video that bears on its `Speech`."""
        files = []
        for file in self._sidecars.find(video):
            with suppress(OSError):
                status = file.path.stat()
                files.append((file.path.name, status.st_size, status.st_mtime_ns))
        return digest(_VERSION, self.language, model_key(self.model), files)

    def listen(
        self,
        source: Source,
        *,
        transcribe: bool = True,
        track_chosen: bool = False,
        progress: Progress = silent,
    ) -> Speech:
        """Find a video's speech. Subtitles stand in for Whisper if they hold the dialogue.

        Args:
            source: The video.
            transcribe: If False, only the voice detector runs, and there are no words.
            track_chosen: Whether the user chose the sound track, so that no other is tried.
            progress: Called several times a second. An error that it raises stops the work.

        Returns:
            The speech. If Whisper cannot be downloaded, it is not `complete`, and has a notice.
        """
        source, speech = self._find_voice(source, track_chosen, progress)
        if transcribe:
            self._find_words(source, speech, progress)
        return speech

    @cached_property
    def _detector(self) -> VoiceDetector:
        return VoiceDetector()

    def _find_voice(
        self, source: Source, track_chosen: bool, progress: Progress
    ) -> tuple[Source, Speech]:
        """The source with the track that holds the speech, and that speech without its words."""
        voice = self._detect(source, progress)
        if not (track_chosen or voice.utterances()):
            for track in range(1, source.audio_tracks + 1):
                if track == source.audio_track:
                    continue
                found = self._detect(other := probe(source.path, track), progress)
                if found.utterances():
                    notice = (
                        f"Sound track {source.audio_track} has no speech, so track {track} was "
                        "heard and is mixed into the cut. --audio-track chooses one track alone."
                    )
                    return other, Speech(found, mixed_track=track, notices=[notice])
        return source, Speech(voice)

    def _detect(self, source: Source, progress: Progress) -> Voice:
        if source.audio_index is None:
            return Voice(np.zeros(0, np.float32), np.zeros(0, np.float32))
        self._detector.reset()
        done_s = 0.0
        for block in whole_sound(source):
            progress("Listening", done_s, source.stated_s)
            self._detector.feed(block[0])
            done_s += block.shape[1] / SAMPLE_RATE
        return self._detector.voice()

    def _find_words(self, source: Source, speech: Speech, progress: Progress) -> None:
        voice, read = speech.voice, partial(_samples, source)

        def transcriber() -> "Transcriber | None":
            """None if nothing is said, or if the download fails."""
            if not (voice.utterances() and speech.complete):
                return None
            try:
                return self._load(progress)
            except DownloadError as error:
                speech.complete = False
                speech.notices.append(str(error))
                return None

        def spoken_language() -> str | None:
            return whisper.language(voice, read) if (whisper := transcriber()) else None

        found = dialogue_subtitles(source, self._sidecars.find(source.path), voice, speech.notices)
        if subtitles := choose_subtitles(found, self.language, spoken_language):
            speech.words = list(timed_words(subtitles.lines))
            speech.language = subtitles.language or self.language
        elif whisper := transcriber():
            speech.words, speech.language = whisper.transcribe(voice, read, self.language, progress)

    def _load(self, progress: Progress) -> "Transcriber":
        if self._transcriber is None:
            from gatcaru.speech.transcriber import Transcriber

            self._transcriber = Transcriber(self.model, self.device, progress)
        return self._transcriber


def _samples(source: Source, span: Span) -> np.ndarray:
    return np.concatenate(list(sound_in(source, span)), axis=1)[0]
