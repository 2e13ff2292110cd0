"""The one file layout of stores, checkpoints and caches: safetensors with a JSON header."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from gatcaru.errors import DamagedError, check_format
from gatcaru.files import write_bytes


@dataclass(frozen=True)
class TensorFile:
    """A file of arrays and a header. `remedy` ends the message if it turns out damaged."""

    path: Path
    remedy: str
    format: int = 1

    def write(self, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        """Replace the file, whole or not at all."""
        arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        checksums = {name: zlib.crc32(array.data) for name, array in arrays.items()}
        text = json.dumps({"format": self.format, "checksums": checksums, **header})
        write_bytes(self.path, save(arrays, metadata={"gatcaru": text}))

    def header(self) -> dict[str, Any]:
        """The header alone, which is quick."""
        with self._open() as (_, header):
            return header

    def read(self, prefix: str = "") -> dict[str, np.ndarray]:
        """The arrays whose names start with `prefix`, without it, checked against their sums."""
        arrays = {}
        with self._open() as (file, header):
            for name, checksum in header["checksums"].items():
                if name.startswith(prefix):
                    array = arrays[name.removeprefix(prefix)] = file.get_tensor(name)
                    if zlib.crc32(array.data) != checksum:
                        raise ValueError(f"{name} has changed since it was written")
        return arrays

    def rows(self, name: str, start: int, stop: int) -> np.ndarray:
        """Part of one array, unchecked, without reading the rest."""
        with self._open() as (file, _):
            return file.get_slice(name)[start:stop]

    @contextmanager
    def checked(self) -> Iterator[None]:
        """Report as damage whatever goes wrong in making sense of the content."""
        try:
            yield
        except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
            cause = " ".join(str(error).split())[:160]
            raise DamagedError(f"{self.path}: is damaged ({cause}). {self.remedy}") from error

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        with self.checked(), safe_open(self.path, "numpy") as file:
            header = json.loads(file.metadata()["gatcaru"])
            check_format(self.path, header["format"], self.format)
            yield file, header


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Name arrays so that `TensorFile.read(prefix)` gives them back."""
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The arrays whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): x for name, x in arrays.items() if name.startswith(prefix)}
