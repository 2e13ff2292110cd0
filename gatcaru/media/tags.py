"""What a file says about itself: its title, when it was shot, its timecode, which way is up."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

import av
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import SideDataContainer

# Apple's tag comes first, because sharing or trimming a clip renews `creation_time`.
_DATE_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date_recorded", "date")
_LAST_ZERO_YEAR = 1970  # An unset clock gives 1904 or 1970.


def title(container: InputContainer) -> str | None:
    """The file's title tag, on one line."""
    titles = _values([container], "title", "com.apple.quicktime.title")
    return " ".join(next(titles, "").split()) or None


def creation_time(container: InputContainer, video: av.VideoStream) -> datetime | None:
    """When the video was shot. A time without a zone is taken as UTC."""
    for text in _values([container, video], *_DATE_TAGS):
        with suppress(ValueError):
            time = datetime.fromisoformat(text.strip())
            if time.year > _LAST_ZERO_YEAR and ":" in text:  # A day alone cannot order clips.
                return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def start_timecode(container: InputContainer, video: av.VideoStream) -> str | None:
    """The first frame's timecode, with a semicolon before the frames if it is drop-frame."""
    for text in _values([video, container, *container.streams], "timecode"):
        if found := re.fullmatch(r"(\d\d:\d\d:\d\d)([:;.])(\d{2,3})", text.strip()):
            return f"{found[1]}{':' if found[2] == ':' else ';'}{found[3]}"
    return None


def reel_name(container: InputContainer) -> str | None:
    """The reel name that goes with the timecode."""
    return next(_values([container, *container.streams], "reel_name"), None)


def orientation(frame: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether to transpose, then mirror left-right, then flip top-bottom."""
    # `frame.side_data` would tie the frame into a cycle, which keeps it from being freed.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return False, False, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    # A stored point (p, q) is shown at (a p + c q, b p + d q).
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)


def _values(holders: list[InputContainer | av.stream.Stream], *keys: str) -> Iterator[str]:
    for key in keys:
        for holder in holders:
            yield from (text for name, text in holder.metadata.items() if name.lower() == key)
