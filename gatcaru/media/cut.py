"""Writing chosen spans of a video as one H.264 and AAC file."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from heapq import merge
from itertools import accumulate, chain, groupby
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType

from gatcaru.files import atomic
from gatcaru.media.frames import TOLERANCE_S, Shown
from gatcaru.media.picture import FrameConverter, display_size
from gatcaru.media.seek import frames_in
from gatcaru.media.sound import sound_in
from gatcaru.media.source import Source
from gatcaru.progress import Progress, silent
from gatcaru.times import Cue, Span

_TICKS = 90000
_RATE = 48000
_FADE_S = 0.01  # At a join: too short to hear, long enough not to click.
_REPEAT_S = 0.2  # A held frame is repeated this often, so that players can seek into it.
# The fastest preset, with the tools put back that save the most bytes for their time.
_X264 = {
    "preset": "ultrafast",
    "crf": "22",
    "x264-params": "cabac=1:deblock=0,0",
    "forced-idr": "1",
}
_TEXT_STYLE = (
    b"[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, Alignment\n"
    b"Style: Default,Arial,16,&Hffffff,2\n"
)


Piece = tuple[Source, Span]
"""A stretch of a video, on its own clock."""


@dataclass(frozen=True)
class TextTrack:
    """A named subtitle track, on the cut's clock."""

    name: str
    cues: Sequence[Cue]
    language: str | None = None
    default: bool = False


def write_cut(
    pieces: Sequence[Piece],
    path: Path,
    *,
    chapters: Sequence[Cue] = (),
    texts: Sequence[TextTrack] = (),
    resolution: int = 1080,
    progress: Progress = silent,
) -> None:
    """Join the pieces. Frames keep their own timing; cues are on the cut's clock.

    `resolution` limits the shorter side, as in 1080p.
    """
    total_s = sum(end_s - start_s for _, (start_s, end_s) in pieces)
    source = pieces[0][0]
    frames = _retimed(pieces)
    first = next(frames)
    size = display_size(source, first[0], (resolution * 16 // 9, resolution))
    convert = FrameConverter(source, size, "yuv420p", pad=True)
    with (
        atomic(path) as partial,
        av.open(f"file:{partial}", "w", "mp4", options={"movflags": "+faststart"}) as output,
    ):
        video = _video_stream(output, convert(first[0]), source.frame_s)
        tracks = [_picture_packets(video, convert, chain([first], frames))]
        if any(source.audio_index is not None for source, _ in pieces):
            audio = output.add_stream("aac", _RATE, {"aac_coder": "fast"}, layout="stereo")
            audio.codec_context.bit_rate = 160_000
            tracks.append(_sound_packets(audio, pieces))
        for track in texts:
            text = output.add_stream("mov_text")
            text.codec_context.subtitle_header = _TEXT_STYLE
            text.time_base = Fraction(1, 1000)
            tracks.append(_text_packets(text, track.cues))
        output.set_chapters(
            [
                {
                    "id": number,
                    "start": round(cue.start_s * 1000),
                    "end": round(cue.end_s * 1000),
                    "time_base": Fraction(1, 1000),
                    "metadata": {"title": cue.text},
                }
                for number, cue in enumerate(chapters, 1)
            ]
        )
        output.start_encoding()
        for packet in merge(*tracks, key=_time_s):
            if packet.stream_index == video.index:
                progress("Cutting", _time_s(packet), total_s)
            output.mux(packet)


def _time_s(packet: av.Packet) -> float:
    return (packet.pts or 0) * float(packet.time_base or 0)


def _retimed(
    pieces: Sequence[Piece],
) -> Iterator[tuple[av.VideoFrame, int, int, bool]]:
    """Each frame with its start and end in ticks of the cut, and whether it opens a span."""
    spans = [span for _, span in pieces]
    offsets_s = list(accumulate((end_s - start_s for start_s, end_s in spans), initial=0.0))
    now, opened = 0, -1
    for index, shown in _frames(pieces):
        start_s, end_s = spans[index]
        until_s = shown.end_s if shown.end_s < end_s - TOLERANCE_S else end_s
        until = round((until_s - start_s + offsets_s[index]) * _TICKS)
        repeats = max(1, int((until - now) / _TICKS / _REPEAT_S))
        for tick in np.linspace(now, until, repeats + 1)[1:].round().astype(int).tolist():
            if tick > now:
                yield shown.frame, now, tick, index != opened
                now, opened = tick, index


def _frames(pieces: Sequence[Piece]) -> Iterator[tuple[int, Shown]]:
    first = 0
    for source, group in groupby(pieces, lambda piece: piece[0]):
        spans = [span for _, span in group]
        yield from ((first + index, shown) for index, shown in frames_in(source, spans))
        first += len(spans)


def _video_stream(output: OutputContainer, like: av.VideoFrame, frame_s: float) -> av.VideoStream:
    rate = Fraction(1 / frame_s).limit_denominator(1001)
    stream = output.add_stream("libx264", rate, dict(_X264))
    codec = stream.codec_context
    codec.width, codec.height, codec.pix_fmt = like.width, like.height, "yuv420p"
    codec.thread_type = "FRAME"
    stream.time_base = codec.time_base = Fraction(1, _TICKS)
    codec.colorspace, codec.color_range = like.colorspace, like.color_range
    codec.color_primaries, codec.color_trc = like.color_primaries, like.color_trc
    return stream


def _picture_packets(
    stream: av.VideoStream,
    convert: FrameConverter,
    frames: Iterator[tuple[av.VideoFrame, int, int, bool]],
) -> Iterator[av.Packet]:
    durations: dict[int | None, int] = {}

    def encode(picture: av.VideoFrame | None) -> Iterator[av.Packet]:
        for packet in stream.encode(picture):
            packet.duration = durations.pop(packet.pts)
            yield packet

    for frame, start, end, opens in frames:
        picture = convert(frame)
        picture.pts, picture.time_base = start, Fraction(1, _TICKS)
        picture.pict_type = PictureType.I if opens else PictureType.NONE
        durations[start] = end - start
        yield from encode(picture)
    yield from encode(None)


def _sound_packets(stream: av.AudioStream, pieces: Sequence[Piece]) -> Iterator[av.Packet]:
    written = 0
    for source, span in pieces:
        position, total = 0, (span[1] - span[0]) * _RATE
        for block in sound_in(source, span, _RATE, "stereo"):
            at = position + np.arange(block.shape[1])
            gain = np.clip(np.minimum(at, total - at) / (_FADE_S * _RATE), 0, 1)
            samples = np.ascontiguousarray(block * gain, np.float32)
            frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = _RATE, Fraction(1, _RATE), written
            position += frame.samples
            written += frame.samples
            yield from stream.encode(frame)
    yield from stream.encode(None)


def _text_packets(stream: av.stream.Stream, cues: Sequence[Cue]) -> Iterator[av.Packet]:
    for cue in cues:
        text = cue.text[:4000].encode()
        packet = av.Packet(struct.pack(">H", len(text)) + text)  # 3GPP timed text.
        packet.stream, packet.time_base = stream, Fraction(1, 1000)
        packet.pts = packet.dts = round(cue.start_s * 1000)
        packet.duration = round(cue.end_s * 1000) - packet.pts
        yield packet
