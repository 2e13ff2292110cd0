"""A whole recording to timed words: its windows go through Whisper in batches, on several cores."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from gatcaru.progress import Progress
from gatcaru.speech.conversion import converted
from gatcaru.speech.timing import fit_to_phrases, join_windows
from gatcaru.speech.voice import Voice
from gatcaru.speech.whisper import Heard, Whisper
from gatcaru.speech.windows import Window, pack_windows
from gatcaru.times import Cue, Span

Read = Callable[[Span], np.ndarray]
"""Gives a span's mono samples at 16 kHz. Several threads call it at once."""

_BATCH = 4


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
        count = -(-len(windows) // _BATCH)
        batches = [
            windows[len(windows) * n // count : len(windows) * (n + 1) // count]
            for n in range(count)
        ]

        def hear(batch: Sequence[Window]) -> list[Heard]:
            return self._whisper.transcribe([window.samples(read) for window in batch], language)

        heard: list[Heard] = []
        pool = ThreadPoolExecutor(self._whisper.workers)
        try:
            for future in [pool.submit(hear, batch) for batch in batches]:
                while wait([future], 0.2).not_done:
                    progress("Transcribing", len(heard), len(windows))
                heard += future.result()
        finally:
            pool.shutdown(cancel_futures=True)
        progress("Transcribing", len(windows), len(windows))
        words = join_windows([w.place(own.words) for w, own in zip(windows, heard, strict=True)])
        languages = Counter(own.language for own in heard for _ in own.words)
        main = languages.most_common(1)[0][0] if languages else language
        return fit_to_phrases(words, voice.phrases()), main
