"""The cache of what has been computed from videos, in layers that are keyed apart."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from gatcaru import __version__
from gatcaru.errors import DamagedError, GatcaruError
from gatcaru.files import cache_folder, digest, sweep
from gatcaru.tensorfile import TensorFile, prefixed

logger = logging.getLogger(__name__)

CACHE_BYTES = 4_000_000_000
"""Beyond this size, the entries that were used longest ago are dropped."""

_TRIM_EVERY_S = 60

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Layer[T]:
    """One kind of cached value, and how it becomes a JSON header and arrays."""

    name: str
    pack: Callable[[T], tuple[Header, Arrays]]
    unpack: Callable[[Header, Arrays], T]

    def load(self, key: object) -> T | None:
        """The value under a key, if the cache has a whole one."""
        file = self._file(key)
        with suppress(DamagedError), file.checked():
            value = self.unpack(file.header()["value"], file.read())
            with suppress(OSError):
                os.utime(file.path)
            return value
        return None

    def save(self, key: object, value: T) -> None:
        """Keep a value. The cache only saves time, so a failure to write it stops nothing."""
        _trim_now_and_then()
        header, arrays = self.pack(value)
        try:
            self._file(key).write({"value": header}, arrays)
        except GatcaruError as error:
            logger.warning("The %s cannot be kept for a second run. %s", self.name, error)

    def get(self, key: object, compute: Callable[[], T]) -> T:
        """The cached value, or else a new one, which is then kept."""
        if (value := self.load(key)) is None:
            self.save(key, value := compute())
        return value

    def _file(self, key: object) -> TensorFile:
        return TensorFile(_folder() / f"{self.name}-{digest(key, __version__)}.safetensors", "")


def pack_fields(prefix: str, value: Any) -> Arrays:
    """The fields of a dataclass of arrays, under a prefix."""
    return prefixed(prefix, {field.name: getattr(value, field.name) for field in fields(value)})


def _trim_now_and_then() -> None:
    """Trimming looks at every entry, which is too slow to do for each one that is added."""
    mark = _folder() / ".trimmed"
    with suppress(OSError):
        if mark.exists() and abs(time.time() - mark.stat().st_mtime) < _TRIM_EVERY_S:
            return
        mark.touch()
    trim_cache()


def trim_cache() -> None:
    """Drop the entries that were used longest ago, until the rest fit `CACHE_BYTES`."""
    sweep(_folder())
    with suppress(OSError):  # Another run may be trimming too.
        entries = [(path.stat(), path) for path in _folder().glob("*.safetensors")]
        total = sum(status.st_size for status, _ in entries)
        # Features are by far the largest, and the quickest to make again for their size.
        entries.sort(key=lambda e: (not e[1].name.startswith("features"), e[0].st_mtime))
        for status, path in entries:
            if total > CACHE_BYTES:
                path.unlink()
                total -= status.st_size


def _folder() -> Path:
    return cache_folder() / "analyses"
