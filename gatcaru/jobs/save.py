"""A summary that writes its files: all of them or, after a failure, none."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from gatcaru.errors import GatcaruError
from gatcaru.export import FORMATS, ExportContext, check_formats, write_usual
from gatcaru.export.folder import Receipt, commit, folder_for
from gatcaru.files import PARTIAL_SUFFIX, exclusive, fingerprint, sweep, write_text, writing
from gatcaru.media.source import probe
from gatcaru.progress import Progress, silent
from gatcaru.summary import Record


class Summary(Record):
    """The result for one video."""

    def save(
        self,
        directory: str | Path = "summaries",
        *,
        export: str | Iterable[str] = (),
        resolution: int = 1080,
        request: str | None = None,
        progress: Progress = silent,
    ) -> Path:
        """Write the results into the video's own folder under `directory`, and return that.

        `export` names further formats, and `resolution` limits the cut's. `request` is recorded,
        so that a later run knows it to be finished.
        """
        parent, video = Path(directory), Path(self.video.path)
        context = make_context(self, video, parent / video.stem, resolution, progress)
        find_folder = partial(folder_for, parent, video, fingerprint(video))
        return write_results(context, find_folder, check_formats(export), request, with_json=True)


def make_context(
    summary: Summary, video: Path, folder: Path, resolution: int, progress: Progress
) -> ExportContext:
    """Refuses a video that is no longer the one that was summarised."""
    source = probe(video, summary.video.audio_track)
    if summary.video.fingerprint not in (None, fingerprint(video)):
        raise GatcaruError(f"{video}: has changed since it was summarised. Summarise it again.")
    return ExportContext(summary, [source], folder, resolution, progress)


def write_results(
    context: ExportContext,
    find_folder: Callable[[], Path],
    formats: list[str],
    request: str | None,
    *,
    with_json: bool,
) -> Path:
    """Formats that the folder already holds are written again too, so that none goes stale."""
    folder = find_folder()
    earlier = Receipt.read(folder)
    formats = [name for name in FORMATS if name in formats or (earlier and name in earlier.formats)]
    # A new folder appears only when its files are whole.
    place = folder.parent if with_json else folder
    with writing(folder):
        place.mkdir(parents=True, exist_ok=True)
        sweep(place)
        with TemporaryDirectory(PARTIAL_SUFFIX, ".", place) as temporary:
            staged = Path(temporary)
            try:
                write_usual(context, staged)
                for name in formats:
                    FORMATS[name](context, staged)
                if with_json:
                    write_text(staged / "summary.json", context.summary.to_json())
            except GatcaruError as error:  # Name the file that the user knows.
                raise GatcaruError(str(error).replace(temporary, str(folder))) from error
            with exclusive(place, wait=True):
                folder = find_folder()  # Another run may have taken the name meanwhile.
                request = request if context.summary.complete else None
                receipt = Receipt(fingerprint(context.source.path), request, formats)
                commit(staged, folder, receipt, context.source.path)
    return folder
