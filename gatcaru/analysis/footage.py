"""From the analyses of videos that lie end to end, to the `Footage` that selection works on."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from gatcaru.analysis.video import Analysis
from gatcaru.features import loudness
from gatcaru.scenes.activity import Activity, find_activity
from gatcaru.scenes.cuts import find_jolts
from gatcaru.scenes.events import Events, find_events
from gatcaru.scenes.quality import defects, subjects
from gatcaru.scenes.sounds import find_sounds
from gatcaru.scenes.spans import shares, union, widened, without
from gatcaru.selection.footage import Footage
from gatcaru.speech.voice import STEP_S, Voice
from gatcaru.streams import runs
from gatcaru.times import Cue


def footage_of(
    analyses: Sequence[Analysis],
    voices: Sequence[Voice],
    sentences: Sequence[Cue],
    sentence_embeddings: np.ndarray | None,
    edges_s: np.ndarray,
    scores: np.ndarray,
    event_weight: float,
) -> Footage:
    """Lay videos end to end, find their events, and add those to the model's scores.

    Args:
        analyses: One for each video, in order.
        voices: Where somebody speaks in each video.
        sentences: What is said, on the timeline's clock, ordered by start.
        sentence_embeddings: A unit vector for each sentence, or None.
        edges_s: The edges of all the videos' steps, on the timeline's clock.
        scores: The model's score for each step, from 0 to 1.
        event_weight: The events' share of the final scores. At 1 or more, they alone count.

    Returns:
        The timeline. Without events, or at a weight of 0, its scores are the model's.

    Example:
        >>> footage_of([analysis], [voice], [], None, edges_s, scores, 0.5).events  # doctest: +SKIP
        array([[40.8, 55. ]])
    """
    event_weight = min(event_weight, 1)
    firsts = np.cumsum([0, *(len(analysis.embeddings) for analysis in analyses)])
    *starts_s, duration_s = edges_s[firsts].round(3)
    clocks = [edges_s[a : b + 1] - edges_s[a] for a, b in pairwise(firsts)]
    said = np.reshape([(cue.start_s, cue.end_s) for cue in sentences], (-1, 2))
    said = said.clip(0, duration_s).round(3)

    def laid(parts: Iterable[ArrayLike]) -> np.ndarray:
        moved = [np.add(part, at_s) for part, at_s in zip(parts, starts_s, strict=True)]
        return np.concatenate(moved).round(3).clip(0, duration_s)

    speech = union(said)
    found = [
        _events(analysis, voice, speech - at_s, clock[-1])
        for analysis, voice, at_s, clock in zip(analyses, voices, starts_s, clocks, strict=True)
    ]
    events = laid(part.spans for part in found)
    strengths = np.concatenate([part.strengths for part in found])
    # A model that outweighs the events may find something where nothing moves.
    wanted = edges_s[np.array(runs((1 - event_weight) * scores > 0.5 + 1e-6), int).reshape(-1, 2)]
    pairs = list(zip(analyses, clocks, strict=True))
    return Footage(
        edges_s=edges_s,
        scores=_with_events(scores, edges_s, events, strengths, event_weight),
        embeddings=np.concatenate([analysis.embeddings for analysis in analyses]),
        scene_edges_s=np.union1d(
            laid(a.scene_edges_s[1:-1] for a in analyses), [*starts_s, duration_s]
        ),
        frame_times_s=laid(analysis.frame_times_s for analysis in analyses),
        cuts_s=np.union1d(laid(analysis.cuts_s for analysis in analyses), starts_s[1:]),
        joins_s=np.array(starts_s[1:]),
        jolts_s=laid(find_jolts(a.statistics, np.asarray(a.cuts_s)) for a in analyses),
        unusable=laid(analysis.unusable for analysis in analyses),
        fixed=laid(part.fixed for part in found),
        idle=without(laid(part.idle for part in found), wanted),
        events=events,
        sentences=said,
        sentence_embeddings=sentence_embeddings if len(said) else None,
        speech_cost=_speech_cost(voices, starts_s, duration_s),
        speech_step_s=STEP_S,
        defects=np.concatenate([defects(a.statistics, a.cuts_s, clock) for a, clock in pairs]),
        subjects=np.concatenate([subjects(a.statistics, clock) for a, clock in pairs]),
    )


def _events(analysis: Analysis, voice: Voice, said: np.ndarray, duration_s: float) -> Events:
    """One video's events. `said` is all the timeline's speech, on this video's clock."""
    said = said[(said[:, 1] > 0) & (said[:, 0] < duration_s)]
    activity = find_activity(analysis.statistics, duration_s)
    active = without(activity.active, widened(analysis.unusable, 0.5))  # Not damage.
    return find_events(
        Activity(activity.fixed, active),
        find_sounds(analysis.loudness.bands_db, loudness.STEP_S),
        union(said, voice.utterances()).clip(0, duration_s),
        np.asarray(analysis.cuts_s),
        analysis.frame_times_s,
        duration_s,
    )


def _with_events(
    scores: np.ndarray,
    edges_s: np.ndarray,
    events: np.ndarray,
    strengths: np.ndarray,
    weight: float,
) -> np.ndarray:
    if not (len(events) and weight):
        return scores
    # An event that is shorter than a step still raises it fully.
    covered = np.minimum(2 * shares(events, edges_s), 1)
    meeting = np.searchsorted(events[:, 0], edges_s[1:]) - 1
    mixed = (1 - weight) * scores + weight * covered * strengths[meeting]
    return mixed / max(mixed.max(), 1e-9)


def _speech_cost(voices: Sequence[Voice], starts_s: list[float], duration_s: float) -> np.ndarray:
    costs = np.zeros(int(duration_s / STEP_S) + 1)
    for voice, start_s in zip(voices, starts_s, strict=True):
        own = costs[int(start_s / STEP_S) :]
        heard = voice.speech_cost()[: len(own)]
        own[: len(heard)] = heard
    return costs
