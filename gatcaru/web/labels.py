"""The cuts that a user has marked as reviewed, as labels that `prepare` reads."""

import csv
import json
import os
import shlex
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from io import StringIO
from itertools import groupby
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from gatcaru.data.manifest import write_manifest
from gatcaru.export.folder import aside_of, checksum
from gatcaru.export.results import locate_videos
from gatcaru.export.table import inert_cell
from gatcaru.files import exclusive, write_bytes, write_text, writing
from gatcaru.summary import Record
from gatcaru.text.derive import edited_captions
from gatcaru.times import joined

MARK_NAME = ".reviewed.json"
SHEET_NAME = "review-labels.csv"
MANIFEST_NAME = "review-videos.jsonl"
_SHEET_CHECKSUM_NAME = ".review-labels.checksum"
_FEWEST_FOR_NETWORK = 20  # With fewer, one or two videos would decide when its training stops.

Highlight = tuple[float, float, str]
"""A start and an end on the source file's clock, and the user's own caption or an empty one."""


class Mark(BaseModel):
    """The cut as the user approved it. A later suggestion of the model's does not change it."""

    videos: list[str]
    highlights: list[list[Highlight]]
    """A list for each of the videos."""

    @classmethod
    def of(cls, record: Record, folder: Path) -> Self:
        """The mark for a summary as it is now. Its videos must be found."""
        record = with_located_videos(record, folder)
        return cls(videos=[video.path for video in record.videos], highlights=_highlights(record))

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """A folder's mark, if its video was reviewed."""
        with suppress(OSError, ValueError):
            return cls.model_validate(json.loads((folder / MARK_NAME).read_bytes()))
        return None

    def write(self, folder: Path) -> None:
        """Mark a folder's video as reviewed."""
        write_text(folder / MARK_NAME, json.dumps(self.model_dump()))


def with_located_videos(record: Record, folder: Path) -> Record:
    """A shallow copy of a summary, whose paths say where its videos are now."""
    sources = [video.model_copy() for video in record.sources]
    record = record.model_copy(update={"video": record.video.model_copy(), "sources": sources})
    locate_videos(record, folder)
    return record


def review_state(record: Record, folder: Path) -> Literal["no", "yes", "outdated"]:
    """Whether the video is marked as reviewed, and if so, whether this cut is the marked one."""
    if (mark := Mark.read(folder)) is None:
        return "no"
    return "yes" if mark.highlights == _highlights(record) else "outdated"


def write_labels(directory: Path, marks: Iterable[Mark]) -> dict[str, list[Highlight]]:
    """Write the sheet, and the manifest of its videos. Returns each video's highlights.

    A sheet that the user has edited is moved aside, never overwritten.
    """
    with exclusive(directory, wait=True):
        labels = {v: h for mark in marks for v, h in zip(mark.videos, mark.highlights, strict=True)}
        sheet, known = directory / SHEET_NAME, directory / _SHEET_CHECKSUM_NAME
        with writing(sheet):
            if sheet.exists() and not (known.exists() and known.read_text() == checksum(sheet)):
                sheet.rename(aside_of(sheet))
        write_bytes(sheet, _sheet_text(labels).encode("utf-8-sig", "replace"))
        write_text(known, checksum(sheet))
        rows = ({"id": Path(video).as_posix(), "video": video} for video in labels)
        write_manifest(directory / MANIFEST_NAME, rows)
    return labels


def training_commands(directory: Path, videos: int) -> list[str]:
    """The commands that train a model on the sheet, and use it. They work from any folder."""
    sheet, store = directory / SHEET_NAME, directory / "review-store"
    run = directory / f"review-model-{checksum(sheet)[:6]}"  # A finished run is never replaced.
    settings = ["train.learn=scores", "train.hold_out_test=false"]
    settings += ["head=linear"] * (videos < _FEWEST_FOR_NETWORK)
    commands = [
        ["prepare", directory / MANIFEST_NAME, "--labels", sheet, "-o", store],
        ["train", store, "-o", run, *settings],
        ["summarize", "VIDEO", "--model", run],
    ]
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return [quote(["gatcaru", *map(str, command)]) for command in commands]


def _highlights(record: Record) -> list[list[Highlight]]:
    """The cut's clips in each source file. A scene with the user's own caption stands alone."""
    written = edited_captions(record)
    found: list[list[Highlight]] = [[] for _ in record.videos]
    for caption, group in groupby(record.kept, lambda s: s.caption if s.caption in written else ""):
        for span in joined(scene.span for scene in group):
            for index, own in record.pieces(span):
                found[index].append((*own, caption or ""))
    return found


def _sheet_text(labels: dict[str, list[Highlight]]) -> str:
    width = 3 + any(caption for rows in labels.values() for *_, caption in rows)
    text = StringIO()
    writer = csv.writer(text)
    writer.writerow(["video", "start", "end", "caption"][:width])
    for video, highlights in labels.items():
        rows = [[video, start_s, end_s, inert_cell(words)] for start_s, end_s, words in highlights]
        writer.writerows(row[:width] for row in rows or [[video, "", "", ""]])
    return text.getvalue()
