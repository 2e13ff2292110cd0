"""Pretrained models: downloaded on first use, read from the disk ever after."""

import hashlib
import logging
from pathlib import Path

from gatcaru.errors import DownloadError
from gatcaru.files import cache_folder, write_text

logger = logging.getLogger(__name__)

# Weights, settings and vocabularies, at the top level. Code and pickles are never fetched.
_SUFFIXES = (".safetensors", ".json", ".txt", ".model", ".jinja")


def fetch(name: str, *, files: tuple[str, ...] = ()) -> Path:
    """The folder that holds model `name`, which is a Hugging Face name or a local folder.

    `files` names the files wanted, where they are not the usual ones. Once a download has
    finished, later calls touch no network.
    """
    if Path(name).is_dir():
        return Path(name)
    key = hashlib.sha256(repr((name, files)).encode()).hexdigest()[:16]
    receipt = cache_folder() / "downloads" / key
    if receipt.exists():
        folder, *listed = receipt.read_text(encoding="utf-8").splitlines()
        if all(Path(folder, file).exists() for file in listed):
            return Path(folder)
    snapshot, listed = _download(name, files)
    write_text(receipt, "\n".join([snapshot, *listed]))
    return Path(snapshot)


def _download(name: str, files: tuple[str, ...]) -> tuple[str, list[str]]:
    from huggingface_hub import snapshot_download

    try:
        planned = snapshot_download(
            name,
            allow_patterns=list(files) or [f"*{suffix}" for suffix in _SUFFIXES],
            ignore_patterns=None if files else ["*/*"],
            dry_run=True,
        )
        if size := sum(file.file_size or 0 for file in planned if file.will_download):
            logger.warning("Downloading %s (%.0f MB). This happens once.", name, size / 1e6)
        listed = [file.filename for file in planned]
        return snapshot_download(name, allow_patterns=listed), listed
    except Exception as error:  # The hub's client raises its own, httpx's and the system's errors.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise DownloadError(
            f"{name}: could not be downloaded from huggingface.co ({cause}). "
            "Check the name, the connection and the free space, then run the command again."
        ) from error
