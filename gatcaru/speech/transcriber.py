"""A whole recording to timed words: its windows go through Whisper in batches, on several cores."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from threading import Event

import numpy as np

from gatcaru.progress import Progress
from gatcaru.speech.conversion import converted
from gatcaru.speech.decoding import Heard
from gatcaru.speech.timing import fit_to_phrases, join_windows
from gatcaru.speech.voice import Voice
from gatcaru.speech.whisper import Whisper
from gatcaru.speech.windows import Window, pack_windows
from gatcaru.threads import read_ahead
from gatcaru.times import Cue, Span

Read = Callable[[Span], np.ndarray]
"""Gives a span's mono samples at 16 kHz. Several threads call it at once."""


# Each passage starts without the text before it, so there are only enough to fill two batches.
_MOST_PASSAGES, _FEWEST_WINDOWS = 6, 3


class Transcriber:
    """Speech recognition with one Whisper model, which is downloaded and converted on first use."""

    def __init__(self, model: str, device: str, progress: Progress) -> None:
        with converted(model, progress) as folder:
            self._whisper = Whisper(folder, device)

    def language(self, voice: Voice, read: Read) -> str:
        """The main language of a recording that has speech, judged from up to three windows."""
        windows = pack_windows(voice)
        picked = sorted({len(windows) * sixth // 6 for sixth in (1, 3, 5)})
        codes = self._whisper.languages([windows[index].samples(read) for index in picked])
        return Counter(codes).most_common(1)[0][0]

    def transcribe(
        self, voice: Voice, read: Read, language: str | None, progress: Progress
    ) -> tuple[list[Cue], str | None]:
        """Every word, and the language of most of them. An error from `progress` stops the work."""
        windows = pack_windows(voice)
        passages = _split(windows, max(1, min(len(windows) // _FEWEST_WINDOWS, _MOST_PASSAGES)))
        stopped = Event()
        done: list[int] = []

        def hear(batch: Sequence[Sequence[Window]]) -> list[Heard]:
            """Go through passages side by side, so that each window can follow its own text."""
            found: list[list[Heard]] = [[] for _ in batch]
            steps = [
                {row: passage[step] for row, passage in enumerate(batch) if step < len(passage)}
                for step in range(max(map(len, batch)))
            ]
            sounds = ([window.samples(read) for window in step.values()] for step in steps)
            with read_ahead(map(self._whisper.encode, sounds), 1) as encodings:
                for rows, encoded in zip(steps, encodings, strict=True):
                    if stopped.is_set():
                        break
                    before = [found[row][-1] if found[row] else None for row in rows]
                    heard = self._whisper.transcribe(encoded, language, before)
                    for row, own in zip(rows, heard, strict=True):
                        found[row].append(own)
                        done.append(row)
            return [own for passage in found for own in passage]

        with ThreadPoolExecutor(self._whisper.workers) as pool:
            try:
                batches = _split(passages, min(max(2, self._whisper.workers), len(passages)))
                futures = [pool.submit(hear, batch) for batch in batches]
                while (waited := wait(futures, 0.2, FIRST_EXCEPTION)).not_done:
                    for future in waited.done:
                        future.result()
                    progress("Transcribing", len(done), len(windows))
                heard = [own for future in futures for own in future.result()]
            finally:
                stopped.set()
        self._whisper.release_memory()
        progress("Transcribing", len(windows), len(windows))
        words = join_windows([w.place(own.words) for w, own in zip(windows, heard, strict=True)])
        languages = Counter(own.language for own in heard for _ in own.words)
        main = languages.most_common(1)[0][0] if languages else language
        return fit_to_phrases(words, voice.phrases()), main


def _split[T](items: Sequence[T], count: int) -> list[Sequence[T]]:
    """Consecutive parts of nearly equal length."""
    return [items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count)]
