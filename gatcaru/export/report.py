"""`report.html`: the page to share. It shows only what is in the cut, and needs no network."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from PIL import Image

from gatcaru.export.context import ExportContext
from gatcaru.export.keyframes import encode_image
from gatcaru.export.pages import data_url, render_page
from gatcaru.export.subtitles import description_cues, speech_cues
from gatcaru.files import write_text
from gatcaru.streams import even_edges, resample
from gatcaru.summary import Record, Scene
from gatcaru.text.derive import edited_captions

REPORT_NAME = "report.html"

_THUMBNAIL_SIDE = 400
_POSTER_SIDE = 1280
_POSTER_CANDIDATES = 5
_CURVE_POINTS = 600


def write_report(context: ExportContext, folder: Path) -> None:
    """`report.html`, which plays the cut beside it or, without one, the source."""
    summary = context.summary
    cards = _cards(context)
    best = sorted(cards, key=lambda card: -card["scene"].score)[:_POSTER_CANDIDATES]
    cover = max(best, key=lambda card: card["detail"])
    [poster] = context.stills(_POSTER_SIDE, [cover["scene"]])
    cues = {"speech": speech_cues(summary), "descriptions": description_cues(summary)}
    page = render_page(
        REPORT_NAME,
        summary=summary,
        name=Path(summary.video.path).name,
        cards=cards,
        thumbnail=cover["picture"],
        poster=data_url(encode_image(poster, "jpeg", quality=85), "jpeg"),
        movie="summary.mp4" if summary.kept else _link(context.source.path, context.home),
        movie_name="summary.mp4" if summary.kept else context.source.path.name,
        curve=_curve(summary),
        cues={kind: [[c.start_s, c.end_s, c.text] for c in own] for kind, own in cues.items()},
    )
    write_text(folder / REPORT_NAME, page)


def _cards(context: ExportContext) -> list[dict[str, Any]]:
    """What the page shows of each scene that plays."""
    summary, cards = context.summary, []
    written = edited_captions(summary)
    previous: Scene | None = None
    stills = context.stills(_THUMBNAIL_SIDE)
    for (scene, span), still in zip(summary.playlist(), stills, strict=True):
        index, own_span = summary.pieces(scene.span)[0]
        is_repeat = previous is not None and previous.caption == scene.caption
        cards.append(
            {
                "scene": scene,
                "span": span,
                "origin": Path(summary.sources[index].path).name if summary.sources else "original",
                "own_span": own_span,
                "caption": None if is_repeat else scene.caption,
                "by_model": bool(scene.caption) and scene.caption not in written,
                "picture": data_url(encode_image(still, "jpeg", quality=78), "jpeg"),
                "detail": _detail(still),
                "heat": scene.heat and _heat_url(scene.heat),
            }
        )
        previous = scene
    return cards


def _detail(still: np.ndarray) -> float:
    """Low for a black or a blurred picture."""
    grey = np.asarray(Image.fromarray(still).convert("L"), np.float32)
    return float(np.abs(np.diff(grey, axis=1)).mean())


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
    return data_url(encode_image(pixels.astype(np.uint8), "png"), "png")
