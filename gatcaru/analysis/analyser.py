"""From video files to a `Timeline`: the picture is analysed while the sound is transcribed."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from gatcaru.analysis.inputs import each_video
from gatcaru.analysis.notices import Notices
from gatcaru.analysis.timeline import AnalysedVideo, Timeline
from gatcaru.analysis.transcript import SpeechReader
from gatcaru.analysis.video import FEATURES, analyse, decoding_settings
from gatcaru.features.extractor import Extractor
from gatcaru.files import digest, stamp
from gatcaru.media.source import probe
from gatcaru.memory import release_free_memory
from gatcaru.progress import Progress


@dataclass(frozen=True)
class Analyser:
    """Analyses videos, and decodes only what the cache lacks."""

    extractor: Extractor
    reader: SpeechReader
    progress: Progress

    def timeline(self, paths: Sequence[Path], notices: Notices) -> Timeline:
        """Analyse videos that lie end to end. Of several, one that fails is named and left out."""
        return Timeline(each_video(paths, self._analyse, notices, self.progress))

    def key(self, video: Path) -> object:
        """Changes with the video, its subtitles and the settings of speech."""
        return stamp(video), self.reader.key(video)

    def _analyse(self, path: Path, notices: Notices) -> AnalysedVideo:
        source = probe(path, self.reader.audio_track)
        key = digest(
            stamp(path), self.reader.audio_track, decoding_settings(self.extractor.features)
        )
        with _in_background(lambda hook: self.reader.speech(source, hook), self.progress) as speech:
            cached = FEATURES.load(key)
            analysis = cached or analyse(source, self.extractor, self.progress)
            try:
                heard = speech()
            finally:  # Saving copies the features, so it waits until Whisper has freed its memory.
                if not cached:
                    FEATURES.save(key, analysis)
        transcript = self.reader.transcript(heard, analysis.duration_s, notices)
        return AnalysedVideo(source, key, analysis, transcript)


@contextmanager
def _in_background[T](
    work: Callable[[Progress], T], progress: Progress
) -> Iterator[Callable[[], T]]:
    """Start `work` on a thread, and give a function that waits for its result.

    Its progress is passed on only during that wait, so that the user's hook is called from one
    thread. Leaving the block stops the work at its next report.
    """
    stopped = Event()
    latest: list[tuple[str, float, float | None]] = []

    def report(stage: str, done: float, total: float | None) -> None:
        if stopped.is_set():
            raise CancelledError
        latest[:] = [(stage, done, total)]

    def result() -> T:
        stage = None
        if not future.done():
            release_free_memory()  # Whisper may go on for long after the decoders have ended.
        while wait([future], timeout=0.2).not_done:
            for stage, done, total in list(latest):
                progress(stage, done, total)
        if stage and total:
            progress(stage, total, total)
        return future.result()

    with ThreadPoolExecutor(1) as worker:
        future = worker.submit(work, report)
        try:
            yield result
        finally:
            stopped.set()
