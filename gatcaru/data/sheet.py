"""A spreadsheet of ranges or moments, as labels."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean

from gatcaru.data.columns import columns_of, is_header
from gatcaru.data.labels import END_SLACK_S, Caption, Highlight
from gatcaru.data.marks import Mark, read_mark
from gatcaru.data.names import NameIndex
from gatcaru.data.rows import Row
from gatcaru.data.table import read_tabs
from gatcaru.errors import GatcaruError
from gatcaru.times import Span, clock, timecode

logger = logging.getLogger(__name__)

_COLUMNS = (
    "Name the columns video, then start and end or one time (in seconds or as h:mm:ss), "
    "and optionally score and caption."
)


@dataclass(frozen=True)
class SheetLabels:
    """What a spreadsheet says of one video. A part about which it says nothing is None."""

    highlights: tuple[Highlight, ...] | None = None
    captions: tuple[Caption, ...] | None = None


def read_sheet(
    path: Path, names: NameIndex, duration_of: Callable[[str], float | None] = lambda id: None
) -> dict[str, SheetLabels]:
    """Labels of the videos that the sheet lists, by id. An error names the row.

    `duration_of` gives a video's length in seconds, if it is known. It is asked only about a time
    that can be read in two ways.
    """
    tabs = read_tabs(path, is_header)
    if not any(tabs.values()):
        raise GatcaruError(f"{path}: has no header row. {_COLUMNS}")
    for name in (name for name, rows in tabs.items() if not rows):
        logger.warning("%s: the tab %r was skipped, as it has no header. %s", path, name, _COLUMNS)
    marks = [mark for rows in tabs.values() for mark in _marks(rows, names)]
    if not marks:
        raise GatcaruError(f"{path}: has no rows below its header. Add a row for each highlight.")
    duration_of = cache(duration_of)
    _check_commas(marks, duration_of)
    if _means_minutes(marks, duration_of):
        marks = [replace(mark, span=mark.span_in_minutes) for mark in marks]
    if any(mark.selected is not None for mark in marks):
        logger.info("%s: the selected rows are the highlights, and any scores are ignored.", path)
    by_video = defaultdict(list)
    for mark in marks:
        if mark.span and mark.span[1] < mark.span[0]:
            start, end = map(timecode, mark.span)
            raise GatcaruError(
                f"{mark.origin}: the end, {end}, is before the start, {start}. Correct the row."
            )
        by_video[mark.video].append(mark)
    usual_score = fmean([mark.score for mark in marks if mark.score is not None] or [1])
    return {id: _labels(own, usual_score) for id, own in by_video.items()}


def _marks(rows: Sequence[Row], names: NameIndex) -> Iterator[Mark]:
    """The rows below a header. A further header starts another table."""
    columns: dict[str, int] = {}
    width = 0
    for row in rows:
        if not columns or (not any(c[:1].isdigit() for c in row.cells) and is_header(row.cells)):
            columns, width = columns_of(row), len(row.cells)
            continue
        try:
            if any(row.cells[width:]) and row.split_from_text:
                raise ValueError("there are more cells than columns; quote any that holds a comma")
            if any(row.cells[:width]) or row.faults.keys() & columns.values():
                yield read_mark(row, columns, names)
        except ValueError as error:
            raise GatcaruError(f"{row.origin}: {error}. Correct the row.") from None


def _check_commas(marks: Sequence[Mark], duration_of: Callable[[str], float | None]) -> None:
    """Refuse a time like `1,075` if the video is that long and no other comma is a decimal one."""
    with_comma = [(mark, time) for mark in marks for time in mark.times if "," in time]
    if not all(re.fullmatch(r"[1-9]\d?,\d{3}", time) for _, time in with_comma):
        return
    wholes = [(mark, int(time.replace(",", ""))) for mark, time in with_comma]
    if wholes and all(time_s <= (duration_of(mark.video) or 0) for mark, time_s in wholes):
        (mark, time), time_s = with_comma[0], wholes[0][1]
        raise GatcaruError(
            f"{mark.origin}: {time} could be {time_s} or {time_s / 1000} seconds. Write which."
        )


def _means_minutes(marks: Sequence[Mark], duration_of: Callable[[str], float | None]) -> bool:
    """Whether the times that Excel took for hours and minutes are minutes and seconds."""

    def fits(mark: Mark, span: Span | None) -> bool:
        duration_s = duration_of(mark.video) or float("inf")
        return span is None or span[0] <= span[1] <= duration_s + END_SLACK_S

    # A row that is wrong in either reading decides nothing, and gets its own error later.
    doubtful = [mark for mark in marks if mark.span != mark.span_in_minutes]
    deciding = [m for m in doubtful if fits(m, m.span) or fits(m, m.span_in_minutes)]
    if not deciding or not all(fits(mark, mark.span) for mark in deciding):
        return True
    if not all(fits(mark, mark.span_in_minutes) for mark in deciding):
        return False
    mark = deciding[0]
    times_s = zip(mark.span or (), mark.span_in_minutes or (), strict=True)
    typed = clock(next(short_s for long_s, short_s in times_s if long_s != short_s))
    raise GatcaruError(
        f"{mark.origin}: Excel stored {typed} as hours and minutes, but it could mean minutes and "
        f"seconds, and both fit the videos. Type such times with three parts: 0:{typed:0>5} for "
        f"minutes and seconds, or {typed}:00 for hours and minutes, in cells of format h:mm:ss."
    )


def _labels(marks: Sequence[Mark], usual_score: float) -> SheetLabels:
    highlights = tuple(
        Highlight(*mark.span, usual_score if mark.score is None else mark.score, mark.origin)
        for mark in marks
        if mark.span and mark.selected is not False
    )
    captions = tuple(
        Caption(mark.caption, start_s, end_s, mark.selected is not None, mark.origin)
        for mark in marks
        if mark.caption
        for start_s, end_s in [mark.span or (None, None)]
    )
    # A bare name says that nothing stood out; a caption of the whole video says nothing of that.
    rated = any(mark.timed and (mark.span or not mark.caption) for mark in marks)
    # An emptied caption column removes captions, but an exported one may never have been filled.
    described = captions or any(m.caption is not None and m.selected is None for m in marks)
    return SheetLabels(highlights if rated else None, captions if described else None)
