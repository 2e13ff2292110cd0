"""The cut's sound: its tracks mixed, its sources evened in loudness, its joins faded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import cast

import av
import numpy as np
from av.filter import Graph

from gatcaru.media.sound import sound_in
from gatcaru.media.source import Piece, Source
from gatcaru.times import Span

RATE = 48000

_BLOCK = RATE // 10
_FADE_S = 0.01  # At a join: too short to hear, long enough not to click.
_TARGETS_LUFS = (-23, -16)  # From broadcasting's level to that of streaming.
_QUIET_LUFS = (-56, -46)  # Sound is not raised below the first, and fully only above the second.
_MOST_GAIN_DB = 24
_LIMITER = "limit=0.84:level=false:latency=true"  # AAC's peaks overshoot a little.
# BS.1770's two filters at 48 kHz, each as a numerator and a denominator.
_K_WEIGHTING = (
    (
        (1.53512485958697, -2.69169618940638, 1.19839281085285),
        (1, -1.69065929318241, 0.73248077421585),
    ),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)


def mixed_sound(pieces: Sequence[Piece]) -> Iterator[av.AudioFrame]:
    """The pieces' sound, end to end, in stereo at `RATE`. One track of one video is unchanged."""
    gains = _gains(pieces)
    frames = _frames(pieces, gains)
    may_clip = any(gain > 1 or source.mixed_index is not None for source, gain in gains.items())
    return _limited(frames) if may_clip else frames


def loudness_lufs(blocks: Iterable[np.ndarray]) -> float:
    """BS.1770's gated loudness of stereo blocks of 0.1 s; -70 for silence."""
    weights = np.full(_BLOCK // 2 + 1, 2 / _BLOCK**2)
    for above, below in _K_WEIGHTING:
        weights *= np.abs(np.fft.rfft(above, _BLOCK) / np.fft.rfft(below, _BLOCK)) ** 2
    tenths = [(np.abs(np.fft.rfft(block, _BLOCK)) ** 2 * weights).sum() for block in blocks]
    powers = np.convolve(tenths or [0], np.full(4, 0.25), "valid") * 10**-0.0691
    powers = powers[powers > 1e-7]
    return float(10 * np.log10(powers[powers > powers.mean() / 10].mean())) if len(powers) else -70


def _gains(pieces: Sequence[Piece]) -> dict[Source, float]:
    """A factor for each video, which brings its kept sound to the level of the typical one."""
    spans = defaultdict(list)
    for source, span in pieces:
        spans[source].append(span)
    if len(spans) == 1:
        return dict.fromkeys(spans, 1.0)
    levels = np.array(
        [
            loudness_lufs(block for span in own for block in _blocks(source, span))
            for source, own in spans.items()
        ]
    )
    audible = levels[levels > _QUIET_LUFS[0]]
    target = np.clip(np.median(audible) if len(audible) else 0, *_TARGETS_LUFS)
    gains_db = np.minimum(target - levels, _MOST_GAIN_DB) * np.interp(levels, _QUIET_LUFS, (0, 1))
    return dict(zip(spans, (10 ** (gains_db / 20)).tolist(), strict=True))


def _blocks(source: Source, span: Span) -> Iterator[np.ndarray]:
    """A span's tracks, added up, in blocks of `_BLOCK` samples."""
    tracks = [
        _evenly(sound_in(source, span, RATE, "stereo", mixed=mixed))
        for mixed in (False, True)[: 1 + (source.mixed_index is not None)]
    ]
    return (np.sum(blocks, axis=0) for blocks in zip(*tracks, strict=True))


def _evenly(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    rest = np.zeros((2, 0), np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block], axis=1)
        while rest.shape[1] >= _BLOCK:
            yield rest[:, :_BLOCK]
            rest = rest[:, _BLOCK:]
    if rest.size:
        yield rest


def _frames(pieces: Sequence[Piece], gains: dict[Source, float]) -> Iterator[av.AudioFrame]:
    written = 0
    for source, span in pieces:
        position, total = 0, (span[1] - span[0]) * RATE
        for block in _blocks(source, span):
            at = position + np.arange(block.shape[1])
            fade = np.clip(np.minimum(at, total - at) / (_FADE_S * RATE), 0, 1)
            samples = np.ascontiguousarray(block * (fade * gains[source]), np.float32)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), written
            position += frame.samples
            written += frame.samples
            yield frame


def _limited(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    graph = Graph()
    layout = f"sample_rate={RATE}:sample_fmt=fltp:channel_layout=stereo:time_base=1/{RATE}"
    nodes = [("abuffer", layout), ("alimiter", _LIMITER), ("abuffersink", None)]
    graph.link_nodes(*(graph.add(*node) for node in nodes)).configure()
    for frame in chain(frames, [None]):
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield cast(av.AudioFrame, graph.pull())
