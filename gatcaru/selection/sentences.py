"""Scenes for a video that speech carries: a lecture over a slide, or a talking head."""

from collections.abc import Sequence

import numpy as np

from gatcaru.scenes.boundaries import snap
from gatcaru.selection.footage import Footage
from gatcaru.times import Span

_SPOKEN_SHARE = 0.5
_LEAST_S = 20.0
_STILL_LIKENESS = 0.88
_REACH_S = 0.3  # Word times are about this uncertain.


def is_lecture(footage: Footage, spoken: Sequence[Span]) -> bool:
    """Whether somebody speaks most of the time, while the picture barely changes."""
    if footage.duration_s < _LEAST_S or len(footage.embeddings) < 3:
        return False
    likeness = np.median((footage.embeddings[2:] * footage.embeddings[:-2]).sum(1))
    spoken_s = sum(end_s - start_s for start_s, end_s in spoken)
    return bool(likeness > _STILL_LIKENESS and spoken_s > _SPOKEN_SHARE * footage.duration_s)


def sentence_spans(footage: Footage, sentences: Sequence[Span]) -> list[Span]:
    """A clip for each sentence, from pause to pause. It is empty for one that the last covers."""
    spans: list[Span] = []
    for index, (start_s, end_s) in enumerate(sentences):
        last_s = spans[-1][1] if spans else 0.0
        next_s = sentences[index + 1][0] if index + 1 < len(sentences) else np.inf
        first_s = last_s if start_s - last_s < 1 else _quietest(footage, start_s - _REACH_S)
        stop_s = _quietest(
            footage, (end_s + next_s) / 2 if next_s - end_s < 1 else end_s + _REACH_S
        )
        spans.append((max(first_s, last_s), max(first_s, last_s, stop_s)))
    return spans


def _quietest(footage: Footage, time_s: float) -> float:
    if time_s >= footage.duration_s - _REACH_S:
        return footage.duration_s
    cuts_s = footage.cuts_s[np.abs(footage.cuts_s - time_s) < 2 * _REACH_S]
    near_s = snap(time_s + np.linspace(-_REACH_S, _REACH_S, 21), footage.frame_times_s)
    times_s = np.maximum(np.concatenate([cuts_s, near_s]), 0)
    costs = footage.speech_cost_at(times_s) + 0.2 * np.abs(times_s - time_s)
    costs[: len(cuts_s)] -= 0.3  # Stopping on a change of slide leaves no flash of the next.
    return float(times_s[costs.argmin()])
