"""How far the words, and not the picture, decide each step's score.

A model that learned the picture from silent videos and the words from transcripts has never seen
what either is worth beside the other. So it scores the two apart, and the words count as far as
much is said and the picture keeps showing the same things.
"""

import numpy as np

_REACH_S = 120.0
_EVERY_S = 20.0
_MOST_STEPS = 128
_NEAR_S, _FAR_S = 3.0, 60.0

_STEADY = (0.11, 0.16)
"""Up to the first variety the picture leaves all to the words, and from the second nothing.
A lecture with slides is near 0, and a speaker who moves about at a flip chart near 0.1."""

_SAID = (0.15, 0.4)
"""From the first share of time with speech the words begin to count, and from the second fully."""


def speech_weights(edges_s: np.ndarray, embeddings: np.ndarray, spoken: np.ndarray) -> np.ndarray:
    """The speech's share in each step's score, from 0 to 1. It changes slowly.

    Args:
        edges_s: The edges of the steps.
        embeddings: The steps' `step_embeddings`.
        spoken: The share of each step in which something is said.
    """
    times_s = (edges_s[:-1] + edges_s[1:]) / 2
    anchors = np.unique(np.searchsorted(times_s, np.arange(times_s[0], times_s[-1], _EVERY_S)))
    weights = []
    for time_s in times_s[anchors]:
        start, stop = np.searchsorted(times_s, [time_s - _REACH_S, time_s + _REACH_S])
        steps = slice(start, stop, -(-(stop - start) // _MOST_STEPS))
        steady = np.interp(variety(times_s[steps], embeddings[steps]), _STEADY, (1, 0))
        # A long pause in a meeting is still part of the meeting.
        said = (spoken[start:stop].mean() + spoken.mean()) / 2
        weights.append(steady * np.interp(said, _SAID, (0, 1)))
    return np.interp(times_s, times_s[anchors], weights) if weights else np.zeros(len(times_s))


def variety(times_s: np.ndarray, embeddings: np.ndarray) -> float:
    """How much a stretch of video has to show, as a cosine distance.

    It is the geometric mean of two medians: the distance between steps up to a minute apart, which
    is small when a speaker moves within one setting, and the distance from a step to its most
    similar other step, which is small when slides are held or cameras take turns.
    """
    distances = (1 - embeddings @ embeddings.T).clip(0)
    gaps_s = np.abs(times_s[:, None] - times_s)
    typical = np.median(distances[gaps_s <= _FAR_S])
    nearest = np.median(distances.min(1, where=gaps_s >= _NEAR_S, initial=1))
    return float(np.sqrt(typical * nearest))


def blend(picture: np.ndarray, speech: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mix two sets of scores, each standardised over the steps where it counts."""
    mixed = np.zeros(len(weights))
    for scores, shares in ((picture, 1 - weights), (speech, weights)):
        if shares.any():
            # Every step counts a little, so that a few steps cannot set an extreme scale.
            centred = scores - np.average(scores, weights=shares + 0.01)
            mixed += (
                shares * centred / np.sqrt(np.average(centred**2, weights=shares + 0.01) + 1e-12)
            )
    return mixed
