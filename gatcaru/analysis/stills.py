"""What a pretrained captioner sees of a video, and the captions distilled from it."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from gatcaru.analysis.shots import Shots, detect_shots
from gatcaru.captions.captioner import STILL_SIDE, Stills
from gatcaru.captions.pretrained import PretrainedCaptioner
from gatcaru.data.labels import Caption
from gatcaru.media.picture import stills
from gatcaru.media.source import Source, probe
from gatcaru.model.likeness import step_embeddings
from gatcaru.scenes.boundaries import pieces
from gatcaru.scenes.stills import Candidates, candidates_of, choose_stills, is_black
from gatcaru.streams import Streams
from gatcaru.times import Span
from gatcaru.words import NOTHING_SEEN

_PIECE_S = 20.0


def stills_of(source: Source, scenes: Sequence[Candidates]) -> Iterator[Stills]:
    """Decode each scene's candidates and keep those to describe. Scenes in order take one pass."""
    start = 0
    for stop in range(1, len(scenes) + 1):
        if stop == len(scenes) or scenes[stop].times_s[0] < scenes[stop - 1].times_s[-1]:
            run, start = scenes[start:stop], stop
            decoded = stills(source, [*chain(*(scene.times_s for scene in run))], STILL_SIDE)
            for scene in run:
                pictures: list[np.ndarray] = list(islice(decoded, len(scene.times_s)))
                yield [pictures[index] for index in choose_stills(pictures, scene.most)]


def scene_stills(video: Path, spans: Sequence[Span]) -> Iterator[Stills]:
    """The frames that a summary would show the captioner, for each span in any order."""
    shots = detect_shots(probe(video))
    return stills_of(shots.source, _candidates(shots, spans))


def distil_captions(
    video: Path, streams: Streams, captioner: PretrainedCaptioner
) -> tuple[Caption, ...]:
    """A model-labelled caption for each of a video's scenes that shows something."""
    shots = detect_shots(probe(video))
    spans = pieces(shots.scene_edges(step_embeddings(streams), streams.edges_s), _PIECE_S)
    scenes = {
        span: scene
        for span, scene in zip(spans, _candidates(shots, spans), strict=True)
        if not is_black(shots.statistics, scene.times_s[0])
    }
    written = captioner.describe(stills_of(shots.source, [*scenes.values()]), len(scenes))
    return tuple(
        Caption(text, *span, model_labelled=True)
        for span, text in zip(scenes, written, strict=True)
        if text and text not in NOTHING_SEEN
    )


def _candidates(shots: Shots, spans: Sequence[Span]) -> list[Candidates]:
    return [candidates_of(shots.statistics, shots.unusable, span) for span in spans]
