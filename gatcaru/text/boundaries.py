"""Where chapters start: the division of a video into parts that are each most alike within.

The video is cut into bins, each a vector of what is said and shown there, less the video's mean. A
part of n bins gains |their sum|² / n, which is what it takes off the scatter, as in kernel temporal
segmentation. Each boundary has a price, which is lower at a pause or a phrase such as "moving on".
"""

from collections.abc import Sequence

import numpy as np

from gatcaru.text.speaking import signposting
from gatcaru.text.transformer import unit_length
from gatcaru.times import Cue

SHORTEST_CHAPTER_S = 10
"""YouTube ignores all of a video's chapters if one is shorter."""

_PRICE = 2.3  # Speech is scaled so that a boundary within one topic gains about 1.
_FEWEST_BINS = 4
_REACH_BINS = 180
_PICTURE_WEIGHT = 2.5
_LONG_PAUSE_S = 5.0


def topic_starts(
    sentences: Sequence[Cue],
    sentence_embeddings: np.ndarray,
    step_embeddings: np.ndarray,
    step_edges_s: np.ndarray,
    scene_starts_s: Sequence[float],
    language: str,
) -> list[float]:
    """The times at which the topic or the setting changes, beginning with 0.

    Each is the start of a sentence or of a scene, if one is near. Time and memory are linear.
    """
    duration_s = float(step_edges_s[-1])
    count = int(duration_s / np.clip(duration_s / 40, SHORTEST_CHAPTER_S / _FEWEST_BINS, 10))
    if count < 2 * _FEWEST_BINS:
        return [0.0]
    bin_s = duration_s / count
    starts_s = np.array([sentence.start_s for sentence in sentences])
    ends_s = np.array([sentence.end_s for sentence in sentences])
    silent_since_s = np.append(0, np.maximum.accumulate(ends_s))
    silences_s = starts_s - silent_since_s[:-1]
    pauses_s = np.clip(silences_s, 0, _LONG_PAUSE_S)
    cues = np.array(signposting([sentence.text for sentence in sentences], language))
    cues = cues + 0.4 * pauses_s / _LONG_PAUSE_S

    bins = np.minimum(starts_s // bin_s, count - 1).astype(int)
    speech = _speech_bins(sentence_embeddings, ends_s - starts_s, bins, count)
    picture = _picture_bins(step_embeddings, step_edges_s, count)
    # In a talk the camera may move or cut while the topic stays. A long film has more settings
    # than anyone wants chapters.
    spoken_share = min(1.0, float((ends_s - starts_s).sum()) / duration_s)
    weight = _PICTURE_WEIGHT * (1 - 0.6 * spoken_share) * min(1.0, 600 / duration_s) ** 0.5
    rebates = np.convolve(np.minimum(np.bincount(bins, cues, count), 2.5), [0.6, 1, 0.6], "same")
    rebates *= bin_s / 10  # A short video has too few bins for a phrase alone to divide it.
    prices = _PRICE * (max(duration_s, 200) / 1800) ** 0.2 - (rebates - rebates.mean())
    found_s = bin_s * np.array(_divide(np.hstack([speech, weight**0.5 * picture]), prices))

    # A chapter may start with a scene, unless that is in mid-sentence, or with a sentence. A long
    # silence before a sentence is shared between the two chapters.
    scenes_s = np.array(scene_starts_s, float)
    scenes_s = scenes_s[scenes_s >= silent_since_s[np.searchsorted(starts_s, scenes_s)]]
    lead_ins_s = np.where(pauses_s < _LONG_PAUSE_S, 0, np.minimum(silences_s / 2, 10))
    places_s = np.append(starts_s - lead_ins_s, scenes_s)
    merits = np.append(cues + 0.1 * pauses_s, 2 * _changes(step_embeddings, step_edges_s, scenes_s))
    order = np.argsort(places_s, kind="stable")
    places_s, merits = places_s[order], merits[order]

    chosen_s, edges_s = [0.0], [0, *found_s, duration_s]
    for index, time_s in enumerate(found_s):
        near = slice(*np.searchsorted(places_s, [time_s - 2 * bin_s, time_s + 2 * bin_s]))
        sides = np.searchsorted(starts_s, edges_s[index : index + 3])
        fit = _fit(sentence_embeddings, sides, np.searchsorted(starts_s, places_s[near]))
        worth = merits[near] + 5 * fit - 0.2 * abs(places_s[near] - time_s) / bin_s
        options_s = [*places_s[near][np.argsort(-worth, kind="stable")], time_s]
        first_s, last_s = int(chosen_s[-1]) + SHORTEST_CHAPTER_S, duration_s - SHORTEST_CHAPTER_S
        chosen_s += [round(float(s), 3) for s in options_s if first_s <= s <= last_s][:1]
    return chosen_s


def _speech_bins(
    embeddings: np.ndarray, lengths_s: np.ndarray, bins: np.ndarray, count: int
) -> np.ndarray:
    """The direction in which each bin's speech differs from the whole video's."""
    if not len(bins):
        return np.zeros((count, 0))
    weights = np.sqrt(np.maximum(lengths_s, 0.1))
    sums = np.zeros((count, embeddings.shape[1]))
    np.add.at(sums, bins, (embeddings - np.average(embeddings, 0, weights)) * weights[:, None])
    sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 0.2)
    return sums - sums.mean(0)


def _picture_bins(embeddings: np.ndarray, edges_s: np.ndarray, count: int) -> np.ndarray:
    """Each bin's mean picture. It is not scaled up, so a still picture counts for nothing."""
    middles_s = (edges_s[:-1] + edges_s[1:]) / 2
    bounds_s = np.linspace(0, edges_s[-1], count, endpoint=False)
    firsts = np.minimum(np.searchsorted(middles_s, bounds_s), len(middles_s) - 1)
    sizes = np.maximum(np.diff(firsts, append=len(middles_s)), 1)
    means = np.add.reduceat(_unit(embeddings), firsts) / sizes[:, None]
    return means - means.mean(0)


def _changes(embeddings: np.ndarray, edges_s: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """How much the picture changes across each time, from 0 to 2."""
    steps = np.searchsorted(edges_s, times_s, "right") - 1
    before, after = (_unit(embeddings[np.clip(steps + k, 0, len(embeddings) - 1)]) for k in (-1, 1))
    return ((before - after) ** 2).sum(1) / 2


def _unit(rows: np.ndarray) -> np.ndarray:
    return unit_length(rows.astype(np.float32))


def _divide(vectors: np.ndarray, prices: np.ndarray) -> list[int]:
    """The bins, after the first, at which the parts of the most profitable division start."""
    count = len(vectors)
    sums = np.pad(vectors, ((1, 0), (0, 0))).cumsum(0)
    squares = (sums**2).sum(1)
    totals, firsts = np.full(count + 1, -np.inf), np.zeros(count + 1, int)
    totals[0] = 0
    for end in range(_FEWEST_BINS, count + 1):
        # A part may outgrow the reach, by going on from where the best one so far began.
        starts = np.r_[firsts[end - 1], max(0, end - _REACH_BINS) : end - _FEWEST_BINS + 1]
        gains = (squares[end] - 2 * sums[starts] @ sums[end] + squares[starts]) / (end - starts)
        options = totals[starts] + gains - np.where(starts > 0, prices[starts], 0)
        totals[end], firsts[end] = options.max(), starts[options.argmax()]
    found, end = [], count
    while end := int(firsts[end]):
        found.append(end)
    return found[::-1]


def _fit(embeddings: np.ndarray, sides: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """For each split of two parts' sentences, how well the sentences match the side they are on.

    Args:
        embeddings: All the sentences.
        sides: The indexes of the first part's start, the second's start and the second's end.
        splits: The indexes at which the second part might start instead.
    """
    first, middle, end = sides
    if not first < middle < end:
        return np.zeros(len(splits))
    before, after = embeddings[first:middle].mean(0), embeddings[middle:end].mean(0)
    leanings = (embeddings[first:end] - (before + after) / 2) @ (before - after)
    return np.append(0, leanings.cumsum())[np.clip(splits, first, end) - first]
