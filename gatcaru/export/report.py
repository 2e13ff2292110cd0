"""The pages: a video's report, and the index of many. They need nothing from the network."""

import os
import zlib
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from gatcaru.export.context import ExportContext
from gatcaru.export.keyframes import encode_image
from gatcaru.files import write_text
from gatcaru.streams import even_edges, resample
from gatcaru.summary import Record
from gatcaru.times import clock

_THUMBNAIL_SIDE = 400
_CURVE_POINTS = 600


def write_report(context: ExportContext, folder: Path) -> None:
    """`report.html`, which plays the cut beside it or, without one, the source."""
    summary = context.summary
    cards = [
        {
            "scene": scene,
            "span": span,
            "picture": _data_url(still, "jpeg", quality=78),
            "size": still.shape[1::-1],
            "heat": scene.heat and _heat_url(scene.heat),
        }
        for (scene, span), still in zip(
            summary.playlist(), context.stills(_THUMBNAIL_SIDE), strict=True
        )
    ]
    page = (
        _templates()
        .get_template("report.html")
        .render(
            summary=summary,
            name=context.source.path.name,
            movie="summary.mp4" if summary.kept else _link(context.source.path, context.home),
            cards=cards,
            curve=_curve(summary),
            cues=[[cue.start_s, cue.end_s, cue.text] for cue in summary.cues()],
        )
    )
    write_text(folder / "report.html", page)


def index_page(summaries: Mapping[str, Record]) -> str:
    """A page that links to each folder's report. Its last line shows whether it was edited."""
    rows = [
        {
            "link": quote(os.fsencode(folder)),
            "name": Path(summary.video.path).name,
            "summary": summary,
        }
        for folder, summary in summaries.items()
    ]
    page = _templates().get_template("index.html").render(rows=rows).encode(errors="replace")
    return (page + _seal(page)).decode()


def is_own_index(page: bytes) -> bool:
    """Whether a page is as `index_page` made it."""
    body = page[: -len(_seal(b""))]
    return page == body + _seal(body)


def _seal(page: bytes) -> bytes:
    return b"\n<!-- %08x -->\n" % zlib.crc32(page)


@cache
def _templates() -> Environment:
    loader = PackageLoader("gatcaru.export")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["clock"] = clock
    return templates


def _link(video: Path, folder: Path) -> str:
    video, folder = video.resolve(), folder.resolve()
    if video.anchor != folder.anchor:
        return video.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(video, folder)).as_posix()))


def _curve(summary: Record) -> str:
    """Points of an SVG polygon, in seconds across and 0 to 100 down."""
    values, duration_s = np.array(summary.scores.values or [0.0]), summary.video.duration_s
    edges_s = even_edges(duration_s, max(summary.scores.step_s, duration_s / _CURVE_POINTS))
    heights = 98 - 92 * resample(
        values, np.arange(len(values) + 1) * summary.scores.step_s, edges_s
    )
    times_s = [0, *(edges_s[1:] + edges_s[:-1]) / 2, duration_s]
    points = zip(times_s, np.pad(heights, 1, "edge"), strict=True)
    return " ".join(["0,100", *(f"{x:.2f},{y:.1f}" for x, y in points), f"{duration_s},100"])


def _heat_url(digits: str) -> str:
    """A tiny picture that the browser stretches: dark where SAM looks least, warm where most."""
    rows = digits.split()
    heat = np.array([list(map(int, row[: min(map(len, rows))])) for row in rows])
    stops = np.array(
        [[10, 10, 60, 150], [150, 30, 110, 70], [255, 110, 0, 90], [255, 235, 60, 130]]
    )
    pixels = np.stack([np.interp(heat, [0, 4, 7, 9], channel) for channel in stops.T], axis=-1)
    return _data_url(pixels.astype(np.uint8), "png")


def _data_url(pixels: np.ndarray, kind: str, **options: int) -> str:
    return f"data:image/{kind};base64,{b64encode(encode_image(pixels, kind, **options)).decode()}"
