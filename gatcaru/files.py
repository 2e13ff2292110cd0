"""Reading, recognising and writing files. A reader never finds half of a written file."""

import hashlib
import json
import os
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from gatcaru.errors import GatcaruError

PARTIAL_SUFFIX = ".gatcaru-partial"
LOCK_NAME = ".lock"


def cache_folder() -> Path:
    """Where gatcaru keeps what it can make again: `GATCARU_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("GATCARU_CACHE") or user_cache_path("gatcaru"))


def digest(*values: object) -> str:
    """A short name for plain values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def fingerprint(path: Path) -> str:
    """Recognises a file under any name, from its size and 16 blocks spread over it."""
    with reading(path), path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        total = hashlib.sha256(str(size).encode())
        for block in range(16):
            file.seek(max(0, size - 65536) * block // 15)
            total.update(file.read(65536))
    return total.hexdigest()[:16]


def stamp(path: Path) -> str:
    """Changes whenever the file does."""
    return f"{fingerprint(path)}-{path.stat().st_mtime_ns}"


def read_text(path: Path) -> str:
    """The text of a file in any usual encoding."""
    import chardet

    with reading(path):
        encoding = chardet.detect(path.read_bytes(), max_bytes=sys.maxsize)["encoding"]
        return path.read_text(encoding or "utf-8")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into an error with a remedy."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise GatcaruError(f"{path}: cannot be read ({cause}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise GatcaruError(f"{path}: is not text. Save it again as UTF-8.") from error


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


@contextmanager
def exclusive(folder: Path, *, wait: bool = False) -> Iterator[None]:
    """Keep other runs out of a folder. The system lets go of the lock if this one is killed."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK_NAME, blocking=wait)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise GatcaruError(
                f"{folder}: another run is writing here. Wait for it, or name another folder."
            ) from None
    try:
        yield
    finally:
        lock.release()


def sweep(folder: Path) -> None:
    """Remove what killed runs left half-written. What changed within the day may be in use."""
    for path in folder.glob(f".*{PARTIAL_SUFFIX}"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - 86400:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def write_bytes(path: Path, content: bytes) -> None:
    """Replace `path` with `content`, whole or not at all."""
    with atomic(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text` in UTF-8, whole or not at all."""
    write_bytes(path, text.encode(errors="replace"))
