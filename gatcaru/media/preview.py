"""Playing any video in a browser: as it is where that may work, or else in short segments."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from heapq import merge
from io import BytesIO

import av

from gatcaru.media import mix
from gatcaru.media.container import open_container
from gatcaru.media.cut import picture_packets, video_stream
from gatcaru.media.packets import played_at_s
from gatcaru.media.source import Piece, Source
from gatcaru.times import Span, split_span

SEGMENT_S = 3.2
"""A whole number of AAC frames, so that the sound of one segment joins that of the next."""

SEGMENT_TYPE = 'video/mp4; codecs="avc1.4d401f, mp4a.40.2"'

_RESOLUTION = 540
_MARGIN_S = 0.064  # Three AAC frames, encoded on each side of a segment and then dropped.
_CONTAINERS = {"mov": "video/mp4", "matroska": "video/webm"}
_SOUND_CODECS = ("aac", "mp3", "opus", "vorbis", "flac")
_PICTURE_CODECS = ("h264", "hevc", "vp8", "vp9", "av1")
_FRAGMENTED = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}


class _SteadyStream(Source):
    """An MPEG-TS file whose own timestamps can be sought."""

    clock = None


def browser_type(source: Source) -> str | None:
    """The media type under which to offer the file itself to a browser.

    It is None where a browser would refuse the file, or would play it without complaint but
    wrongly: silent, from another track or on another clock. Whether a browser has the picture's
    codec only its player can tell.
    """
    if (kind := _CONTAINERS.get(source.container.split(",")[0])) is None or source.clock:
        return None
    with open_container(source.path) as container:
        pictures, sounds = container.streams.video, container.streams.audio
        suits = (
            len(pictures) == 1
            and pictures[0].codec_context.codec.canonical_name in _PICTURE_CODECS
            and len(sounds) == source.audio_tracks <= 1
            and all(s.codec_context.codec.canonical_name in _SOUND_CODECS for s in sounds)
            and abs(source.first_frame_s) < source.frame_s / 2
            and source.header_s is not None  # A file that states no length has no index either.
        )
    return kind if suits else None


def quick_to_seek(source: Source, duration_s: float) -> Source:
    """The source, freed of reading a whole MPEG-TS file before its first seek where that is safe.

    It is safe if the first and last timestamps lie the known duration apart, since the
    timestamps then neither restart nor leap.
    """
    if source.container != "mpegts":
        return source
    with open_container(source.path) as container:
        stream = container.streams[source.video_index]
        stated_s = (stream.duration or 0) * float(stream.time_base or 0)
    values = {field.name: getattr(source, field.name) for field in fields(source)}
    return _SteadyStream(**values) if abs(stated_s - duration_s) < 0.2 else source


def encode_segment(videos: Sequence[Piece], number: int) -> bytes:
    """One segment of videos that lie end to end, as fragmented H.264 and AAC starting at time 0.

    Args:
        videos: Each video, with its whole span.
        number: The segment's place, from 0. It starts at `number * SEGMENT_S`.

    Returns:
        A file of `SEGMENT_TYPE`, which a browser's Media Source Extensions accept.

    Example:
        >>> encode_segment([(probe(Path("tape.avi")), (0.0, 7200.0))], 1000)[4:8]
        b'ftyp'
    """
    span = number * SEGMENT_S, (number + 1) * SEGMENT_S
    file = BytesIO()
    with av.open(file, "w", "mp4", options=_FRAGMENTED) as output:
        video = video_stream(output, videos, _RESOLUTION)
        audio = output.add_stream("aac", mix.RATE, {"aac_coder": "fast"}, layout="stereo")
        output.start_encoding()
        pictures = picture_packets(video, _pieces(videos, span))
        for packet in merge(pictures, _sound_packets(audio, videos, span), key=played_at_s):
            output.mux(packet)
    return file.getvalue()


def _pieces(videos: Sequence[Piece], span: Span) -> list[Piece]:
    parts = split_span(span, [end_s for _, (_, end_s) in videos])
    return [(videos[index][0], own) for index, own in parts]


def _sound_packets(
    stream: av.AudioStream, videos: Sequence[Piece], span: Span
) -> Iterator[av.Packet]:
    start_s = max(0.0, span[0] - _MARGIN_S)

    def packets() -> Iterator[av.Packet]:
        position = round((start_s - span[0]) * mix.RATE)
        for piece in _pieces(videos, (start_s, span[1] + _MARGIN_S)):
            for frame in mix.mixed_sound([piece]):
                frame.pts, position = position, position + frame.samples
                yield from stream.encode(frame)
        yield from stream.encode(None)

    return (packet for packet in packets() if 0 <= played_at_s(packet) < SEGMENT_S - 0.001)
