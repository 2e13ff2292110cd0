"""The page that links all the results in a directory, and their reports' links back to it."""

import logging
import os
import re
import zlib
from base64 import b64decode
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from gatcaru.data.folders import RECEIPT
from gatcaru.errors import GatcaruError
from gatcaru.export.folder import SUMMARY_NAME, Receipt, checksum
from gatcaru.export.pages import data_url, render_page
from gatcaru.export.report import REPORT_NAME
from gatcaru.files import atomic, exclusive, write_bytes
from gatcaru.summary import Record

logger = logging.getLogger(__name__)

INDEX_NAMES = ("index.html", "gatcaru-index.html")
"""The second is used where the first is a page of the user's."""

_LINK_PLACE = b"<nav></nav>"
_HEAD_BYTES = 1 << 18  # A report's thumbnail and the place for the link lie within this.


def result_folders(directory: Path) -> list[Path]:
    """The folders of results in a directory, by name."""
    return sorted(receipt.parent for receipt in directory.glob(f"*/{RECEIPT}"))


def write_index(directory: Path) -> Path | None:
    """List every result in the directory, once there are several, and return the page."""
    if len(folders := result_folders(directory)) < 2:
        return None
    paths = (directory / name for name in INDEX_NAMES)
    path = next((p for p in paths if not p.exists() or _is_own(p.read_bytes())), None)
    if path is None:
        return None
    rows = []
    for folder in folders:
        try:
            rows.append(_row(folder))
        except GatcaruError as error:
            logger.warning("Left out of the index: %s", error)
        with suppress(GatcaruError, OSError):  # A report without the link is still whole.
            _link_report(folder, path.name)
    page = render_page("index.html", rows=rows).encode(errors="replace")
    write_bytes(path, page + _seal(page))
    return path


def refresh_index(directory: Path) -> None:
    """Bring the directory's index up to date, if it has one."""
    if any((directory / name).exists() for name in INDEX_NAMES):
        write_index(directory)


def thumbnail_of(folder: Path) -> bytes | None:
    """The JPEG that stands for a result: the first in its report. No video is decoded."""
    with suppress(OSError, ValueError):
        if found := re.search(rb'"data:image/jpeg;base64,([^"]+)"', _report_head(folder)):
            return b64decode(found[1])
    return None


def _report_head(folder: Path) -> bytes:
    with (folder / REPORT_NAME).open("rb") as file:
        return file.read(_HEAD_BYTES)


def _row(folder: Path) -> dict[str, Any]:
    summary, thumbnail = Record.load(folder / SUMMARY_NAME), thumbnail_of(folder)
    return {
        "link": quote(os.fsencode(folder.name)),
        "name": Path(summary.video.path).name,
        "picture": thumbnail and data_url(thumbnail, "jpeg"),
        "duration_s": summary.video.duration_s,
        "cut_s": sum(end_s - start_s for start_s, end_s in summary.clips),
        "text": summary.text,
    }


def _link_report(folder: Path, index_name: str) -> None:
    """Add the link to a report, which was written before anyone knew that an index would be."""
    if _LINK_PLACE not in _report_head(folder):
        return
    with exclusive(folder, wait=True):
        path, receipt = folder / REPORT_NAME, Receipt.read(folder)
        if receipt is None or (old := checksum(path)) not in receipt.files.get(REPORT_NAME, ()):
            return  # The user has edited it.
        link = f'<nav><a href="../{index_name}">All summaries</a></nav>'.encode()
        with atomic(path) as partial:
            partial.write_bytes(path.read_bytes().replace(_LINK_PLACE, link, 1))
            either = {REPORT_NAME: [old, checksum(partial)]}
            replace(receipt, files=receipt.files | either).write(folder)


def _is_own(page: bytes) -> bool:
    """Whether an index is as it was written. Its last line holds its checksum."""
    body = page[: -len(_seal(b""))]
    return page == body + _seal(body)


def _seal(page: bytes) -> bytes:
    return b"\n<!-- %08x -->\n" % zlib.crc32(page)
