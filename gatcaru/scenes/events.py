"""Events, with their lead-ins, and the idle footage between them."""

from dataclasses import dataclass

import numpy as np

from gatcaru.scenes.activity import Activity
from gatcaru.scenes.boundaries import FLASH_S, SHORTEST_CLIP_S, snap
from gatcaru.scenes.spans import inside, shares, time_within, union, widened, without
from gatcaru.times import Span

_TALK_SHARE = 0.25  # With more speech than this, the words decide.
_BUSY_SHARE = 0.9  # Motion that hardly ever stops does not stand out, and is not idle either.
_TALK_REACH_S = 8.0
_HOLE_S = 2.0  # Events that are closer than this are one.
_CAUSE_S = 2.0  # Where the camera moves, a cheer is kept with what caused it.


@dataclass(frozen=True)
class Events:
    """What happens in one video. Spans are ordered rows (n, 2) of seconds."""

    spans: np.ndarray
    strengths: np.ndarray  # (n,), from 0 to 1
    fixed: np.ndarray
    idle: np.ndarray  # The camera is fixed, nothing happens and nobody speaks.


def find_events(
    activity: Activity,
    sounds: list[tuple[Span, float]],
    speech: np.ndarray,
    cuts_s: np.ndarray,
    frame_times_s: np.ndarray,
    duration_s: float,
) -> Events:
    """Join what is seen and heard in one video into events.

    Args:
        activity: What moves before a fixed camera.
        sounds: Sounds that stand out, each with its rise in decibels.
        speech: Where somebody speaks, (n, 2).
        cuts_s: The hard cuts.
        frame_times_s: When each frame starts.
        duration_s: The video's duration.

    Returns:
        The events. In a talk, neither the speaker's movements nor their voice is one.

    Example:
        >>> activity, nothing = Activity(union([(0, 60)]), union([(20, 25)])), union([])
        >>> find_events(activity, [], nothing, np.zeros(0), np.arange(600) / 10, 60).spans
        array([[19.6, 25. ]])
    """
    fixed, active = activity.fixed, activity.active
    calm = fixed
    if np.diff(union(active, gap_s=_HOLE_S)).sum() > _BUSY_SHARE * np.diff(fixed).sum():
        active = calm = union([])
    heard = np.reshape([span for span, _ in sounds], (-1, 2))
    rises_db = np.array([rise_db for _, rise_db in sounds])
    voiced = np.diff(time_within(widened(speech, 0.3), heard))[:, 0] / np.diff(heard)[:, 0]
    kept = voiced < 0.5
    if shares(speech, np.array([0, duration_s]))[0] > _TALK_SHARE:
        talk = widened(speech, _TALK_REACH_S)
        active = without(active, talk)
        kept &= (np.diff(heard)[:, 0] > 1.5) | ~inside(talk, heard.mean(1))  # Not a cough.
    else:
        active = union(active, speech[inside(calm, speech.mean(1))])
    heard, rises_db = heard[kept], rises_db[kept]
    heard[:, 0] -= _CAUSE_S * ~inside(fixed, heard.mean(1))

    bare = union(active, heard, gap_s=_HOLE_S).clip(0, duration_s)
    padded = [_padded(span, cuts_s, duration_s) for span in bare if span[0] < span[1]]
    spans = snap(np.reshape(padded, (-1, 2)), np.append(frame_times_s, duration_s))
    spans = union(spans, gap_s=_HOLE_S / 2)
    # Before a fixed camera an event is all there is. Elsewhere it competes with the picture.
    strengths = np.where(inside(calm, spans.mean(1)), np.diff(spans)[:, 0].clip(0, 3) / 3, 0)
    holders = np.searchsorted(spans[:, 0], heard[:, 1]).clip(1) - 1
    if len(spans):
        np.maximum.at(strengths, holders, np.clip(rises_db / 40, 0, 0.7))
    idle = without(calm, union(spans, widened(union(speech, gap_s=3), 0.45)))
    return Events(spans, strengths, fixed, idle)


def _padded(span: np.ndarray, cuts_s: np.ndarray, duration_s: float) -> Span:
    """An event with a lead-in, at least as long as a clip, and with no flash of another shot."""
    start_s = max(0, span[0] - np.clip(0.05 * (span[1] - span[0]), 0.4, 1))
    start_s = max(0, min(start_s, duration_s - SHORTEST_CLIP_S))
    last = np.searchsorted(cuts_s, max(span[0] + 0.1, start_s + FLASH_S)) - 1
    if last >= 0 and cuts_s[last] > start_s:
        start_s = cuts_s[last]
    least_s = start_s + SHORTEST_CLIP_S + 0.06  # A frame more, since the ends move to frames.
    end_s = min(max(span[1], least_s), duration_s)
    last = np.searchsorted(cuts_s, end_s) - 1
    if last >= 0 and end_s - cuts_s[last] < FLASH_S:
        end_s = cuts_s[last] if cuts_s[last] >= least_s else cuts_s[last] + FLASH_S + 0.06
    return start_s, min(end_s, duration_s)
