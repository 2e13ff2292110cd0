"""A video's tracks, its clock and what else is known from its first frame."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from gatcaru.errors import GatcaruError
from gatcaru.media import tags
from gatcaru.media.clock import MATROSKA, MPEG_STREAMS, StreamClock, ends_as_stated
from gatcaru.media.colour import assume_matrix
from gatcaru.media.container import open_container
from gatcaru.media.gops import NalReader
from gatcaru.times import Span

MAX_DURATION_S = 24 * 3600
MAX_PIXELS = 8192 * 4320


@dataclass(frozen=True)
class Source:
    """A video that has been opened once and has a picture."""

    path: Path
    video_index: int
    audio_index: int | None
    first_frame_s: float
    """The first frame's timestamp, which is time 0."""
    origin_s: float
    """Time 0 for sound and subtitles. It differs only in AVI, whose frames are stamped late."""
    frame_s: float
    """How long a frame usually lasts."""
    header_s: float | None
    """The picture's duration according to the file's header, which may be missing or wrong."""
    container: str
    """FFmpeg's name for the file's format."""
    pixel_aspect: float
    skippable: bool
    """Whether frames that no other refers to can be left undecoded without harm."""
    nal_reader: NalReader | None
    """Reads the headers of the picture's packets, if it is `skippable`."""
    size: tuple[int, int]
    """Width and height of the first frame as it is shown: upright, in square pixels."""
    matrix: int
    """FFmpeg's number for the first frame's colour matrix."""
    audio_tracks: int
    """How many sound tracks the file has."""
    audio_track: int | None
    """The sound track in use, counted from 1."""
    mixed_index: int | None
    """The stream of a second sound track, which is mixed into the cut."""
    title: str | None
    created: datetime | None
    """When it was shot, with a time zone."""
    timecode: str | None
    """The first frame's timecode, as `01:00:00:00`, or `01:00:00;00` if it drops frames."""
    reel: str | None
    """The name that the camera gave its card or tape."""

    @cached_property
    def clock(self) -> StreamClock | None:
        """Its parts and keyframes, where its own index won't do. This may read the whole file."""
        if self.container not in (*MPEG_STREAMS, MATROSKA):
            return None
        with open_container(self.path) as container:
            if self.container == MATROSKA and ends_as_stated(container, self.video_index):
                return None
        with open_container(self.path) as container:
            clock = StreamClock(container, self.video_index, self.frame_s)
        return clock if self.container in MPEG_STREAMS or len(clock.parts) > 1 else None

    @property
    def stated_s(self) -> float | None:
        """The picture's duration as far as it is known without decoding."""
        return self.clock.parts[-1].end_s - self.first_frame_s if self.clock else self.header_s


Piece = tuple[Source, Span]
"""A stretch of a video, on its own clock."""


def probe(path: Path, audio_track: int | None = None, mixed_track: int | None = None) -> Source:
    """Open a video, choose its tracks and read its tags.

    Args:
        path: A local video file.
        audio_track: The sound track to use, counted from 1. By default, the file's own choice.
        mixed_track: A second sound track, which is mixed into the cut.

    Returns:
        What the other functions of `media` need to read the video.

    Example:
        >>> probe(Path("trip.mp4")).audio_tracks
        1
    """
    with open_container(path) as container:
        pictures = [
            stream
            for stream in container.streams.video
            if stream.codec_context and not stream.disposition & Disposition.attached_pic
        ]
        if not pictures:
            raise GatcaruError(f"{path}: has no picture that can be decoded. Name a video file.")
        video = max(pictures, key=_is_default)
        kind = container.format.name
        header_s = None if kind in MPEG_STREAMS else _stated_duration(container, video)
        codec = video.codec_context
        check_limits(path, codec.width * codec.height, header_s or 0)
        rate = video.guessed_rate or video.average_rate
        aspect = video.sample_aspect_ratio or codec.sample_aspect_ratio
        first = _first_frame(container, video, path)
        assume_matrix(first)
        first_frame_s = timestamp_s(first, video) or 0.0
        sounds = [stream for stream in container.streams.audio if stream.codec_context]
        audio = _track(sounds, path, audio_track)
        mixed = None if mixed_track is None else _track(sounds, path, mixed_track)
        size = round(first.width * float(aspect or 1)), first.height
        origin_s = _start_s(video) if kind == "avi" else first_frame_s
        skippable = codec.name in ("h264", "hevc") and kind != "avi" and not first.interlaced_frame
        return Source(
            path=path,
            video_index=video.index,
            audio_index=audio.index if audio else None,
            first_frame_s=first_frame_s,
            origin_s=origin_s,
            frame_s=1 / float(rate) if rate and float(rate) <= 480 else 1 / 30,
            header_s=header_s and header_s - max(0, origin_s - _start_s(video)),
            container=kind,
            pixel_aspect=float(aspect) if aspect else 1.0,
            skippable=skippable,
            nal_reader=NalReader.of(codec) if skippable else None,
            size=size[::-1] if tags.orientation(first)[0] else size,
            matrix=first.colorspace,
            audio_tracks=len(sounds),
            audio_track=sounds.index(audio) + 1 if audio else None,
            mixed_index=mixed.index if mixed and mixed is not audio else None,
            title=tags.title(container),
            created=tags.creation_time(container, video),
            timecode=tags.start_timecode(container, video),
            reel=tags.reel_name(container),
        )


def check_limits(path: Path, pixels: int, duration_s: float) -> None:
    """Refuse a video beyond the stated limits."""
    if pixels > MAX_PIXELS:
        raise GatcaruError(f"{path}: has frames larger than 8K (8192x4320). Scale it down first.")
    if duration_s > MAX_DURATION_S:
        raise GatcaruError(f"{path}: is longer than 24 hours. Split it first.")


def timestamp_s(frame: av.VideoFrame, stream: av.VideoStream) -> float | None:
    """When a frame is shown, on the file's own clock."""
    # AVI stores no presentation times; the decoder's output is in order, and so are these.
    ticks = frame.dts if stream.container.format.name == "avi" else frame.pts
    return None if ticks is None or not stream.time_base else ticks * float(stream.time_base)


def _is_default(stream: av.stream.Stream) -> bool:
    return bool(stream.disposition & Disposition.default)


def _track(sounds: list[av.AudioStream], path: Path, track: int | None) -> av.AudioStream | None:
    if track is None:
        return max(sounds, key=_is_default, default=None)
    if not 1 <= track <= len(sounds):
        raise GatcaruError(
            f"{path}: has {len(sounds)} sound tracks, counted from 1, so no track {track}. "
            "Choose another --audio-track."
        )
    return sounds[track - 1]


def _start_s(video: av.VideoStream) -> float:
    return (video.start_time or 0) * float(video.time_base or 0)


def _stated_duration(container: InputContainer, video: av.VideoStream) -> float | None:
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", video.metadata.get("DURATION", "")):
        return int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3]) - _start_s(video)
    if video.duration and video.time_base:
        return video.duration * float(video.time_base)
    return container.duration / av.time_base if container.duration else None


def _first_frame(container: InputContainer, video: av.VideoStream, path: Path) -> av.VideoFrame:
    with suppress(av.FFmpegError):
        for packet in container.demux(video):
            with suppress(av.FFmpegError):
                if frames := packet.decode():
                    return frames[0]
    raise GatcaruError(f"{path}: has no frame that can be decoded. Copy or download it again.")
