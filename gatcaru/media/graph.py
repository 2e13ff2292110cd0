"""Chains of FFmpeg's filters for pictures."""

from collections.abc import Iterable

import av
from av.filter import Graph

from gatcaru.media.colour import colour_table

Filter = tuple[str, str | None]
"""A filter's name and its arguments."""

COLOUR_TABLE: Filter = ("haldclut", "clut=first")
"""Brings RGB of the first frame's kind to standard BT.709."""


class FilterChain:
    """Filters that give one frame for each frame like `like` that they are called with."""

    def __init__(self, like: av.VideoFrame, filters: Iterable[Filter]) -> None:
        self._graph = graph = Graph()
        self._input = node = graph.add("buffer", _layout(like))
        self._count = 0
        table = None
        for step in filters:
            node.link_to(node := graph.add(*step))
            if step == COLOUR_TABLE:
                table = colour_table(like.color_trc, like.color_primaries)
                (table_input := graph.add("buffer", _layout(table))).link_to(node, 0, 1)
        self._output = graph.add("buffersink")
        node.link_to(self._output)
        graph.configure()
        if table:
            table.pts = 0
            table_input.push(table)
            table_input.push(None)

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        pts, self._count = frame.pts, self._count + 1
        frame.pts = self._count  # The table's filter needs rising times.
        self._input.push(frame)
        frame.pts = pts
        return self._graph.vpull()


def _layout(frame: av.VideoFrame) -> str:
    return (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:pixel_aspect=1/1:"
        f"time_base=1/90000:colorspace={frame.colorspace}:range={frame.color_range}"
    )
