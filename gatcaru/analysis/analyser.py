"""From a video to its `Analysis`, in one pass over the file."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gatcaru.analysis.shots import Shots, step_embeddings
from gatcaru.analysis.video import Analysis
from gatcaru.checkpoint import Checkpoint
from gatcaru.errors import SetupError
from gatcaru.features.extractor import Extractor
from gatcaru.media.source import Source
from gatcaru.progress import Progress
from gatcaru.scenes.statistics import FrameMeter
from gatcaru.selection.footage import Footage
from gatcaru.speech.voice import STEP_S, VoiceDetector
from gatcaru.streams import Streams

if TYPE_CHECKING:
    from gatcaru.model.trained import Model
    from gatcaru.nn import Head


class Analyser:
    """Holds the models that watch a video. They load on first use, and once."""

    def __init__(self, checkpoint: Checkpoint, head: "type[Head] | None", device: str) -> None:
        if checkpoint.features is None:
            raise SetupError(
                "This model was trained on imported features, which cannot be computed for a new "
                "video. Train one on a store that was prepared from videos."
            )
        # A model that learned only captions leaves the scores to the shipped one.
        self._scoring = checkpoint if checkpoint.scores else Checkpoint.load()
        if self._scoring.features != checkpoint.features:
            raise SetupError("This model learned no scores. Train it with train.learn=both.")
        self.checkpoint, self._head, self.device = checkpoint, head, device
        names = checkpoint.shapes.keys() | self._scoring.shapes.keys()
        self._extractor = Extractor(checkpoint.features, names=names, device=device)
        self.step_s = checkpoint.features.step_s

    @cached_property
    def model(self) -> "Model":
        """The user's model, or the shipped one."""
        return self._load(self.checkpoint)

    @cached_property
    def _scorer(self) -> "Model":
        return self.model if self._scoring is self.checkpoint else self._load(self._scoring)

    def _load(self, checkpoint: Checkpoint) -> "Model":
        from gatcaru.devices import pick_device
        from gatcaru.model.trained import Model

        return Model(checkpoint, pick_device(self.device), self._head)

    def analyse(self, source: Source, progress: Progress, *, keep_streams: bool) -> Analysis:
        """`keep_streams` is for the model's own word decoder, which reads them later."""
        meter, detector = FrameMeter(), VoiceDetector()
        streams, scanned = self._extractor.extract(
            source, on_thumbnail=meter.feed, on_sound=detector.feed, progress=progress
        )
        self.checkpoint.check_fits(source.path, self.checkpoint.features, streams.shapes)
        shots, voice = Shots(source, meter.statistics(), scanned), detector.voice()
        embeddings = step_embeddings(streams)
        with ThreadPoolExecutor(1) as worker:
            edges = worker.submit(shots.scene_edges, embeddings, streams.edges_s)
            scores, heat = self._scorer.score(streams), self._scorer.heat(streams)
        footage = Footage(
            edges_s=streams.edges_s,
            values=scores,
            embeddings=embeddings,
            scene_edges_s=edges.result(),
            cuts_s=np.array(shots.cuts_s),
            frame_times_s=scanned.frame_times_s,
            unusable=shots.unusable,
            speech_cost=voice.speech_cost(),
            speech_step_s=STEP_S,
        )
        seen = streams.arrays if keep_streams else {}
        seen = seen if heat is None else seen | {"heat": heat[:, None]}
        return Analysis(
            footage, shots.statistics, voice, Streams(streams.edges_s, seen), scanned.losses
        )
