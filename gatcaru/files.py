"""Writing files so that a reader finds the old content or the new, never a part."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from gatcaru.errors import GatcaruError

PARTIAL_SUFFIX = ".partial"


def cache_folder() -> Path:
    """Where gatcaru keeps what it can make again: `GATCARU_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("GATCARU_CACHE") or user_cache_path("gatcaru"))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into an error with a remedy."""
    try:
        yield
    except OSError as error:
        raise GatcaruError(
            f"{path}: cannot be written ({error.strerror or error}). "
            "Free some space, or choose a folder that you may write to."
        ) from error


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place if the block ends without error."""
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    """Replace `path` with `content`, whole or not at all."""
    with atomic(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text` in UTF-8, whole or not at all."""
    write_bytes(path, text.encode())
