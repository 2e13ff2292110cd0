"""Pretrained models: downloaded on first use, and read from the disk ever after."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from gatcaru.errors import DownloadError, SetupError

logger = logging.getLogger(__name__)

REVISIONS = {
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "google/siglip2-base-patch16-224": "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": "4cde9d208e19519c36917aa170fffc7e381aa0ad",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}
"""The commits that the shipped weights, thresholds and published figures were made with."""

# Weights, settings and vocabularies, at the top level. Code and pickles are never fetched.
_WANTED = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]


def fetch(name: str, revision: str | None = None) -> Path:
    """The folder that holds a model. Once it is downloaded, later calls use no network.

    Args:
        name: A Hugging Face name or a local folder.
        revision: A commit of the model. By default the pinned one, or else the latest.
    """
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import constants, snapshot_download
    from tqdm import tqdm

    # People set a huge timeout to mean none, and beyond 24 days it overflows in the hub's client.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)

    class HiddenBar(tqdm):
        def __init__(self, *arguments: object, **options: object) -> None:
            super().__init__(*arguments[:1], disable=True)  # type: ignore[call-overload]

    download = partial(
        snapshot_download,
        name,
        revision=revision or REVISIONS.get(name),
        allow_patterns=_WANTED,
        ignore_patterns=["*/*"],
    )
    with suppress(OSError, ValueError):
        # Another program may have fetched only the settings.
        if any((folder := Path(download(local_files_only=True))).glob("*.safetensors")):
            return folder
    try:
        planned: Any = download(dry_run=True, tqdm_class=HiddenBar)
        size = sum(file.file_size or 0 for file in planned if file.will_download)
        logger.warning("Downloading %s (%.0f MB). This happens once.", name, size / 1e6)
        return Path(download(tqdm_class=tqdm))
    except Exception as error:  # The hub's client raises its own, httpx's and the system's errors.
        raise DownloadError(
            f"{name}: could not be downloaded from huggingface.co ({_first_line(error)}). "
            "Check the name, the connection and the free space, then run the command again."
        ) from error


def revision_of(name: str) -> str | None:
    """The commit of a model that `fetch` gives, or None for a local folder."""
    return None if Path(name).is_dir() else REVISIONS.get(name) or fetch(name).name


@contextmanager
def loading(name: str, kind: str) -> Iterator[None]:
    """Report a model of the user's choice that its library rejects as the wrong kind of model.

    Any other failure, such as a lack of memory or a broken install, keeps its own error.
    """
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise SetupError(
            f"{name}: does not load as {kind} ({_first_line(error)}). "
            + (
                "If its files are damaged, delete them from Hugging Face's cache."
                if name in REVISIONS
                else "Name one that has safetensors weights and needs no code of its own."
            )
        ) from error


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")[:200]
