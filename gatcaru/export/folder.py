"""A video's folder of results, which keeps a receipt of what gatcaru wrote there.

The receipt tells whose folder it is, whether a request is finished, and which files a user has
edited. Those are moved aside, never overwritten.
"""

import hashlib
import json
import logging
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from gatcaru.data.items import RECEIPT
from gatcaru.errors import GatcaruError
from gatcaru.files import PARTIAL_SUFFIX, write_text

logger = logging.getLogger(__name__)


@dataclass
class Receipt:
    """`files` has the checksums that each file may have, if nobody has edited it."""

    video: str
    request: str | None = None
    formats: list[str] = field(default_factory=list)
    files: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Receipt | None":
        """None for a folder that is not gatcaru's."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            receipt = cls(**json.loads((folder / RECEIPT).read_bytes()))
            if all(re.fullmatch(r"(\w+/)?\w[\w.-]*", name) for name in receipt.files):
                return receipt
        return None

    def write(self, folder: Path) -> None:
        write_text(folder / RECEIPT, json.dumps(asdict(self)))


def folder_for(directory: Path, video: Path, fingerprint: str) -> Path:
    """`directory/stem`; or `stem-2` and so on, where that is another video's or somebody's own."""
    stem = video.stem.strip(". ") or "video"
    folders = (directory / (stem if n == 1 else f"{stem}-{n}") for n in count(1))
    return next(folder for folder in folders if _may_use(folder, fingerprint))


def is_finished(folder: Path, request: str) -> bool:
    """Whether this very request has been carried out there, and its files are still there."""
    receipt = Receipt.read(folder)
    if receipt is None or receipt.request != request:
        return False
    return all((folder / name).exists() for name in receipt.files)


def commit(staged: Path, folder: Path, receipt: Receipt, protected: Path) -> None:
    """Move whole files from `staged` into `folder`. A kill at any point leaves them recognised.

    `protected` is the input, which stays where it is whatever its name.
    """
    new = {p.relative_to(staged).as_posix(): _checksum(p) for p in staged.rglob("*") if p.is_file()}
    old = (Receipt.read(folder) or Receipt("")).files
    # Numbered files of an earlier selection would pass for part of this one.
    renewed = {name.partition("/")[0] for name in new}
    stale = [name for name in old if name not in new and name.partition("/")[0] in renewed]
    if any((folder / name).resolve() == protected.resolve() for name in [*new, *stale]):
        raise GatcaruError(f"{protected}: would be replaced by its own results. Move it first.")
    either = old | {name: [*old.get(name, []), checksum] for name, checksum in new.items()}
    Receipt(receipt.video, None, receipt.formats, either).write(folder)
    for name in sorted([*new, *stale], key=lambda name: name == "summary.json"):
        path = folder / name
        if path.exists() and _checksum(path) not in either[name]:
            names = (path.with_stem(f"{path.stem}.edited-{n}") for n in count(1))
            aside = path.rename(next(aside for aside in names if not aside.exists()))
            logger.warning("%s was edited, and is kept as %s.", path, aside.name)
        if name in new:
            path.parent.mkdir(exist_ok=True)
            (staged / name).replace(path)
        else:
            path.unlink(missing_ok=True)
    receipt.files = {name: sums for name, sums in old.items() if name not in stale}
    receipt.files |= {name: [checksum] for name, checksum in new.items()}
    receipt.write(folder)


def _may_use(folder: Path, fingerprint: str) -> bool:
    if receipt := Receipt.read(folder):
        return receipt.video == fingerprint
    if not folder.exists():
        return True
    return folder.is_dir() and all(path.suffix == PARTIAL_SUFFIX for path in folder.iterdir())


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
