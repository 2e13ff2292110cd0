"""Writing a summary's files into its folder: all of them or, after a failure, none."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from gatcaru.errors import ConflictError, GatcaruError
from gatcaru.export import FORMATS, write_usual
from gatcaru.export.context import ExportContext
from gatcaru.export.folder import SUMMARY_NAME, Receipt, checksum, commit, folder_for, owner_name
from gatcaru.files import PARTIAL_SUFFIX, exclusive, fingerprint, sweep, write_text, writing
from gatcaru.media.source import Source, probe
from gatcaru.progress import Progress, silent
from gatcaru.summary import Record, Video

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outputs:
    """What to write besides the usual files, and the greatest height of the cut."""

    formats: Sequence[str] = ()
    resolution: int = 1080
    progress: Progress = silent


def save_results(
    summary: Record, directory: Path, outputs: Outputs, request: str | None = None
) -> Path:
    """Write everything into the video's own folder under `directory`, and return that folder.

    `request` is recorded, so that a later run knows it to be finished.
    """
    sources = open_sources(summary)
    owner, path = _owner(summary, sources), Path(summary.video.path)
    name = path.name if summary.sources else path.stem
    folder = folder_for(directory, name, owner)
    # The files are staged beside the folder, so that a new one appears only when they are whole.
    with _staged(summary, sources, folder, directory, outputs) as (staged, formats, _):
        write_text(staged / SUMMARY_NAME, summary.to_json())
        with exclusive(directory, wait=True):
            folder = folder_for(directory, name, owner)  # Another run may have taken the name.
            finished = request if summary.complete else None
            receipt = Receipt(owner, finished, formats, location=str(folder.absolute()))
            with exclusive(folder, wait=True):
                commit(staged, folder, receipt, [source.path for source in sources])
    return folder


def update_results(
    summary: Record, path: Path, outputs: Outputs, version: str, *, changed: bool
) -> list[str]:
    """Write the files beside an edited summary again, and return the writers' notices.

    Args:
        summary: The content to write.
        path: The summary's file. It is rewritten only if `changed`.
        outputs: Further formats, and the resolution.
        version: The file's `checksum` when it was read. If it has another now, nothing is written.
        changed: Whether `summary` differs from the file.
    """
    folder, sources = path.parent, open_sources(summary)
    owner, earlier = _owner(summary, sources), Receipt.read(folder)
    if earlier and not earlier.belongs_to(owner):
        raise GatcaruError(
            f"{folder}: holds the results of another video than {summary.video.path}. "
            f"Move {path.name}."
        )
    with _staged(summary, sources, folder, folder, outputs) as (staged, formats, notices):
        if changed:
            write_text(staged / SUMMARY_NAME, summary.to_json())
        with exclusive(folder, wait=True):
            if checksum(path) != version:
                raise ConflictError(f"{path}: was changed meanwhile, so nothing was written.")
            # The request stays finished, so that running it again does not undo the edit.
            request = earlier.request if earlier else None
            receipt = Receipt(owner, request, formats, location=str(folder.absolute()))
            commit(staged, folder, receipt, [source.path for source in sources], edit=path)
    return notices


def locate_videos(summary: Record, folder: Path) -> None:
    """Correct the summary's paths, for videos that are named relative to it or moved with it."""
    receipt = Receipt.read(folder)

    def places(video: Video) -> Iterator[Path]:
        named = Path(video.path)
        yield folder / named
        yield named
        if receipt and receipt.location and Path(receipt.location).anchor == named.anchor:
            yield Path(
                os.path.normpath(folder.absolute() / os.path.relpath(named, receipt.location))
            )
        if summary.sources:
            yield Path(summary.video.path, named.name)

    if found := next((place for place in places(summary.video) if place.exists()), None):
        summary.video.path = str(found.absolute())
    for video in summary.videos:
        if not (found := next((place for place in places(video) if place.is_file()), None)):
            raise GatcaruError(
                f"{folder}: its video, {video.path}, is not there. "
                f"Correct video.path in {SUMMARY_NAME}, or summarise it from its new place."
            )
        video.path = str(found.absolute())


def open_sources(summary: Record) -> list[Source]:
    """Open the summary's videos. Refuses one that is no longer the video that was summarised."""
    sources = [
        probe(Path(video.path), video.audio_track, video.mixed_track) for video in summary.videos
    ]
    for video, source in zip(summary.videos, sources, strict=True):
        if video.fingerprint not in (None, fingerprint(source.path)):
            raise GatcaruError(
                f"{video.path}: has changed since it was summarised. Summarise it again."
            )
    return sources


def _owner(summary: Record, sources: Sequence[Source]) -> str:
    pairs = zip(summary.videos, sources, strict=True)
    fingerprints = [video.fingerprint or fingerprint(source.path) for video, source in pairs]
    return owner_name(fingerprints, combined=bool(summary.sources))


@contextmanager
def _staged(
    summary: Record, sources: Sequence[Source], folder: Path, place: Path, outputs: Outputs
) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Write the files into a hidden folder in `place`; give it, the formats and any notices.

    Formats that `folder` already holds are written again too, so that none goes stale.
    """
    earlier = Receipt.read(folder)
    wanted = {*outputs.formats, *(earlier.formats if earlier else ())}
    formats = [name for name in FORMATS if name in wanted]
    context = ExportContext(summary, sources, folder, outputs.resolution, outputs.progress)
    with writing(folder):
        place.mkdir(parents=True, exist_ok=True)
        sweep(place)
        with TemporaryDirectory(PARTIAL_SUFFIX, ".", place) as temporary:
            try:
                write_usual(context, Path(temporary))
                for name in formats:
                    FORMATS[name](context, Path(temporary))
                yield Path(temporary), formats, context.notices
            except GatcaruError as error:  # Name the file that the user knows.
                raise type(error)(str(error).replace(temporary, str(folder))) from error
    for notice in context.notices:
        logger.warning(notice)
