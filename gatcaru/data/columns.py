"""What the columns of a spreadsheet of labels mean."""

import re

from gatcaru.data.rows import Row
from gatcaru.errors import GatcaruError

_SECONDS = r"(in)?(s|secs?|seconds|h*mmss|h+m+s+)?"
_HEADINGS = {
    "video": r"((video|file|clip)?(file)?(name|path)?|videoid)s?",
    "start": rf"(start|begin|from|in)(time)?{_SECONDS}",
    "end": rf"(end|stop|to|out)(time)?{_SECONDS}",
    "time": rf"(time(stamp|code)?|moment|at){_SECONDS}",
    "score": r"(score|rating|importance)s?",
    "caption": r"(caption|description|text)s?",
    "selected": r"selected",
}


def is_header(cells: list[str]) -> bool:
    """Whether the cells name the video, and times or a caption."""
    found = set(map(_column, cells))
    # A time column in some other unit must not pass for a sheet of captions alone.
    untimed = not any(re.match(r"(?i)\W*(start|end|time)", cell) for cell in cells)
    timed = {"start", "end"} <= found or ("time" in found and not {"start", "end"} & found)
    return "video" in found and (timed or (untimed and "caption" in found))


def columns_of(header: Row) -> dict[str, int]:
    """The place of each known column."""
    names = [_column(cell) for cell in header.cells]
    if twice := [name for name in _HEADINGS if names.count(name) > 1]:
        raise GatcaruError(f"{header.origin}: two columns mean {twice[0]!r}. Rename one.")
    return {name: index for index, name in enumerate(names) if name}


def _column(cell: str) -> str | None:
    word = re.sub(r"[\W_]", "", cell.casefold())
    if word in ("", "s"):
        return None
    return next((name for name, pattern in _HEADINGS.items() if re.fullmatch(pattern, word)), None)
