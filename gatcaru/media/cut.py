"""Writing pieces of one or more videos as one H.264 and AAC file."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from fractions import Fraction
from heapq import merge
from itertools import accumulate, chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

from gatcaru.files import atomic
from gatcaru.media import mix
from gatcaru.media.colour import BT470BG, BT601, BT709
from gatcaru.media.frames import TOLERANCE_S
from gatcaru.media.packets import played_at_s
from gatcaru.media.parts import in_parts
from gatcaru.media.picture import FrameConverter, fitted
from gatcaru.media.seek import frames_in
from gatcaru.media.source import Piece, Source
from gatcaru.media.text_tracks import TextTrack, add_text_stream, set_defaults, text_packets
from gatcaru.progress import Progress, silent
from gatcaru.threads import read_ahead
from gatcaru.times import Cue

_TICKS = 90000
_REPEAT_S = 0.2  # A held frame is repeated this often, so that players can seek into it.
# The fastest preset, with the tools put back that save the most bytes for their time.
_X264 = {
    "preset": "ultrafast",
    "crf": "22",
    "x264-params": "cabac=1:deblock=0,0",
    "forced-idr": "1",
    "a53cc": "0",  # Broadcast captions lag, so they would quote what was cut.
}
_SETTINGS = (
    *("width", "height", "pix_fmt", "framerate", "time_base", "flags"),
    *("colorspace", "color_range", "color_primaries", "color_trc"),
)
_PART_S = 30  # The most that one thread encodes ahead.
_SOUND_PACKETS = 1000  # About 20 s, which are encoded beside the picture.

_Picture = tuple[av.VideoFrame, float, bool]
"""A picture, when it ends on the cut's clock, and whether it opens a piece."""


def write_cut(
    pieces: Sequence[Piece],
    path: Path,
    *,
    chapters: Sequence[Cue] = (),
    texts: Sequence[TextTrack] = (),
    resolution: int = 1080,
    progress: Progress = silent,
) -> None:
    """Join pieces of videos into an MP4 file. None of the videos' tags are copied.

    Frames keep their own timing. Only a few videos are open at a time.

    Args:
        pieces: What to play. Neighbouring pieces of one video are in order and do not overlap.
        path: The file to write.
        chapters: Titles, on the cut's clock.
        texts: Subtitle tracks, on the cut's clock. Those without cues are left out.
        resolution: The most pixels on the shorter side, as in 1080p.
        progress: Told how many seconds have been written.

    Example:
        >>> source = probe(Path("trip.mp4"))
        >>> write_cut([(source, (3.0, 5.5)), (source, (9.0, 12.0))], Path("cut.mp4"))
    """
    total_s = sum(end_s - start_s for _, (start_s, end_s) in pieces)
    with atomic(path) as partial:
        with (
            av.open(f"file:{partial}", "w", "mp4", options={"movflags": "+faststart"}) as output,
            ExitStack() as work,
        ):
            video = video_stream(output, pieces, resolution)
            sound: Iterator[av.Packet] = iter(())
            if any(source.audio_index is not None for source, _ in pieces):
                audio = output.add_stream("aac", mix.RATE, layout="stereo")
                audio.codec_context.bit_rate = 160_000
                frames = chain(mix.mixed_sound(pieces), [None])
                sound = chain.from_iterable(map(audio.encode, frames))
            tracks, defaults = [], {}
            for track in texts:
                if track.cues:
                    stream = add_text_stream(output, track)
                    tracks.append(text_packets(stream, track.cues))
                    defaults[stream.index] = track.default
            _set_chapters(output, chapters)
            output.start_encoding()
            sound = work.enter_context(read_ahead(sound, _SOUND_PACKETS))
            pictures = work.enter_context(closing(picture_packets(video, pieces)))
            for packet in merge(pictures, sound, *tracks, key=played_at_s):
                if packet.stream_index == video.index:
                    progress("Cutting", played_at_s(packet), total_s)
                output.mux(packet)
        set_defaults(partial, defaults)


def main_source(pieces: Sequence[Piece]) -> Source:
    """The video that plays longest among those of the shape that plays longest."""

    def shape(source: Source) -> float:
        return round(source.size[0] / source.size[1], 1)

    played_s: dict[Source | float, float] = defaultdict(float)
    for source, (start_s, end_s) in pieces:
        played_s[source] += end_s - start_s
        played_s[shape(source)] += end_s - start_s
    sources = (source for source, _ in pieces)
    return max(sources, key=lambda source: (played_s[shape(source)], played_s[source]))


def _set_chapters(output: OutputContainer, chapters: Sequence[Cue]) -> None:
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


def video_stream(
    output: OutputContainer, pieces: Sequence[Piece], resolution: int
) -> av.VideoStream:
    """Add H.264 in the main video's shape, as sharp as the sharpest video, up to `resolution`."""
    main = main_source(pieces)
    scale = max(min(source.size) for source, _ in pieces) / min(main.size)
    size = (main.size[0] * scale, main.size[1] * scale)
    rate = Fraction(1 / main.frame_s).limit_denominator(1001)
    stream = output.add_stream("libx264", rate, dict(_X264))
    codec = stream.codec_context
    codec.width, codec.height = fitted(size, (resolution * 16 // 9, resolution))
    codec.pix_fmt, codec.thread_count = "yuv420p", 1  # This encoder only writes the header.
    stream.time_base = codec.time_base = Fraction(1, _TICKS)
    # Standard definition keeps its matrix, which also suits the players that ignore the tag.
    keeps_matrix = main.matrix in (BT601, BT470BG) and scale == 1
    codec.colorspace, codec.color_range = main.matrix if keeps_matrix else BT709, ColorRange.MPEG
    codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    return stream


def picture_packets(stream: av.VideoStream, pieces: Sequence[Piece]) -> Generator[av.Packet]:
    """The pieces' frames, end to end, encoded for a stream from `video_stream`.

    Each piece begins with a keyframe, so encoders that are alike can work on several at once.
    """
    lengths_s = [end_s - start_s for _, (start_s, end_s) in pieces]
    starts_s = [*accumulate(lengths_s, initial=0.0)]
    settings = {name: getattr(stream.codec_context, name) for name in _SETTINGS}

    def encode(own: slice, threads: int) -> Iterator[av.Packet]:
        codec = cast(av.VideoCodecContext, av.CodecContext.create("libx264", "w"))
        for name, value in settings.items():
            setattr(codec, name, value)
        codec.options, codec.thread_type, codec.thread_count = dict(_X264), "FRAME", threads
        start_s = starts_s[own.start]
        return _encode(codec, _pictures(codec, pieces[own], start_s, threads), start_s)

    for packet in in_parts(pieces, encode, lengths_s, _PART_S):
        packet.stream = stream
        yield packet


def _encode(
    codec: av.VideoCodecContext, pictures: Iterator[_Picture], start_s: float
) -> Iterator[av.Packet]:
    durations: dict[int | None, int] = {}

    def encode(picture: av.VideoFrame | None) -> Iterator[av.Packet]:
        for packet in codec.encode(picture):
            packet.duration = durations.pop(packet.pts)
            yield packet

    now = round(start_s * _TICKS)
    for picture, end_s, opens in pictures:
        until = round(end_s * _TICKS)
        repeats = max(1, int((until - now) / _TICKS / _REPEAT_S))
        for tick in np.linspace(now, until, repeats + 1)[1:].round().astype(int).tolist():
            if tick > now:
                picture.pts, picture.time_base = now, Fraction(1, _TICKS)
                picture.pict_type = PictureType.I if opens else PictureType.NONE
                durations[now], now, opens = tick - now, tick, False
                yield from encode(picture)
    yield from encode(None)


def _pictures(
    codec: av.VideoCodecContext, pieces: Sequence[Piece], offset_s: float, threads: int
) -> Iterator[_Picture]:
    size = codec.width, codec.height
    for source, own in groupby(pieces, itemgetter(0)):
        spans = [span for _, span in own]
        convert = FrameConverter(source, size, "yuv420p", pad=True, matrix=codec.colorspace)
        for index, frames in groupby(frames_in(source, spans, threads), itemgetter(0)):
            start_s, end_s = spans[index]
            for number, (_, shown) in enumerate(frames):
                until_s = shown.end_s if shown.end_s < end_s - TOLERANCE_S else end_s
                yield convert(shown.frame), offset_s + (until_s - start_s), not number
            offset_s += end_s - start_s
