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


def failure(name: object, error: Exception) -> str:
    """The line that reports one video's failure, so that the others can go on."""
    if isinstance(error, GatcaruError):
        return str(error)
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    return (
        f"{name}: could not be processed ({cause}). If it plays, convert it to MP4 and try again."
    )


def check_format(path: Path, found: int, known: int) -> None:
    """Refuse a file whose format is newer than this release knows."""
    if found > known:
        raise GatcaruError(
            f"{path}: has format {found}, and this release reads up to {known}. Upgrade gatcaru."
        )
