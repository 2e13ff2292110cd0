"""Changing where scenes start and end. Their speech, score, picture and caption follow."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from gatcaru.errors import GatcaruError
from gatcaru.streams import resample
from gatcaru.summary import Record, Scene
from gatcaru.text.derive import edited_captions
from gatcaru.text.sentences import spoken
from gatcaru.times import Cue, Span, group_cues

SHORTEST_S = 0.03
"""About one frame. An edit leaves no shorter scene."""

_SLACK_S = 0.25  # A span that ends this near to a change of scene ends there.


def index_at(record: Record, time_s: float) -> int:
    """The index of the scene that is playing at a time."""
    return max(0, bisect(record.scenes, time_s, key=lambda scene: scene.start_s) - 1)


def split(record: Record, time_s: float) -> None:
    """Make two scenes of the one that is playing at a time."""
    scene, time_s = record.scenes[index := index_at(record, time_s)], round(time_s, 3)
    if not scene.start_s + SHORTEST_S <= time_s <= scene.end_s - SHORTEST_S:
        raise GatcaruError("A scene already starts or ends here. Move the playhead into a scene.")
    halves = _over(scene, (scene.start_s, time_s)), _over(scene, (time_s, scene.end_s))
    _replace(record, index, index + 1, halves)


def move_ends(record: Record, index: int, span: Span) -> None:
    """Give a scene a new span, within its own source file.

    What it gains, its neighbours lose. What it gives up is dropped from the cut: it joins the
    neighbour if that is dropped, and otherwise becomes a scene of its own.
    """
    scenes, scene = record.scenes, record.scenes[index]
    low_s, high_s = _file_span(record, scene)
    start_s, end_s = round(max(span[0], low_s), 3), round(min(span[1], high_s), 3)
    if min(end_s, scene.end_s) - max(start_s, scene.start_s) < SHORTEST_S - 1e-6:
        raise GatcaruError("A scene must end after it starts. To remove it, drop it instead.")

    first, last = index, index
    before: list[Scene] = []
    if start_s < scene.start_s:
        other = scenes[first := index_at(record, start_s)]
        if start_s - other.start_s < SHORTEST_S:
            start_s = min(start_s, other.start_s)
        else:
            before = [_over(other, (other.start_s, min(start_s, other.end_s)))]
    elif start_s > scene.start_s:
        if index and scene.start_s > low_s and not scenes[index - 1].selected:
            other = scenes[first := index - 1]
            before = [_over(other, (other.start_s, start_s))]
        elif start_s - scene.start_s >= SHORTEST_S:
            before = [_over(scene, (scene.start_s, start_s), selected=False)]
        else:
            start_s = scene.start_s

    after: list[Scene] = []
    if end_s > scene.end_s:
        other = scenes[last := index_at(record, end_s - 1e-6)]
        if other.end_s - end_s < SHORTEST_S:
            end_s = max(end_s, other.end_s)
        else:
            after = [_over(other, (end_s, other.end_s))]
    elif end_s < scene.end_s:
        if index + 1 < len(scenes) and scene.end_s < high_s and not scenes[index + 1].selected:
            other = scenes[last := index + 1]
            after = [_over(other, (end_s, other.end_s))]
        elif scene.end_s - end_s >= SHORTEST_S:
            after = [_over(scene, (end_s, scene.end_s), selected=False)]
        else:
            end_s = scene.end_s
    if (start_s, end_s) != scene.span:
        _replace(record, first, last + 1, [*before, _over(scene, (start_s, end_s)), *after])


def keep_span(record: Record, span: Span) -> None:
    """Keep a stretch of the source, splitting the dropped scenes in which it starts and ends."""
    for time_s in span:
        scene = record.scenes[index_at(record, time_s)]
        if not scene.selected and scene.start_s + _SLACK_S < time_s < scene.end_s - _SLACK_S:
            split(record, time_s)
    for index, scene in enumerate(record.scenes):
        shared_s = min(span[1], scene.end_s) - max(span[0], scene.start_s)
        if shared_s > min(_SLACK_S, abs(span[1] - span[0]) / 2, (scene.end_s - scene.start_s) / 2):
            update(record, index, selected=True)


def update(record: Record, index: int, **values: object) -> None:
    """Replace a scene by a changed copy. The scene itself may still be needed for undoing."""
    record.scenes[index] = record.scenes[index].model_copy(update=values)


def share_speech(words: Sequence[Cue], scenes: Sequence[Scene]) -> None:
    """Give each of the ordered scenes the words that are said within it."""
    for scene, own in zip(scenes, group_cues(words, [s.start_s for s in scenes]), strict=True):
        scene.speech = spoken(own) or None


def _over(scene: Scene, span: Span, **values: object) -> Scene:
    return scene.model_copy(update={"start_s": span[0], "end_s": span[1], **values})


def _file_span(record: Record, scene: Scene) -> Span:
    """Where the source files that a scene lies in start and end."""
    edges_s = record.video_edges_s
    files = [index for index, _ in record.pieces(scene.span)]
    end_s = min(round(edges_s[files[-1] + 1], 3), record.video.duration_s)
    return round(edges_s[files[0]], 3), end_s


def _replace(record: Record, start: int, stop: int, scenes: Sequence[Scene]) -> None:
    """Put new scenes in the place of a run of old ones."""
    words = [word for own in record.words_by_scene()[start:stop] for word in own]
    share_speech(words, scenes)
    written, values = edited_captions(record), np.array(record.scores.values or [0.0])
    edges_s = np.arange(len(values) + 1) * record.scores.step_s
    for scene in scenes:
        scene.score = round(float(resample(values, edges_s, np.array(scene.span))[0]), 4)
        if scene.still_s is None or not scene.start_s <= scene.still_s < scene.end_s:
            # The model described a frame that now belongs to another scene.
            scene.still_s, scene.heat = round(sum(scene.span) / 2, 3), None
            scene.caption = scene.caption if scene.caption in written else None
    record.scenes[start:stop] = scenes
