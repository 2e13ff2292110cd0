"""One pass over a video, which gives its features, frame statistics and scenes."""

from dataclasses import dataclass

import numpy as np

from gatcaru.analysis.cache import Arrays, Header, Layer, pack_fields
from gatcaru.analysis.shots import Shots
from gatcaru.config.features import FeatureConfig
from gatcaru.features import siglip
from gatcaru.features.extractor import Extractor
from gatcaru.features.loudness import Loudness, LoudnessMeter
from gatcaru.hub import REVISIONS
from gatcaru.media.source import Source
from gatcaru.model.likeness import step_embeddings
from gatcaru.progress import Progress, silent
from gatcaru.scenes.statistics import FrameMeter, FrameStatistics
from gatcaru.streams import Streams
from gatcaru.tensorfile import prefixed, under


@dataclass(frozen=True)
class Analysis:
    """What decoding a video tells, whichever model then scores it. Times are in seconds."""

    streams: Streams
    statistics: FrameStatistics
    loudness: Loudness
    embeddings: np.ndarray  # (steps, size), of unit length: steps that look alike are close
    frame_times_s: np.ndarray
    cuts_s: np.ndarray
    scene_edges_s: np.ndarray  # from 0 to the duration
    unusable: np.ndarray  # (n, 2): spans that are black, fading or damaged
    decode_warnings: list[str]

    @property
    def duration_s(self) -> float:
        """How long the video lasts."""
        return float(self.streams.edges_s[-1])


def full_extractor(features: FeatureConfig, device: str) -> Extractor:
    """An extractor of every stream that the settings allow, so that any model can use its work."""
    return Extractor(features, names=("semantic", "sound", "loudness", "likeness"), device=device)


def analyse(source: Source, extractor: Extractor, progress: Progress = silent) -> Analysis:
    """Decode a video once, and find its scenes."""
    frames, sound = FrameMeter(), LoudnessMeter()
    streams, scanned = extractor.extract(
        source, on_thumbnail=frames.feed, on_sound=sound.feed, progress=progress
    )
    shots, embeddings = Shots(source, frames.statistics(), scanned), step_embeddings(streams)
    return Analysis(
        streams=streams,
        statistics=shots.statistics,
        loudness=sound.loudness(),
        embeddings=embeddings,
        frame_times_s=scanned.frame_times_s,
        cuts_s=np.array(shots.cuts_s, float),
        scene_edges_s=shots.scene_edges(embeddings, streams.edges_s),
        unusable=shots.unusable,
        decode_warnings=scanned.decode_warnings,
    )


def decoding_settings(features: FeatureConfig) -> object:
    """The settings that bear on an analysis. Models that agree in these share it."""
    models = [features.backbone, *([siglip.MODEL] if features.siglip else [])]
    revisions = [features.revision(name) or REVISIONS.get(name) for name in models]
    return features.model_dump(exclude={"speech", "revisions"}), revisions


def _pack(analysis: Analysis) -> tuple[Header, Arrays]:
    own = {name: x for name, x in vars(analysis).items() if isinstance(x, np.ndarray)}
    return {"decode_warnings": analysis.decode_warnings}, {
        "edges_s": analysis.streams.edges_s,
        **prefixed("streams/", analysis.streams.arrays),
        **pack_fields("statistics/", analysis.statistics),
        **pack_fields("loudness/", analysis.loudness),
        **prefixed("analysis/", own),
    }


def _unpack(header: Header, arrays: Arrays) -> Analysis:
    return Analysis(
        streams=Streams(arrays["edges_s"], under("streams/", arrays)),
        statistics=FrameStatistics(**under("statistics/", arrays)),
        loudness=Loudness(**under("loudness/", arrays)),
        **under("analysis/", arrays),
        **header,
    )


FEATURES = Layer("features", _pack, _unpack)
