"""Errors that a user can put right."""

from pathlib import Path


class GatcaruError(Exception):
    """A fault in the input or the surroundings. The message is one line: file, cause, remedy."""


class SetupError(GatcaruError):
    """A fault of a model or a device, which every video would meet."""


class DownloadError(SetupError):
    """A pretrained model is not in the cache and could not be fetched."""


class DamagedError(GatcaruError):
    """A file that gatcaru wrote no longer reads as it was written."""


def check_format(path: Path, found: int, known: int) -> None:
    """Refuse a file whose format is newer than this release knows."""
    if found > known:
        raise GatcaruError(
            f"{path}: has format {found}, and this release reads up to {known}. Upgrade gatcaru."
        )
