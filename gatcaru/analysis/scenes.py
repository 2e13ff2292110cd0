"""The scenes of a summary, made from a timeline and the clips that were chosen."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gatcaru.analysis.cache import Layer
from gatcaru.analysis.captioning import SceneCaptioner
from gatcaru.analysis.scores import StepScores
from gatcaru.analysis.timeline import Timeline
from gatcaru.files import stamp
from gatcaru.progress import Progress
from gatcaru.scenes.stills import best_still
from gatcaru.selection import Footage
from gatcaru.summary import Scene
from gatcaru.text.sentences import spoken
from gatcaru.times import Cue, Span, group_cues

_CAPTIONS: Layer[dict[str, str]] = Layer("captions", lambda known: (known, {}), lambda h, _: h)


def make_scenes(
    timeline: Timeline,
    footage: Footage,
    scores: StepScores,
    spans: Sequence[Span],
    clips: Sequence[Span],
    hits: Sequence[Cue] = (),
) -> list[Scene]:
    """A scene, without its caption, for each of the spans that tile the timeline.

    Those within the clips are selected. `hits` say what matched a query where, best first.
    """
    selected = np.searchsorted(np.ravel(clips), np.mean(spans, axis=1)) % 2 == 1
    said = group_cues(timeline.words, [start_s for start_s, _ in spans])
    scenes = []
    for span, kept, words in zip(spans, selected, said, strict=True):
        index, own_span = timeline.locate(span)
        analysis = timeline.videos[index].analysis
        still_s = best_still(analysis.statistics, analysis.unusable, own_span)
        still_s = round(timeline.starts_s[index] + still_s, 3)
        step = np.searchsorted(timeline.edges_s[1:-1], still_s)
        scene = Scene(
            start_s=span[0],
            end_s=span[1],
            score=round(footage.score_of(span), 4),
            selected=bool(kept),
            speech=spoken(words) or None,
            still_s=still_s,
            heat=None if scores.heat is None else _heat_digits(scores.heat[step]),
            match=next((hit.text for hit in hits if _mostly_shared(hit, span)), None),
        )
        scenes.append(scene)
    return scenes


def add_captions(
    scenes: Sequence[Scene], timeline: Timeline, captioner: SceneCaptioner, progress: Progress
) -> None:
    """Give a caption to each of the ordered scenes."""
    by_video = defaultdict(list)
    for scene in scenes:
        index, own_span = timeline.locate(scene.span)
        by_video[index].append((scene, own_span))
    for index, group in by_video.items():
        source, analysis = timeline.videos[index].source, timeline.videos[index].analysis
        known = _CAPTIONS.load(key := stamp(source.path)) or {}
        count, spans = len(known), [span for _, span in group]
        try:
            captions = captioner.captions(
                source,
                analysis.statistics,
                analysis.unusable,
                analysis.streams,
                spans,
                known,
                progress,
            )
        finally:  # Also after Ctrl-C, so that the next run goes on from here.
            if len(known) > count:
                _CAPTIONS.save(key, known)
        for (scene, _), caption in zip(group, captions, strict=True):
            scene.caption = caption


def _mostly_shared(hit: Cue, span: Span) -> bool:
    shared_s = min(hit.end_s, span[1]) - max(hit.start_s, span[0])
    return shared_s > 0.5 * min(hit.end_s - hit.start_s, span[1] - span[0])


def _heat_digits(heat: np.ndarray) -> str:
    """SAM's weights over one frame, as `Scene.heat` holds them."""
    digits = np.round(9 * (heat - heat.min()) / (np.ptp(heat) or 1)).astype(int)
    return " ".join("".join(map(str, row)) for row in digits)
