"""The results in the reviewed folder."""

from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from werkzeug.exceptions import NotFound

from gatcaru.errors import GatcaruError
from gatcaru.export.folder import SUMMARY_NAME
from gatcaru.files import digest
from gatcaru.web.labels import (
    MARK_NAME,
    Highlight,
    Mark,
    review_state,
    with_located_videos,
    write_labels,
)
from gatcaru.web.playback import Playback
from gatcaru.web.result import Result, file_version

_OPEN_VIDEOS = 4


class Library:
    """Finds the results in a folder, also those that appear later, and keeps a few of them open."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self._is_one = (self.directory / SUMMARY_NAME).is_file()
        self._results: dict[str, Result] = {}
        self._rows: dict[str, tuple[str, dict[str, Any]]] = {}
        self._playbacks: OrderedDict[Result, tuple[str, Playback]] = OrderedDict()
        self._lock = Lock()
        if not self.results():
            cause = "holds no results" if directory.is_dir() else "is not a folder"
            raise GatcaruError(
                f"{directory}: {cause}. Run gatcaru summarize first, and name its output folder."
            )

    def results(self) -> dict[str, Result]:
        """Every result by its id, in the order of the folders' names."""
        paths = self.directory.glob(SUMMARY_NAME if self._is_one else f"[!.]*/{SUMMARY_NAME}")
        folders = {digest(path.parent.name): path.parent for path in sorted(paths)}
        return {id: self._results.setdefault(id, Result(folder)) for id, folder in folders.items()}

    def result(self, id: str) -> Result:
        """The result that a URL names."""
        if result := self._results.get(id) or self.results().get(id):
            return result
        raise NotFound("There is no such video in this folder.")

    def playback(self, result: Result) -> Playback:
        """A result's opened sources. They are checked again if they, or their paths, change."""
        record = result.draft().record
        with self._lock:
            known, playback = self._playbacks.pop(result, ("", None))

            def version(playback: Playback) -> str:
                files = file_version(*(source.path for source in playback.sources))
                return digest(record.videos, files)

            if playback is None or known != version(playback):
                playback = Playback(record, result.folder)
            self._playbacks[result] = version(playback), playback
            if len(self._playbacks) > _OPEN_VIDEOS:
                self._playbacks.popitem(last=False)[0].forget()
        return playback

    def rows(self) -> list[dict[str, Any]]:
        """What the list of videos shows of each. Only results that have changed are read."""
        rows = []
        for id, result in self.results().items():
            version = result.version + file_version(result.folder / MARK_NAME)
            if self._rows.get(id, [None])[0] != version:
                row = {"id": id, "version": digest(version), **_row(Result(result.folder))}
                self._rows[id] = version, row
            rows.append(self._rows[id][1])
        return rows

    def write_labels(self) -> dict[str, list[Highlight]]:
        """Bring the labels sheet up to date with the marks, and return each video's highlights."""
        marks = (_located_mark(result) for result in self.results().values())
        return write_labels(self.directory, filter(None, marks))


def _located_mark(result: Result) -> Mark | None:
    """A result's mark, which follows videos that have moved since."""
    mark = Mark.read(result.folder)
    if mark and not all(Path(video).is_file() for video in mark.videos):
        with suppress(GatcaruError):
            videos = with_located_videos(result.draft().record, result.folder).videos
            places = {Path(video.path).name: video.path for video in videos}
            mark.videos = [places.get(Path(video).name, video) for video in mark.videos]
    return mark


def _row(result: Result) -> dict[str, Any]:
    try:
        draft = result.draft()
    except GatcaruError as error:
        return {"name": result.folder.name, "error": str(error)}
    record = draft.record
    return {
        "name": Path(record.video.path).name,
        "folder": result.folder.name,
        "duration_s": record.video.duration_s,
        "cut_s": sum(end_s - start_s for start_s, end_s in record.clips),
        "scenes": len(record.scenes),
        "unsaved": draft.unsaved,
        "reviewed": review_state(record, result.folder),
    }
