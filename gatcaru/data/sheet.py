"""A spreadsheet of ranges or moments, as labels."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from gatcaru.data.labels import Caption, Highlight, Labels
from gatcaru.data.names import NameIndex
from gatcaru.data.table import read_table
from gatcaru.errors import GatcaruError
from gatcaru.times import parse_seconds

_HEADINGS = {
    "video": r"(video|file|clip)?(file)?(name|path)?|videoid",
    "start": r"(start|begin|from|in)(time)?",
    "end": r"(end|stop|to|out)(time)?",
    "time": r"time(stamp|code)?|moment|at",
    "score": r"score|rating|importance",
    "caption": r"caption|description|text",
}
_SECONDS = r"(in)?(s|secs?|seconds|h*mmss|h+m+s+)?"
_BLANK = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")


@dataclass(frozen=True)
class _Row:
    origin: str
    span: tuple[float, float] | None
    score: float | None
    caption: str


def read_sheet(path: Path, names: NameIndex) -> dict[str, Labels]:
    """Labels of the videos that the sheet lists, by id. An error names the row."""
    table = read_table(path, _is_header)
    if table is None:
        raise GatcaruError(
            f"{path}: has no header row. Name the columns video, then start and end or one time "
            "(in seconds or as h:mm:ss), and optionally score and caption."
        )
    (number, header), *body = table
    columns = [_column(cell) for cell in header]
    if twice := [name for name in _HEADINGS if columns.count(name) > 1]:
        raise GatcaruError(f"{path}, row {number}: two columns mean {twice[0]!r}. Rename one.")
    width = max(index for index, cell in enumerate(header) if cell) + 1
    rows: dict[str, list[_Row]] = defaultdict(list)
    for number, cells in body:
        if cells == header:
            continue
        origin = f"{path}, row {number}"
        values = defaultdict(str, zip(columns, cells, strict=False))
        try:
            if any(cells[max(width, len(header)) :]):
                raise ValueError("there are more cells than columns; quote any that holds a comma")
            rows[_video(values["video"], names)].append(_row(values, origin))
        except ValueError as error:
            raise GatcaruError(f"{origin}: {error}. Correct the row.") from None
    if not rows:
        raise GatcaruError(f"{path}: has no rows below its header. Add a row for each highlight.")
    scores = [row.score for listed in rows.values() for row in listed if row.score is not None]
    timed = "start" in columns or "time" in columns
    return {id: _labels(listed, fmean(scores or [1]), timed) for id, listed in rows.items()}


def _column(cell: str) -> str | None:
    word = re.sub(r"[\W_]", "", cell.casefold())
    for name, pattern in _HEADINGS.items():
        unit = _SECONDS if name in ("start", "end", "time") else "s?"
        if word not in ("", "s") and re.fullmatch(f"({pattern}){unit}", word):
            return name
    return None


def _is_header(cells: list[str]) -> bool:
    found = set(map(_column, cells))
    # A time column in some other unit must not pass for a sheet of captions alone.
    untimed = not any(re.match(r"(?i)\W*(start|end|time)", cell) for cell in cells)
    timed = {"start", "end"} <= found or ("time" in found and not {"start", "end"} & found)
    return "video" in found and (timed or (untimed and "caption" in found))


def _video(name: str, names: NameIndex) -> str:
    if not name:
        raise ValueError("the video's name is missing")
    if (id := names.find(name)) is None:
        raise ValueError(f"no video is called {name!r}; the nearest is {names.nearest(name)!r}")
    return id


def _row(values: dict[str | None, str], origin: str) -> _Row:
    start, end, moment, score = (
        "" if values[name].lower() in _BLANK else values[name]
        for name in ("start", "end", "time", "score")
    )
    span = None
    if end and not start:
        raise ValueError("there is an end but no start")
    if start := start or moment:
        span = parse_seconds(start), parse_seconds(end or start)
        if span[1] < span[0]:
            raise ValueError(f"the end, {end}, is before the start, {start}")
    elif score:
        raise ValueError("there is a score but no time")
    return _Row(origin, span, _score(score) if score else None, values["caption"])


def _score(text: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-").removesuffix("%"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"the score {text!r} is not a number")
    return value / 100 if text.endswith("%") else value


def _labels(rows: list[_Row], usual_score: float, timed: bool) -> Labels:
    highlights, captions = [], []
    for row in rows:
        start_s = end_s = None
        if row.span:
            score = usual_score if row.score is None else row.score
            highlights.append(Highlight(*row.span, score, row.origin))
            start_s, end_s = row.span
        if row.caption:
            captions.append(Caption(row.caption, start_s, end_s, origin=row.origin))
    # A bare name says that nothing stood out; a caption of the whole video says nothing of that.
    rated = timed and (highlights or not captions)
    return Labels(highlights=tuple(highlights) if rated else None, captions=tuple(captions))
