"""The page that links all the results in a directory."""

import logging
from pathlib import Path

from gatcaru.data.folders import RECEIPT
from gatcaru.errors import GatcaruError
from gatcaru.export.folder import SUMMARY_NAME
from gatcaru.export.report import index_page, is_own_index
from gatcaru.files import write_text
from gatcaru.summary import Record

logger = logging.getLogger(__name__)

INDEX_NAMES = ("index.html", "gatcaru-index.html")
"""The second is used where the first is a page of the user's."""


def result_folders(directory: Path) -> list[Path]:
    """The folders of results in a directory, by name."""
    return sorted(receipt.parent for receipt in directory.glob(f"*/{RECEIPT}"))


def write_index(directory: Path) -> Path | None:
    """List every result in the directory, once there are several, and return the page."""
    if len(folders := result_folders(directory)) < 2:
        return None
    summaries = {}
    for folder in folders:
        try:
            summaries[folder.name] = Record.load(folder / SUMMARY_NAME)
        except GatcaruError as error:
            logger.warning("Left out of the index: %s", error)
    for path in (directory / name for name in INDEX_NAMES):
        if not path.exists() or is_own_index(path.read_bytes()):
            write_text(path, index_page(summaries))
            return path
    return None


def refresh_index(directory: Path) -> None:
    """Bring the directory's index up to date, if it has one."""
    if any((directory / name).exists() for name in INDEX_NAMES):
        write_index(directory)
