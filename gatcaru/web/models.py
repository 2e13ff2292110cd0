"""The models behind the app. Each set loads on first use, once, and serves one task at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING, Any

from gatcaru.captions.table import CAPTIONERS, check_captioner
from gatcaru.progress import Progress, silent
from gatcaru.summary import Record

if TYPE_CHECKING:
    from gatcaru.jobs.summarizer import Summarizer


class ModelPool:
    """Lends out a `Summarizer` with the models that made a summary."""

    def __init__(self, captioner: str | None = None, device: str = "auto") -> None:
        if captioner:
            check_captioner(captioner)
        self._captioner, self._device = captioner, device
        self._loaded: dict[tuple[object, ...], Summarizer] = {}
        self._lock = Lock()
        self._progress: Progress = silent

    def captioner_for(self, record: Record) -> str:
        """The captioner for a summary's new scenes. A server that only a file names is not used."""
        stored = record.models.captioner
        if self._captioner:
            return self._captioner
        if stored is None:  # Format 1 does not say.
            return "vlm" if any(scene.caption for scene in record.scenes) else "none"
        is_model = stored in CAPTIONERS or ("/" in stored and "://" not in stored)
        return stored if is_model else "none"

    def caption_note(self, record: Record) -> str | None:
        """Why newly kept scenes get no caption, if they get none."""
        if self.captioner_for(record) != "none":
            return None
        return "New scenes get no caption unless you start gatcaru review with --captioner."

    @contextmanager
    def borrow(self, record: Record, progress: Progress) -> Iterator["Summarizer"]:
        """The summarizer for a summary, which reports to `progress`. Others wait meanwhile."""
        while not self._lock.acquire(timeout=0.2):
            progress("Waiting for the models", 0, None)
        try:
            progress("Loading the models", 0, None)
            self._progress = progress
            yield self._summarizer(record)
        finally:
            self._progress = silent
            self._lock.release()

    def _summarizer(self, record: Record) -> "Summarizer":
        from gatcaru.jobs.summarizer import Summarizer

        options: dict[str, Any] = record.models.model_dump(exclude={"title"}) | {
            "captioner": self.captioner_for(record),
            "audio_track": record.videos[0].audio_track,
        }
        if (key := tuple(options.values())) not in self._loaded:
            self._loaded[key] = Summarizer(
                **options, device=self._device, progress=lambda *told: self._progress(*told)
            )
        return self._loaded[key]
