"""Frames as a viewer should see them: upright, undistorted, progressive, in standard range."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorRange, ColorTrc, VideoReformatter

from gatcaru.media.seek import frames_in
from gatcaru.media.source import Source
from gatcaru.media.tags import orientation
from gatcaru.times import Span

_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_THUMBNAIL_SIZE = (64, 36)

Filter = tuple[str, str | None]


def display_size(source: Source, frame: av.VideoFrame, box: tuple[int, int]) -> tuple[int, int]:
    """Even width and height of the upright picture, shrunk to fit a (long, short) box."""
    width, height = frame.width * source.pixel_aspect, float(frame.height)
    if orientation(frame)[0]:
        width, height = height, width
    scale = min(1, box[0] / max(width, height), box[1] / min(width, height))
    return max(2, round(width * scale) // 2 * 2), max(2, round(height * scale) // 2 * 2)


def is_hdr(frame: av.VideoFrame) -> bool:
    """Whether the frame needs tone mapping."""
    return frame.color_trc in _HDR


class FrameConverter:
    """Turns decoded frames into pictures of one size and pixel format.

    A frame of another shape is squashed, or with `pad` fitted between black bars.
    """

    def __init__(
        self, source: Source, size: tuple[int, int], pixels: str = "rgb24", *, pad: bool = False
    ) -> None:
        self.source, self.size, self.pixels, self.pad = source, size, pixels, pad
        self._graphs: dict[tuple[object, ...], Graph] = {}
        self._turn: tuple[bool, bool, bool] | None = None

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        kind = (frame.width, frame.height, frame.format.name, frame.interlaced_frame, is_hdr(frame))
        self._turn = self._turn or orientation(frame)
        plain = not any(self._turn) and frame.color_range != ColorRange.JPEG
        if (
            plain
            and kind == (*self.size, self.pixels, False, False)
            and self.source.pixel_aspect == 1
        ):
            return frame  # Most videos, on their way into the cut.
        if kind not in self._graphs:  # Building a graph that tone-maps takes seconds.
            self._graphs[kind] = _graph(frame, self._filters(frame, *self._turn))
        self._graphs[kind].vpush(frame)
        return self._graphs[kind].vpull()

    def _filters(
        self, frame: av.VideoFrame, swap: bool, mirror: bool, flip: bool
    ) -> Iterator[Filter]:
        width, height = self.size
        if self.pad:
            aspect = (frame.width * self.source.pixel_aspect / frame.height) ** (-1 if swap else 1)
            if abs(aspect * height / width - 1) > 0.03:
                width, height = (
                    max(2, round(side) // 2 * 2)
                    for side in (min(width, height * aspect), min(height, width / aspect))
                )
        if frame.interlaced_frame:
            # Keeps one field and interpolates the other, so it needs no neighbouring frames.
            yield "field", "top"
        shape = f"{height}:{width}" if swap else f"{width}:{height}"
        method = "area" if self.pixels == "rgb24" else "bicubic"
        if is_hdr(frame):
            yield "scale", f"{shape}:flags={method}"
            standard = "out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709"
            yield "scale", f"{standard}:intent=perceptual:out_range=tv"
        else:
            yield "scale", f"{shape}:flags={method}:out_range=tv"
        yield "format", self.pixels
        if swap:
            yield "transpose", "cclock_flip"
        if mirror:
            yield "hflip", None
        if flip:
            yield "vflip", None
        if (width, height) != self.size:
            yield "pad", f"{self.size[0]}:{self.size[1]}:-1:-1"
        yield "setsar", "1"


class Thumbnailer:
    """Makes the tiny picture in which changes of shot are sought, as cheaply as can be."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        """(36, 64, 3) RGB, as stored: neither turned nor tone-mapped."""
        return self._reformatter.reformat(
            frame, *_THUMBNAIL_SIZE, "rgb24", interpolation="FAST_BILINEAR", threads=1
        ).to_ndarray()


def stills(source: Source, times_s: Sequence[float], side: int) -> Iterator[np.ndarray]:
    """The RGB picture on screen at each of the rising times, at most `side` wide and high."""
    convert = None
    for _, shown in frames_in(source, [(time_s, time_s) for time_s in times_s]):
        convert = convert or FrameConverter(
            source, display_size(source, shown.frame, (side, side)), pad=True
        )
        yield np.ascontiguousarray(convert(shown.frame).to_ndarray())


def thumbnails(source: Source, spans: Sequence[Span]) -> Iterator[tuple[int, float, np.ndarray]]:
    """Every frame of each span, tiny, with the span's index and the frame's time."""
    thumbnail = Thumbnailer()
    for index, shown in frames_in(source, spans):
        yield index, shown.start_s, thumbnail(shown.frame)


def _graph(frame: av.VideoFrame, filters: Iterator[Filter]) -> Graph:
    graph = Graph()
    layout = (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:pixel_aspect=1/1:"
        f"time_base={Fraction(1, 90000)}:colorspace={frame.colorspace}:range={frame.color_range}"
    )
    nodes = [("buffer", layout), *filters, ("buffersink", None)]
    graph.link_nodes(*(graph.add(name, arguments) for name, arguments in nodes)).configure()
    return graph
