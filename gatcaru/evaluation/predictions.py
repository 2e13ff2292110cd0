"""A model's scores for stored videos."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gatcaru.checkpoint import Checkpoint
from gatcaru.data.examples import Example, check_usable, examples_of, shared_shapes
from gatcaru.data.store import Store
from gatcaru.model.scoring import score_example
from gatcaru.model.trained import Model
from gatcaru.progress import Progress


def check_fits(checkpoint: Checkpoint, store: Store, examples: Sequence[Example]) -> None:
    """Refuse videos whose streams the model cannot read, before any time is spent on them."""
    checkpoint.check_fits(store.path, store.features, shared_shapes(examples_of(store)))
    check_usable(examples, checkpoint.shapes)


def predict_scores(
    model: Model, examples: Sequence[Example], progress: Progress
) -> Iterator[tuple[Example, np.ndarray]]:
    """Each video with its scores, one for each step, scaled to [0, 1]."""
    for done, example in enumerate(examples, 1):
        yield example, score_example(model.head, example, model.device)
        progress("Scoring", done, len(examples))


def as_json(store: Store, scores: Mapping[str, np.ndarray]) -> dict[str, dict[str, Any]]:
    """What `predict --json` prints. A video whose steps are uneven also gets their `edges_s`."""
    videos = {}
    for id, values in scores.items():
        edges_s, features = store.edges_s(id), store.entries[id].features
        step_s = float(edges_s[1])
        if len(values) == 1 and features:  # The video may be shorter than a step.
            step_s = max(step_s, features.step_s)
        videos[id] = {"step_s": round(step_s, 9), "scores": values.tolist()}
        if not np.allclose(np.diff(edges_s)[:-1], step_s):
            videos[id]["edges_s"] = edges_s.tolist()
    return videos
