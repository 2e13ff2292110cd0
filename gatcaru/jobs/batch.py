"""Many videos in one run: finished ones are skipped, and a bad one does not stop the rest."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gatcaru.data.items import RECEIPT, find_videos
from gatcaru.errors import GatcaruError, SetupError, failure
from gatcaru.export import check_formats
from gatcaru.export.folder import folder_for, is_finished
from gatcaru.export.report import index_page, is_own_index
from gatcaru.files import digest, fingerprint, write_text
from gatcaru.jobs.save import Summary
from gatcaru.jobs.summarize import Summarizer
from gatcaru.media.source import check_file

logger = logging.getLogger(__name__)

# What cameras and editors leave beside videos, and a shell's `*` then picks up.
_SIDE_FILES = frozenset(
    ".aae .ass .bim .cpi .lrf .lrv .modd .moff .srt .thm .vtt .xml .xmp".split()
)


@dataclass(frozen=True)
class Done:
    """One video's turn: its summary and folder, or the error."""

    video: Path
    summary: Summary | None = None
    folder: Path | None = None
    error: str | None = None


def run_batch(
    paths: Sequence[Path],
    directory: Path,
    summarizer: Summarizer,
    work: Callable[..., Summary],
    choices: dict[str, object],
    export: Iterable[str],
    resolution: int,
) -> Iterator[Done]:
    """Call `work`, the summarizer's `summarize` or `caption`, with `choices` on each video."""
    formats, videos = check_formats(export), _expand(paths)
    # Sizes stand in for the work that each video takes, for the estimate of the time left.
    sizes = [video.stat().st_size if video.is_file() else 0 for video in videos]
    for index, video in enumerate(videos):
        if len(videos) > 1:
            summarizer.progress(f"All {len(videos)} videos", sum(sizes[:index]), sum(sizes))
        try:
            check_file(video)
            request = digest(summarizer.key(video), work.__name__, choices, formats, resolution)
            folder = folder_for(directory, video, fingerprint(video))
            if is_finished(folder, request):
                logger.info("%s is already done.", video)
                summary = Summary.load(folder / "summary.json")
            else:
                summary = work(video, **choices)
                folder = summary.save(
                    directory,
                    export=formats,
                    resolution=resolution,
                    request=request,
                    progress=summarizer.progress,
                )
            yield Done(video, summary, folder)
        except SetupError:
            raise
        except Exception as error:
            yield Done(video, error=failure(video, error))
    _write_index(directory)


def _expand(paths: Sequence[Path]) -> list[Path]:
    videos: dict[Path, Path] = {}
    for path in paths:
        side_file = path.suffix.lower() in _SIDE_FILES or path.name.startswith("._")
        if path.is_dir() or not (side_file and len(paths) > 1):
            for video in find_videos(path) if path.is_dir() else [path]:
                videos.setdefault(video.resolve(), video)
    if not videos:
        raise GatcaruError(f"{paths[0]}: holds no videos. Name video files, or a folder of them.")
    return list(videos.values())


def _write_index(directory: Path) -> None:
    """List every result in the directory, once there are several."""
    folders = sorted(receipt.parent for receipt in directory.glob(f"*/{RECEIPT}"))
    if len(folders) < 2:
        return
    summaries = {}
    for folder in folders:
        try:
            summaries[folder.name] = Summary.load(folder / "summary.json")
        except GatcaruError as error:
            logger.warning("Left out of the index: %s", error)
    for path in (directory / "index.html", directory / "gatcaru-index.html"):
        if not path.exists() or is_own_index(path.read_bytes()):
            write_text(path, index_page(summaries))
            return
