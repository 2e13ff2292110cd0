"""What one row of a spreadsheet says of a video."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from gatcaru.data.names import NameIndex
from gatcaru.data.rows import Row
from gatcaru.times import Span, parse_seconds

_BLANK = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_GROUPED = re.compile(
    r"\d{1,3}((?P<comma>,)\d{3}\.\d+|(?P<point>\.)\d{3},\d+|(?P<space>[ '])\d{3}([.,]\d+)?)"
)
_YES, _NO = ("1", "1.0", "true", "yes", "y", "x"), ("0", "0.0", "false", "no", "n", "")


@dataclass(frozen=True)
class Mark:
    """A range, a moment, a caption or only a name."""

    video: str
    origin: str
    times: list[str]
    """As they are written."""
    span: Span | None
    """With every time as it is stored, which for Excel's `1:15` is an hour and a quarter."""
    span_in_minutes: Span | None
    """With such times read as minutes and seconds."""
    score: float | None
    caption: str | None
    """None if the sheet has no column for it."""
    timed: bool
    """Whether the sheet has a column for times."""
    selected: bool | None
    """None if the sheet has no such column. It has one if gatcaru exported it as `scenes.csv`."""


def read_mark(row: Row, columns: Mapping[str, int], names: NameIndex) -> Mark:
    """Read a row by its header's columns. Raises ValueError with the cause."""
    for index in columns.values():
        if index in row.faults:
            raise ValueError(row.faults[index])
    cells = {name: row.cells[index] for name, index in columns.items() if index < len(row.cells)}
    video = _video(cells.get("video", ""), names)
    filled = {name: _plain(text) for name, text in cells.items() if text.lower() not in _BLANK}
    if "end" in filled and "start" not in filled:
        raise ValueError("there is an end but no start")
    span = in_minutes = None
    if first := next((name for name in ("start", "time") if name in filled), None):
        last = "end" if "end" in filled else first
        span = parse_seconds(filled[first]), parse_seconds(filled[last])
        start_by, end_by = (60 if columns[n] in row.two_part_times else 1 for n in (first, last))
        in_minutes = span[0] / start_by, span[1] / end_by
    elif "score" in filled:
        raise ValueError("there is a score but no time")
    selected = _selected(cells.get("selected", "")) if "selected" in columns else None
    # An apostrophe keeps a spreadsheet from running a text that starts like a formula.
    caption = re.sub(r"^'(?= ?[=+\-@])", "", cells.get("caption", ""))
    caption = re.sub(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f]", "", caption)
    return Mark(
        video=video,
        origin=row.origin,
        times=[filled[name] for name in ("start", "end", "time") if name in filled],
        span=span,
        span_in_minutes=in_minutes,
        # The scores in an exported sheet are the model's own, and would teach it nothing.
        score=_score(filled["score"]) if "score" in filled and selected is None else None,
        caption=caption if "caption" in columns else None,
        timed="start" in columns or "time" in columns,
        selected=selected,
    )


def _plain(text: str) -> str:
    """A number in ASCII digits, and without marks between its thousands where those are certain."""
    text = unicodedata.normalize("NFKC", text)
    if match := _GROUPED.fullmatch(text):
        return text.replace(match["comma"] or match["point"] or match["space"], "")
    return text


def _video(name: str, names: NameIndex) -> str:
    if not name:
        raise ValueError("the video's name is missing")
    if (id := names.find(name)) is None:
        raise ValueError(f"no video is called {name!r}; the nearest is {names.nearest(name)!r}")
    return id


def _selected(text: str) -> bool:
    if text.lower() not in _YES + _NO:
        raise ValueError(f"selected is {text!r}, and not 1 or 0")
    return text.lower() in _YES


def _score(text: str) -> float:
    try:
        value = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-").removesuffix("%"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"the score {text!r} is not a number")
    return value / 100 if text.endswith("%") else value
