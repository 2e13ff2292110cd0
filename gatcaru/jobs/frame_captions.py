"""The pretrained captioner on a dataset's videos, for distillation and for evaluation."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from gatcaru.data.labels import Caption
from gatcaru.describe.captioner import STILL_SIDE, load_captioner
from gatcaru.jobs.watched import looks_of, watch
from gatcaru.media.picture import stills
from gatcaru.media.source import probe
from gatcaru.scenes.boundaries import pieces
from gatcaru.scenes.stills import best_still, is_black
from gatcaru.streams import Streams
from gatcaru.times import Span

_PIECE_S = 20.0

_loaded = lru_cache(1)(load_captioner)  # A worker loads it once, for all its videos.


def scene_stills(video: Path, spans: Sequence[Span]) -> Iterator[np.ndarray]:
    """The frame that a summary would show the captioner, for each span in any order."""
    source = probe(video)
    watched = watch(source)
    times_s = [best_still(watched.trace, watched.murky, span) for span in spans]
    ordered = sorted(set(times_s))
    pictures = dict(zip(ordered, stills(source, ordered, STILL_SIDE), strict=True))
    return (pictures[time_s] for time_s in times_s)


def distil_captions(
    video: Path, streams: Streams, captioner: str, device: str
) -> tuple[Caption, ...]:
    """A model-labelled caption for each of a video's scenes."""
    source = probe(video)
    watched = watch(source)
    spans = pieces(watched.scene_edges(looks_of(streams), streams.edges_s), _PIECE_S)
    times_s = {span: best_still(watched.trace, watched.murky, span) for span in spans}
    times_s = {span: t for span, t in times_s.items() if not is_black(watched.trace, t)}
    written = _loaded(captioner, device).describe(stills(source, [*times_s.values()], STILL_SIDE))
    return tuple(
        Caption(text, *span, model_labelled=True)
        for span, text in zip(times_s, written, strict=True)
        if text
    )
