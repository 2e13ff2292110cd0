"""Made footage, for which no video and no model is needed."""

import numpy as np

from gatcaru.selection import Footage, Length, Request, select
from gatcaru.streams import even_edges


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def footage(duration_s, scores=None, *, cuts_s=(), joins_s=(), shots=None, **others):
    """25 frames a second. `scores` is a function of time, and `shots` says which ones repeat."""
    edges_s, cuts_s = even_edges(duration_s, 2), np.union1d(cuts_s, joins_s)
    middles_s = (edges_s[1:] + edges_s[:-1]) / 2
    looks = unit(np.random.default_rng(0).normal(size=(len(cuts_s) + 1, 64)))[shots or slice(None)]
    for name in others.keys() & {"unusable", "fixed", "idle", "events", "sentences"}:
        others[name] = np.reshape(others[name], (-1, 2)).astype(float)
    return Footage(
        edges_s=edges_s,
        scores=np.ones(len(middles_s)) if scores is None else 1.0 * scores(middles_s),
        embeddings=looks[np.searchsorted(cuts_s, middles_s)],
        scene_edges_s=np.array([0, *cuts_s, duration_s], float),
        frame_times_s=np.arange(0, duration_s, 0.04).round(3),
        cuts_s=cuts_s,
        joins_s=np.array(joins_s, float),
        **others,
    )


def room(duration_s, events, **others):
    """A fixed camera, before which only the events happen."""
    events = np.reshape(events, (-1, 2)).astype(float)
    return footage(
        duration_s,
        lambda t: 0.3 + 0.7 * (np.searchsorted(events.ravel(), t) % 2),
        fixed=[(0, duration_s)],
        events=events,
        idle=[0, *events.ravel(), duration_s],
        **others,
    )


def said(duration_s, rng, longest_s=9):
    """Sentences of any length, some with no pause between them."""
    count = int(duration_s) + 1
    lengths_s = np.column_stack(
        [rng.choice([0, 0.3, 1], count), rng.uniform(0.4, longest_s, count)]
    )
    sentences = lengths_s.cumsum().reshape(-1, 2).round(3)
    return sentences[sentences[:, 1] < duration_s]


def cut(video, length=None, **request):
    return select(video, Request(Length.parse(length), **request))


def total_s(clips):
    return sum(end_s - start_s for start_s, end_s in clips)


def overlap_s(clips, span):
    return sum(max(0, min(end_s, span[1]) - max(start_s, span[0])) for start_s, end_s in clips)
