"""The one extractor, which serves `prepare` and `summarize` alike."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property

import numpy as np

from gatcaru.config.features import FeatureConfig, Precision
from gatcaru.features.loudness import LoudnessMeter
from gatcaru.features.motion import MotionMeter
from gatcaru.features.pictures import Encode, PictureEncoder
from gatcaru.media.scan import Scanned, scan
from gatcaru.media.sound import SAMPLE_RATE
from gatcaru.media.source import Source
from gatcaru.memory import collector_paused, release_free_memory
from gatcaru.progress import Progress, silent
from gatcaru.streams import Streams, even_edges

_BATCH = 8
_BACKLOG_BYTES = 24_000_000  # Decoding may run this far ahead of encoding.
_PATCH_S = 0.96
_PATCH_SAMPLES = 95 * 160 + 512  # 96 frames of the log-mel front end.


class Extractor:
    """Turns videos into `Streams`. Its models load once, while the first video decodes.

    Args:
        features: Which streams to make, and how.
        names: The streams that are needed, so that no other is encoded in vain; by default all.
            Name `likeness` too for `step_embeddings` that do not depend on the backbone.
        device: A torch device, or `auto`.
        precision: The number format of the frozen image models.

    Example:
        >>> streams, scanned = Extractor(FeatureConfig()).extract(probe(Path("a.mp4")))
    """

    def __init__(
        self,
        features: FeatureConfig,
        *,
        names: Collection[str] | None = None,
        device: str = "auto",
        precision: Precision = "auto",
    ) -> None:
        self.features, self.device = features, device
        self._pictures = PictureEncoder(features, names, device, precision)
        self._hears = features.sound != "none" and (names is None or "sound" in names)
        self._meters = features.loudness and (names is None or "loudness" in names)

    def extract(
        self,
        source: Source,
        *,
        on_thumbnail: Callable[[float, np.ndarray], None] | None = None,
        on_sound: Callable[[np.ndarray], None] | None = None,
        progress: Progress = silent,
    ) -> tuple[Streams, Scanned]:
        """Decode a video once, and encode its picture and sound.

        Args:
            source: The video.
            on_thumbnail: Is given each decoded frame's time and thumbnail.
            on_sound: Is given the sound, in mono blocks at 16 kHz.
            progress: Is told how far the decoding is.

        Returns:
            The streams, without those that `TextEncoder` adds, and what the decoding found.
        """
        self._pictures.download()  # On this thread, Ctrl-C stops a download.
        loudness = LoudnessMeter() if self._meters and source.audio_index is not None else None
        motion, pieces = MotionMeter(), _SoundPieces(self.features.step_s)
        hears = self._hears and source.audio_index is not None
        picture_worker, sound_worker = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        pictures = _Batcher(picture_worker, self._pictures)
        sounds = _Batcher(sound_worker, lambda pieces: self._sound_encoder(pieces))  # Loaded there.

        def see(time_s: float, thumbnail: np.ndarray) -> None:
            motion.feed(time_s, thumbnail)
            if on_thumbnail:
                on_thumbnail(time_s, thumbnail)

        def hear(samples: np.ndarray) -> None:
            for piece in pieces.feed(samples) if hears else ():
                sounds.add(piece)
            if loudness:
                loudness.feed(samples)
            if on_sound:
                on_sound(samples)

        try:
            picture_worker.submit(self._pictures.load)  # A failure is met again by the first batch.
            if hears:
                sound_worker.submit(_use_one_core)
            scanned = scan(
                source,
                step_s=self.features.step_s,
                size=self._pictures.size,
                on_picture=pictures.add,
                on_thumbnail=see,
                on_sound=hear if hears or loudness or on_sound else None,
                progress=progress,
            )
            edges_s = even_edges(scanned.duration_s, self.features.step_s)
            steps = len(edges_s) - 1
            release_free_memory()  # The decoders', before the streams are put together.
            arrays = pictures.finish(steps) | {"motion": motion.stream(edges_s)}
            if pieces.audible:  # A track of pure silence is no sound at all.
                for piece in pieces.finish(steps):
                    sounds.add(piece)
                arrays |= sounds.finish(steps)
            if loudness:
                arrays["loudness"] = loudness.loudness().stream(edges_s)
        finally:
            for worker in (picture_worker, sound_worker):
                worker.shutdown(cancel_futures=True)
        release_free_memory()  # The batches', before the caller works on the streams.
        return Streams(edges_s, arrays), scanned

    @cached_property
    def _sound_encoder(self) -> Encode:
        from gatcaru.features.sound import SoundEncoder  # Imports torch.

        return SoundEncoder(self.device, maps=self.features.sound == "maps")


def _use_one_core() -> None:
    with collector_paused():
        from gatcaru.devices import use_one_core  # Imports torch.
    use_one_core()


class _Batcher:
    """Encodes items in batches on a worker thread. An item equal to the last is not encoded."""

    def __init__(self, worker: ThreadPoolExecutor, encode: Encode) -> None:
        self._worker, self._encode = worker, encode
        self._waiting: list[np.ndarray] = []
        self._running: deque[Future[dict[str, np.ndarray]]] = deque()
        self._done: list[dict[str, np.ndarray]] = []
        self._repeats: list[int] = []
        self._last: np.ndarray | None = None

    def add(self, item: np.ndarray) -> None:
        if self._last is not None and np.array_equal(item, self._last):
            self._repeats[-1] += 1
            return
        self._last = item
        self._repeats.append(1)
        self._waiting.append(item)
        if len(self._waiting) == _BATCH:
            self._flush(backlog=_BACKLOG_BYTES // (_BATCH * item.nbytes))

    def finish(self, steps: int) -> dict[str, np.ndarray]:
        self._flush(backlog=0)
        rows = np.repeat(np.arange(len(self._repeats)), self._repeats)[:steps]
        arrays = {n: np.empty((len(rows), *x.shape[1:]), x.dtype) for n, x in self._done[0].items()}
        first = 0
        for batch in self._done:  # Each is freed once it is copied, which halves the peak.
            stop = first + len(next(iter(batch.values())))
            own = slice(*np.searchsorted(rows, [first, stop]))
            for name, array in arrays.items():
                array[own] = batch.pop(name)[rows[own] - first]
            first = stop
        return arrays

    def _flush(self, backlog: int) -> None:
        if self._waiting:
            self._running.append(self._worker.submit(self._encode, np.stack(self._waiting)))
            self._waiting = []
        while self._running and (len(self._running) > backlog or self._running[0].done()):
            self._done.append(self._running.popleft().result())


class _SoundPieces:
    """Cuts a stream of samples into each step's patches, spread evenly over the step."""

    def __init__(self, step_s: float) -> None:
        count = max(1, round(step_s / _PATCH_S))
        self._step = step_s * SAMPLE_RATE
        self._starts = (np.arange(count) + 0.5) / count * self._step - _PATCH_SAMPLES / 2
        self._samples = np.zeros(_PATCH_SAMPLES, np.float32)  # Silence before the start.
        self._offset = -_PATCH_SAMPLES
        self._given = 0
        self.audible = False

    def feed(self, samples: np.ndarray) -> Iterator[np.ndarray]:
        self.audible = self.audible or bool(samples.any())
        self._samples = np.concatenate([self._samples, samples])
        while True:
            starts = (self._starts + self._given * self._step).round().astype(int) - self._offset
            if starts[-1] + _PATCH_SAMPLES > len(self._samples):
                return
            yield np.stack([self._samples[start : start + _PATCH_SAMPLES] for start in starts])
            self._samples, self._offset = self._samples[starts[0] :], self._offset + starts[0]
            self._given += 1

    def finish(self, steps: int) -> Iterator[np.ndarray]:
        while self._given < steps:
            yield from self.feed(np.zeros(_PATCH_SAMPLES, np.float32))
