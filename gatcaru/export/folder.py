"""A video's folder of results, which keeps a receipt of what gatcaru wrote there.

The receipt tells whose folder it is, whether a request is finished, and which files a user has
edited. Those are moved aside, never overwritten.
"""

import hashlib
import json
import logging
import re
import shutil
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path

from gatcaru.data.folders import RECEIPT
from gatcaru.errors import GatcaruError
from gatcaru.files import LOCK_NAME, PARTIAL_SUFFIX, write_text

logger = logging.getLogger(__name__)

SUMMARY_NAME = "summary.json"
_COMBINED = "combined"


@dataclass(frozen=True)
class Receipt:
    """The record of what gatcaru wrote into a folder of results."""

    video: str
    """Whose folder it is: see `owner_name`."""
    request: str | None = None
    """A digest of the request that was last finished here."""
    formats: list[str] = field(default_factory=list)
    files: dict[str, list[str]] = field(default_factory=dict)
    """The checksums that each file may have, if nobody has edited it."""
    location: str | None = None
    """Where the folder was, so that videos that moved along with it are found."""

    @classmethod
    def read(cls, folder: Path) -> "Receipt | None":
        """The folder's receipt, or None if the folder is not gatcaru's."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            receipt = cls(**json.loads((folder / RECEIPT).read_bytes()))
            if all(re.fullmatch(r"(\w+/)?\w[\w.-]*", name) for name in receipt.files):
                return receipt
        return None

    def write(self, folder: Path) -> None:
        """Replace the folder's receipt."""
        write_text(folder / RECEIPT, json.dumps(asdict(self)))

    def belongs_to(self, owner: str) -> bool:
        """Whether it is this video's. A combined film keeps its folder as clips come and go."""
        own, other = set(self.video.split()), set(owner.split())
        return own == other or (_COMBINED in own & other and len(own & other) > 1)


def owner_name(fingerprints: Sequence[str], *, combined: bool) -> str:
    """What a receipt records of the video, or of the combined videos, that it is for."""
    return " ".join([_COMBINED, *fingerprints] if combined else fingerprints)


def folder_for(directory: Path, name: str, owner: str) -> Path:
    """`directory/name`, or `name-2` and so on where that is another video's or somebody's own."""
    stem = name.strip(". ") or "video"
    folders = (directory / (stem if n == 1 else f"{stem}-{n}") for n in count(1))
    return next(folder for folder in folders if _may_use(folder, owner))


def is_finished(folder: Path, request: str) -> bool:
    """Whether this very request has been carried out there, and its files are still there."""
    receipt = Receipt.read(folder)
    if receipt is None or receipt.request != request:
        return False
    return all((folder / name).exists() for name in receipt.files)


def commit(
    staged: Path, folder: Path, receipt: Receipt, inputs: Collection[Path], edit: Path | None = None
) -> None:
    """Replace the folder's results with the whole files in `staged`: all of them, or none.

    A kill at any point leaves files that the next run recognises. The `inputs` stay where they
    are, whatever their names. `edit` is a summary that the user edited. A staged `summary.json`
    then replaces it, and still counts as the user's.
    """
    new = {p.relative_to(staged).as_posix(): checksum(p) for p in staged.rglob("*") if p.is_file()}
    earlier = Receipt.read(folder) or Receipt(receipt.video)
    kept = {}
    if edit:
        new.pop(SUMMARY_NAME, None)
        kept = {name: sums for name, sums in earlier.files.items() if name == SUMMARY_NAME}
    # Whatever is not written again belongs to an earlier cut, and would pass for part of this one.
    names = sorted({*new, *earlier.files} - {*kept}, key=lambda name: (name == SUMMARY_NAME, name))
    for video in {path.resolve() for path in inputs} & {(folder / n).resolve() for n in names}:
        raise GatcaruError(f"{video}: would be replaced by its own results. Move it first.")

    either = earlier.files | {n: [*earlier.files.get(n, []), total] for n, total in new.items()}
    moved_aside = []
    with ExitStack() as undo:
        replace(receipt, request=None, files=either).write(folder)
        undo.callback(earlier.write, folder)
        for number, name in enumerate(names):
            path = folder / name
            backup = staged / f".replaced-{number}"
            if path.exists() and checksum(path) not in either[name]:
                _move(path, aside := aside_of(path), undo)
                moved_aside.append((path, aside.name))
            if name in new:
                _move(staged / name, path, undo, backup)
            elif path.exists():
                _move(path, backup, undo)
        if edit and (staged / SUMMARY_NAME).exists():
            _move(staged / SUMMARY_NAME, edit, undo, staged / ".replaced")
        undo.pop_all()
    replace(receipt, files=kept | {name: [total] for name, total in new.items()}).write(folder)
    for path, aside_name in moved_aside:
        logger.warning("%s was edited, and is kept as %s.", path, aside_name)


def aside_of(path: Path) -> Path:
    """A free name under which to keep a file that the user has edited."""
    names = (path.with_stem(f"{path.stem}.edited-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def checksum(path: Path) -> str:
    """A digest of a file's whole content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _move(old: Path, new: Path, undo: ExitStack, backup: Path | None = None) -> None:
    """Rename a file, and note how to undo that. A file that it replaces is kept as `backup`."""
    new.parent.mkdir(exist_ok=True)
    if backup and new.exists():
        try:
            backup.hardlink_to(new)
        except OSError:  # Memory cards and some network drives have no links.
            shutil.copy2(new, backup)
    try:
        old.replace(new)
    except PermissionError as error:
        raise GatcaruError(
            f"{new if backup else old}: cannot be replaced. "
            "Close any program that has it open, and run the command again."
        ) from error
    if backup and backup.exists():
        undo.callback(backup.replace, new)
    else:
        undo.callback(new.replace, old)


def _may_use(folder: Path, owner: str) -> bool:
    if receipt := Receipt.read(folder):
        return receipt.belongs_to(owner)
    if not folder.exists():
        return True
    return folder.is_dir() and all(
        path.suffix == PARTIAL_SUFFIX or path.name == LOCK_NAME for path in folder.iterdir()
    )
