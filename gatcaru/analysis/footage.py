"""From the analyses of videos that lie end to end, to the `Footage` that selection works on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gatcaru.selection.footage import Footage
from gatcaru.speech.voice import STEP_S, Voice
from gatcaru.times import Cue


def footage_of(
    analyses: Sequence[Any],
    voices: Sequence[Voice],
    sentences: Sequence[Cue],
    sentence_embeddings: np.ndarray | None,
    edges_s: np.ndarray,
    scores: np.ndarray,
    event_weight: float,
) -> Footage:
    """Lay the analyses end to end."""
    firsts = np.cumsum([0, *(len(analysis.embeddings) for analysis in analyses)])
    joins_s = edges_s[firsts].round(3)

    def laid(name: str) -> np.ndarray:
        parts = [np.add(getattr(a, name), at_s) for a, at_s in zip(analyses, joins_s, strict=False)]
        return np.concatenate(parts).round(3)

    speech_cost = np.zeros(int(joins_s[-1] / STEP_S) + 1)
    for voice, first in zip(voices, (joins_s / STEP_S).astype(int), strict=False):
        costs = voice.speech_cost()[: len(speech_cost) - first]
        speech_cost[first : first + len(costs)] = costs
    return Footage(
        edges_s=edges_s,
        values=scores,
        embeddings=np.concatenate([analysis.embeddings for analysis in analyses]),
        scene_edges_s=np.unique(laid("scene_edges_s")),
        cuts_s=np.union1d(laid("cuts_s"), joins_s[1:-1]),
        frame_times_s=laid("frame_times_s"),
        unusable=laid("unusable"),
        speech_cost=speech_cost,
        speech_step_s=STEP_S,
    )
