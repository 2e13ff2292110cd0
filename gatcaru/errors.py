"""Errors that a user can put right."""

import logging
import re
import reprlib
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

logger = logging.getLogger(__name__)

_NO_MEMORY = re.compile(r"out ?of ?memory|allocate memory|bad_alloc", re.IGNORECASE)


class GatcaruError(Exception):
    """A fault in the input or the surroundings. The message is one line: file, cause, remedy."""


class SetupError(GatcaruError):
    """A fault of a model or a device, which every video would meet."""


class DownloadError(SetupError):
    """A pretrained model is not in the cache and could not be fetched."""


class DamagedError(GatcaruError):
    """A file that gatcaru wrote no longer reads as it was written."""


class ConflictError(GatcaruError):
    """A file was changed by someone else between reading it and writing it back."""


def failure(name: object, error: Exception) -> str:
    """One line that names the cause of a failure and its remedy. The traceback goes to the log."""
    logger.debug("%s failed.", name or "The command", exc_info=error)
    if isinstance(error, GatcaruError):
        return str(error)
    cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
    library = type(error).__module__.partition(".")[0]
    if isinstance(error, MemoryError) or _NO_MEMORY.search(cause):
        remedy = "Memory ran out. Close other programs or, on a GPU, use the device cpu."
    elif isinstance(error, ImportError):
        remedy = "A library is missing or broken. Install gatcaru again."
    elif isinstance(error, OSError):
        remedy = "The system refused an operation. Check the permissions and the free space."
    elif library == "av":
        remedy = "FFmpeg could not handle it. If it plays, convert it to MP4 and try again."
    else:
        remedy = "This may be a bug. `gatcaru --verbose` shows the traceback."
    return f"{name}: could not be processed ({cause}). {remedy}" if name else f"{cause}. {remedy}"


def explain(error: "ValidationError", separator: str = ".") -> str:
    """The first fault that pydantic found, such as `scenes.2.end_s cannot be 'x'. ...`.

    Places in a list are counted from 1.
    """
    fault = error.errors()[0]
    key = separator.join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    reason = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        return f"unknown key {key!r}."
    if not key or fault["type"] == "missing" or isinstance(fault["input"], dict):
        return f"{key}{key and ': '}{reason}."
    return f"{key} cannot be {reprlib.repr(fault['input'])}. {reason}."


def check_format(path: Path, found: int, known: int) -> None:
    """Refuse a file whose format is newer than this release knows."""
    if found > known:
        raise GatcaruError(
            f"{path}: has format {found}, and this release reads up to {known}. Upgrade gatcaru."
        )
