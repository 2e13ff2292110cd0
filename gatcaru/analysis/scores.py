"""A model's scores for a timeline, and their layer of the cache."""

from dataclasses import astuple, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gatcaru.analysis.cache import Layer
from gatcaru.analysis.timeline import Timeline
from gatcaru.analysis.video import decoding_settings
from gatcaru.checkpoint import Checkpoint
from gatcaru.errors import SetupError
from gatcaru.features.text import TextEncoder

if TYPE_CHECKING:
    from gatcaru.model.trained import Model
    from gatcaru.nn import Head


@dataclass(frozen=True)
class StepScores:
    """What a model makes of each step."""

    values: np.ndarray  # (steps,), from 0 to 1
    heat: np.ndarray | None = None  # (steps, height, width): SAM's weights, if the head has them


class Scorer:
    """Scores timelines with a checkpoint. torch is loaded only if the cache has no answer.

    A checkpoint that learned only captions leaves the scores to a shipped one with its features.
    """

    def __init__(self, checkpoint: Checkpoint, head: "type[Head] | None", device: str) -> None:
        if checkpoint.features is None:
            raise SetupError(
                "This model was trained on imported features, which cannot be computed for a new "
                "video. Train one on a store that was prepared from videos."
            )
        scoring = checkpoint if checkpoint.scores else _shipped_like(checkpoint)
        assert scoring.features
        self.features, self.key = scoring.features, scoring.key
        self.event_weight = scoring.config.model.event_weight
        self.text_encoder = TextEncoder(scoring.features, device, scoring.shapes)
        self._checkpoint, self._head, self._device = scoring, head, device

    def scores(self, timeline: Timeline, title: str | None) -> StepScores:
        """Score all the timeline's steps together."""
        embeddings = timeline.sentence_embeddings
        said = [] if embeddings is None else timeline.sentences
        title = title if "title" in self._checkpoint.shapes else None

        def compute() -> StepScores:
            streams = self.text_encoder.add(timeline.streams(), said, title, embeddings)
            path = timeline.videos[0].source.path
            self._checkpoint.check_fits(path, self.features, streams.shapes)
            return StepScores(self._model.score(streams), self._model.heat(streams))

        videos = [video.key for video in timeline.videos]
        return _SCORES.get((self.key, videos, list(map(astuple, said)), title), compute)

    @cached_property
    def _model(self) -> "Model":
        from gatcaru.devices import pick_device
        from gatcaru.model.trained import Model

        return Model(self._checkpoint, pick_device(self._device), self._head)


def _shipped_like(checkpoint: Checkpoint) -> Checkpoint:
    shipped = Checkpoint.load()
    assert shipped.features and checkpoint.features
    if decoding_settings(shipped.features) != decoding_settings(checkpoint.features):
        raise SetupError("This model learned no scores. Train it with train.learn=both.")
    return shipped


_SCORES: Layer[StepScores] = Layer(
    "scores",
    lambda scores: ({}, {name: x for name, x in vars(scores).items() if x is not None}),
    lambda _, arrays: StepScores(**arrays),
)
