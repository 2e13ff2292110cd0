"""Frames as a viewer should see them: upright, undistorted, progressive, in standard range."""

from collections.abc import Iterator, Sequence

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorRange, VideoReformatter

from gatcaru.media.colour import BT709, needs_table
from gatcaru.media.graph import COLOUR_TABLE, Filter, filter_graph
from gatcaru.media.parts import in_parts
from gatcaru.media.seek import frames_in
from gatcaru.media.source import Source
from gatcaru.media.tags import orientation
from gatcaru.times import Span

_THUMBNAIL_SIZE = (64, 36)
_PART_BYTES, _PART_S = 20_000_000, 20  # The most stills and thumbnails that one thread makes ahead.
_STRETCH = 0.015  # Nobody sees this much, and it spares bars of a pixel or two.


def fitted(size: tuple[float, float], box: tuple[int, int]) -> tuple[int, int]:
    """An even width and height in the shape of `size`, shrunk to fit a (long, short) box."""
    scale = min(1, box[0] / max(size), box[1] / min(size))
    return max(2, round(size[0] * scale) // 2 * 2), max(2, round(size[1] * scale) // 2 * 2)


class FrameConverter:
    """Turns decoded frames into pictures of one size and pixel format.

    A frame of another shape is squashed, or with `pad` fitted between black bars. YUV pictures
    get the limited range and the matrix `matrix`.
    """

    def __init__(
        self,
        source: Source,
        size: tuple[int, int],
        pixels: str = "rgb24",
        *,
        pad: bool = False,
        matrix: int = BT709,
    ) -> None:
        self.source, self.size, self.pixels = source, size, pixels
        self.pad, self.matrix = pad, matrix
        self._kind: tuple[object, ...] = ()
        self._graph: Graph | None = None
        self._turn: tuple[bool, bool, bool] | None = None

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        self._turn = self._turn or orientation(frame)
        layout = (frame.width, frame.height, frame.format.name, frame.colorspace)
        special = (frame.interlaced_frame, frame.color_range == ColorRange.JPEG, needs_table(frame))
        plain = not any(self._turn + special) and self.source.pixel_aspect == 1
        if plain and layout == (*self.size, self.pixels, self.matrix):
            return frame  # Most videos, on their way into the cut.
        kind = (*layout, *special, frame.color_trc, frame.color_primaries)
        if not self._graph or kind != self._kind:
            self._graph, self._kind = filter_graph(frame, self._filters(frame, *self._turn)), kind
        self._graph.vpush(frame)
        return self._graph.vpull()

    def _filters(
        self, frame: av.VideoFrame, swap: bool, mirror: bool, flip: bool
    ) -> Iterator[Filter]:
        width, height = self.size
        if self.pad:
            aspect = (frame.width * self.source.pixel_aspect / frame.height) ** (-1 if swap else 1)
            if abs(aspect * height / width - 1) > _STRETCH:
                width, height = (
                    max(2, round(side) // 2 * 2)
                    for side in (min(width, height * aspect), min(height, width / aspect))
                )
        if frame.interlaced_frame:
            # Keeps one field and interpolates the other, so it needs no neighbouring frames.
            yield "field", "top"
        shape = f"{height}:{width}" if swap else f"{width}:{height}"
        method = "area" if self.pixels == "rgb24" else "bicubic"
        if needs_table(frame):
            yield "scale", f"{shape}:flags={method}"
            yield "format", "gbrp16le"  # The table is applied three times as fast as in 10 bits.
            yield COLOUR_TABLE
        colours = "" if self.pixels == "rgb24" else f":out_range=tv:out_color_matrix={self.matrix}"
        yield "scale", f"{shape}:flags={method}{colours}"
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
    spans, size = [(time_s, time_s) for time_s in times_s], fitted(source.size, (side, side))

    def decode(own: slice, threads: int) -> Iterator[np.ndarray]:
        convert = FrameConverter(source, size, pad=True)
        for _, shown in frames_in(source, spans[own], threads):
            yield np.ascontiguousarray(convert(shown.frame).to_ndarray())

    sizes = [3 * size[0] * size[1]] * len(spans)
    return in_parts([(source, span) for span in spans], decode, sizes, _PART_BYTES)


def thumbnails(source: Source, spans: Sequence[Span]) -> Iterator[tuple[int, float, np.ndarray]]:
    """Every frame of each span, tiny, with the span's index and the frame's time."""

    def decode(own: slice, threads: int) -> Iterator[tuple[int, float, np.ndarray]]:
        thumbnail = Thumbnailer()
        for index, shown in frames_in(source, spans[own], threads):
            yield own.start + index, shown.start_s, thumbnail(shown.frame)

    sizes_s = [end_s - start_s for start_s, end_s in spans]
    return in_parts([(source, span) for span in spans], decode, sizes_s, _PART_S)
