"""What the pretrained captioner sees of a video, and the captions distilled from it."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from gatcaru.analysis.shots import detect_shots, step_embeddings
from gatcaru.captions.captioner import STILL_SIDE, Stills
from gatcaru.captions.pretrained import PretrainedCaptioner
from gatcaru.captions.table import check_captioner
from gatcaru.data.labels import Caption
from gatcaru.media.picture import stills
from gatcaru.media.source import Source, probe
from gatcaru.scenes.boundaries import pieces
from gatcaru.scenes.stills import is_black, stills_to_describe
from gatcaru.streams import Streams
from gatcaru.times import Span

_PIECE_S = 20.0


def stills_at(source: Source, scenes: Sequence[Sequence[float]]) -> Iterator[Stills]:
    """The pictures at each scene's times, which rise throughout."""
    pictures = stills(source, [*chain(*scenes)], STILL_SIDE)
    return (list(islice(pictures, len(times_s))) for times_s in scenes)


def scene_stills(video: Path, spans: Sequence[Span]) -> Iterator[Stills]:
    """The frames that a summary would show the captioner, for each span in any order."""
    source = probe(video)
    shots = detect_shots(source)
    scenes = [stills_to_describe(shots.statistics, shots.unusable, span) for span in spans]
    ordered = sorted({*chain(*scenes)})
    pictures = dict(zip(ordered, stills(source, ordered, STILL_SIDE), strict=True))
    return ([pictures[time_s] for time_s in times_s] for times_s in scenes)


def distil_captions(
    video: Path, streams: Streams, captioner: PretrainedCaptioner | str, device: str = "auto"
) -> tuple[Caption, ...]:
    """A model-labelled caption for each of a video's scenes."""
    if isinstance(captioner, str):
        captioner = PretrainedCaptioner(check_captioner(captioner), device)
    source = probe(video)
    shots = detect_shots(source)
    spans = pieces(shots.scene_edges(step_embeddings(streams), streams.edges_s), _PIECE_S)
    times_s = {span: stills_to_describe(shots.statistics, shots.unusable, span) for span in spans}
    times_s = {span: t for span, t in times_s.items() if not is_black(shots.statistics, t[0])}
    written = captioner.describe(stills_at(source, [*times_s.values()]), len(times_s))
    return tuple(
        Caption(text, *span, model_labelled=True)
        for span, text in zip(times_s, written, strict=True)
        if text
    )
