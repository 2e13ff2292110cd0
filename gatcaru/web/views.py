"""What the editor's page is told about a result."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from gatcaru.errors import GatcaruError
from gatcaru.export import FORMATS
from gatcaru.export.folder import SUMMARY_NAME, Receipt
from gatcaru.files import digest
from gatcaru.media.preview import SEGMENT_S, SEGMENT_TYPE
from gatcaru.text.derive import edited_captions, refresh
from gatcaru.web.labels import MARK_NAME, review_state
from gatcaru.web.library import Library
from gatcaru.web.result import Result, file_version


def version_of(result: Result) -> str:
    """Changes whenever `draft_view` would."""
    return digest(result.version, file_version(result.folder / MARK_NAME))


def draft_view(result: Result) -> dict[str, Any]:
    """The scenes and the state of the edit. It is the answer to every edit."""
    version, draft = version_of(result), result.draft()
    record, written = draft.record, edited_captions(draft.record)
    return {
        "version": version,
        "revision": draft.revision,
        "unsaved": draft.unsaved,
        "conflict": result.has_conflict(draft),
        "can_undo": bool(draft.undo),
        "can_redo": bool(draft.redo),
        "reviewed": review_state(record, result.folder),
        "scenes": [
            {**vars(scene), "heat": None, "own_caption": scene.caption in written}
            for scene in record.scenes
        ],
    }


def video_view(library: Library, result: Result) -> dict[str, Any]:
    """What no edit changes: the video's name, its score curve, and how to play it."""
    record, ids = result.draft().record, list(library.results().items())
    place = [other for _, other in ids].index(result)
    try:
        playback = library.playback(result)
        playing = {
            "direct": playback.media_type is not None,
            "segments": playback.segments,
            "segment_s": SEGMENT_S,
            "segment_type": SEGMENT_TYPE,
            "frame_s": playback.sources[0].frame_s,
        }
    except GatcaruError as error:
        playing = {"error": str(error), "frame_s": 1 / 25}
    return {
        "name": Path(record.video.path).name,
        "duration_s": record.video.duration_s,
        "scores": record.scores.model_dump(),
        "sources": [
            {"name": Path(video.path).name, "start_s": round(start_s, 3)}
            for video, start_s in zip(record.sources, record.video_edges_s, strict=False)
        ],
        "warnings": record.video.losses,
        "playback": playing,
        "next": ids[place + 1][0] if place + 1 < len(ids) else None,
    }


def text_view(result: Result) -> dict[str, Any]:
    """The text and the chapters, as saving would write them now."""
    draft = result.draft()
    notices = refresh(record := draft.editable())
    fields = record.model_dump(include={"text", "chapters", "cut_chapters"})
    return {**fields, "notices": notices, "revision": draft.revision}


def files_view(result: Result) -> dict[str, Any]:
    """The files that have been written, and the exports that there are."""
    receipt = Receipt.read(result.folder)
    return {
        "folder": str(result.folder),
        "files": [
            {"name": name, "bytes": path.stat().st_size} for name, path in files_of(result).items()
        ],
        "formats": {name: bool(receipt and name in receipt.formats) for name in FORMATS},
    }


def files_of(result: Result) -> dict[str, Path]:
    """The files that gatcaru wrote into a result's folder. A link to elsewhere is not one."""
    receipt, files = Receipt.read(result.folder), {}
    for name in sorted({SUMMARY_NAME, *(receipt.files if receipt else ())}):
        with suppress(OSError, RuntimeError):
            path = (result.folder / name).resolve(strict=True)
            if path.is_file() and path.is_relative_to(result.folder.resolve()):
                files[name] = path
    return files
