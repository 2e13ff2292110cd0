"""Chains of FFmpeg's filters for pictures."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import av
from av.filter import Graph
from av.filter.context import FilterContext

from gatcaru.media.colour import colour_table

Filter = tuple[str, str | None]
"""A filter's name and its arguments."""

COLOUR_TABLE: Filter = ("lut3d", None)
"""Brings RGB of the first frame's kind to standard BT.709."""


def filter_graph(like: av.VideoFrame, filters: Iterable[Filter]) -> Graph:
    """The filters in a row, ready for frames like `like`."""
    graph = Graph()
    layout = (
        f"video_size={like.width}x{like.height}:pix_fmt={like.format.name}:pixel_aspect=1/1:"
        f"time_base=1/90000:colorspace={like.colorspace}:range={like.color_range}"
    )
    steps = [("buffer", layout), *filters, ("buffersink", None)]
    nodes = [
        _add_table(graph, like) if step == COLOUR_TABLE else graph.add(*step) for step in steps
    ]
    graph.link_nodes(*nodes).configure()
    return graph


def _add_table(graph: Graph, like: av.VideoFrame) -> FilterContext:
    with TemporaryDirectory() as folder:  # The filter takes only a file, and reads it at once.
        path = Path(folder, "table.cube")
        path.write_text(colour_table(like.color_trc, like.color_primaries))
        return graph.add("lut3d", file=str(path))
