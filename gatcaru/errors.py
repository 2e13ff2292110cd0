"""Errors that a user can put right."""


class GatcaruError(Exception):
    """A fault in the input or the surroundings. The message is one line: file, cause, remedy."""


class DownloadError(GatcaruError):
    """A pretrained model is not in the cache and could not be fetched."""
