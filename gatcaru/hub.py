"""Pretrained models: downloaded on first use, read from the disk ever after."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from gatcaru.errors import DownloadError, SetupError
from gatcaru.files import cache_folder, digest, write_text

logger = logging.getLogger(__name__)

# Weights, settings and vocabularies, at the top level. Code and pickles are never fetched.
_SUFFIXES = (".safetensors", ".json", ".txt", ".model", ".jinja")


def fetch(name: str) -> Path:
    """The folder that holds model `name`, which is a Hugging Face name or a local folder.

    Once a download has finished, later calls touch no network.
    """
    if Path(name).is_dir():
        return Path(name)
    receipt = cache_folder() / "downloads" / digest(name)
    if receipt.exists():
        folder, *listed = receipt.read_text(encoding="utf-8").splitlines()
        if all(Path(folder, file).exists() for file in listed):
            return Path(folder)
    snapshot, listed = _download(name)
    if listed:
        write_text(receipt, "\n".join([snapshot, *listed]))
    return Path(snapshot)


def _download(name: str) -> tuple[str, list[str]]:
    from huggingface_hub import snapshot_download

    try:
        with _without_bars():
            planned = snapshot_download(
                name,
                allow_patterns=[f"*{suffix}" for suffix in _SUFFIXES],
                ignore_patterns=["*/*"],
                dry_run=True,
            )
        listed = [file.filename for file in planned]
        if size := sum(file.file_size or 0 for file in planned if file.will_download):
            logger.warning("Downloading %s (%.0f MB). This happens once.", name, size / 1e6)
        with nullcontext() if size else _without_bars():
            return snapshot_download(name, allow_patterns=listed), listed
    except Exception as error:  # The hub's client raises its own, httpx's and the system's errors.
        with suppress(Exception):  # Another program may have left it in the hub's cache.
            folder = Path(snapshot_download(name, local_files_only=True))
            if any(folder.glob("*.safetensors")) and not any(
                folder.parents[1].rglob("*.incomplete")
            ):
                return str(folder), []
        raise DownloadError(
            f"{name}: could not be downloaded from huggingface.co ({_first_line(error)}). "
            "Check the name, the connection and the free space, then run the command again."
        ) from error


@contextmanager
def loading(name: str, kind: str) -> Iterator[None]:
    """Report a model that its library cannot load or run as the wrong kind of model."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        with _without_bars():  # Reading weights from the disk is too quick to need one.
            yield
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise SetupError(
            f"{name}: does not load as {kind} ({_first_line(error)}). "
            "Name one that has safetensors weights and needs no code of its own."
        ) from error


@contextmanager
def _without_bars() -> Iterator[None]:
    from huggingface_hub import utils

    shown = not utils.are_progress_bars_disabled()
    if shown:
        utils.disable_progress_bars()
    try:
        yield
    finally:
        if shown:
            utils.enable_progress_bars()


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")[:200]
