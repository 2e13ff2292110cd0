"""One video's folder of results, and the draft of its edits that is kept there."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from uuid import uuid4

from gatcaru.errors import ConflictError, GatcaruError, check_format
from gatcaru.export.folder import SUMMARY_NAME, aside_of, checksum
from gatcaru.files import exclusive, reading, write_text, writing
from gatcaru.summary import Record
from gatcaru.text.derive import refresh
from gatcaru.web.draft import Draft

DRAFT_NAME = ".draft.json"


def file_version(*paths: Path) -> str:
    """Changes whenever one of the files is written, appears or goes. It reads none of them."""
    states = [path.stat() if path.exists() else None for path in paths]
    return " ".join(f"{s.st_ino}-{s.st_mtime_ns}-{s.st_size}" if s else "-" for s in states)


class Result:
    """A video's `summary.json` and its draft. Other tabs, servers and commands may change both."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / SUMMARY_NAME
        self._draft_path = folder / DRAFT_NAME
        self._lock = Lock()
        self._cached: tuple[str, Draft] | None = None

    @property
    def version(self) -> str:
        """Changes whenever the summary or the draft does."""
        return file_version(self.path, self._draft_path)

    def draft(self) -> Draft:
        """The current draft. One without unsaved edits follows `summary.json`."""
        version, cached = self.version, self._cached
        if cached is None or cached[0] != version:
            self._cached = cached = version, self._read()
        return cached[1]

    def forget(self) -> None:
        """Free the memory that the draft takes. It is read again when it is needed."""
        self._cached = None

    def has_conflict(self, draft: Draft) -> bool:
        """Whether `summary.json` was changed elsewhere while the draft had unsaved edits."""
        with reading(self.path):
            return checksum(self.path) != draft.base

    @contextmanager
    def locked(self, revision: str | None = None) -> Iterator[Draft]:
        """The draft, which nobody else can change meanwhile. It must still be at `revision`."""
        with self._lock, exclusive(self.folder, wait=True):
            draft = self.draft()
            if revision not in (None, draft.revision):
                raise ConflictError(
                    "This video was changed in another tab or by a command, so your last change "
                    "was not made. The page now shows the newest state."
                )
            yield draft

    def store(self, draft: Draft) -> None:
        """Keep a draft on the disk, whole or not at all. Call it within `locked`."""
        write_text(self._draft_path, json.dumps(draft.model_dump()))
        self._cached = None if self.has_conflict(draft) else (self.version, draft)

    def resolve(self, draft: Draft, *, keep_mine: bool) -> Draft:
        """End a conflict. Neither side is lost: the file is copied aside, or undo restores mine."""
        with reading(self.path):
            base = checksum(self.path)
        if keep_mine:
            with writing(self.folder):
                shutil.copyfile(self.path, aside_of(self.path))
            return draft.model_copy(
                update={"base": base, "saved_state": None, "revision": uuid4().hex}
            )
        draft = draft.changed(Draft.of(Record.load(self.path), base).record, by_hand=False)
        return draft.model_copy(update={"base": base, "saved_state": draft.state})

    def _read(self) -> Draft:
        with reading(self.path):
            base = checksum(self.path)
        draft = self._stored_draft()
        if draft and draft.base == base:
            return draft
        record = Record.load(self.path)
        if draft:
            mine = draft.editable()
            refresh(mine)
            if _content(mine) == _content(record):  # The draft itself has been saved.
                mine = draft.record.model_copy(
                    update={"video": record.video, "sources": record.sources}
                )
                return draft.model_copy(
                    update={"record": mine, "base": base, "saved_state": draft.state}
                )
            if draft.unsaved:
                return draft
        return Draft.of(record, base).model_copy(update={"revision": base})

    def _stored_draft(self) -> Draft | None:
        if not self._draft_path.exists():
            return None
        try:
            with reading(self._draft_path):
                values = json.loads(self._draft_path.read_bytes())
            check_format(self._draft_path, values["format"], Draft.model_fields["format"].default)
            return Draft.model_validate(values)
        except ValueError, KeyError, TypeError:
            raise GatcaruError(
                f"{self._draft_path}: is damaged. Delete it, to go on from {SUMMARY_NAME}."
            ) from None


def _content(record: Record) -> dict[str, object]:
    """All but the videos' paths, which saving corrects."""
    return {name: value for name, value in record if name not in ("video", "sources")}
