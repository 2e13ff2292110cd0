"""The videos that a user's paths name: listing them, ordering them and going through them."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from gatcaru.analysis.notices import Notices
from gatcaru.data.folders import find_videos
from gatcaru.errors import GatcaruError, SetupError, failure
from gatcaru.media.source import probe
from gatcaru.progress import Progress

Videos = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
"""A video, a folder of videos, or several of either."""

# What cameras and editors leave beside videos, and a shell's `*` then picks up.
_SIDE_FILES = frozenset(
    ".aae .ass .bim .cpi .lrf .lrv .modd .moff .moi .srt .thm .vtt .xml .xmp".split()
)


def as_paths(videos: Videos) -> list[Path]:
    """One path or several, as a list."""
    return [Path(videos)] if isinstance(videos, str | os.PathLike) else list(map(Path, videos))


def list_videos(paths: Sequence[Path]) -> tuple[list[Path], dict[Path, str]]:
    """Each video that the paths name, once; and a message for each folder that cannot be read."""
    videos: dict[Path, Path] = {}
    unreadable: dict[Path, str] = {}
    for path in paths:
        side_file = path.suffix.lower() in _SIDE_FILES or path.name.startswith("._")
        if path.is_dir() or not (side_file and len(paths) > 1):
            for video in find_videos(path, unreadable.__setitem__) if path.is_dir() else [path]:
                videos.setdefault(video.resolve(), video)
    if not videos:
        where = f"{paths[0]}: holds no videos. " if paths else ""
        raise GatcaruError(
            next(iter(unreadable.values()), f"{where}Name video files, or a folder of them.")
        )
    return list(videos.values()), unreadable


def each_video[T](
    videos: Sequence[Path], work: Callable[[Path, Notices], T], notices: Notices, progress: Progress
) -> list[T]:
    """The results of some work on each video. Of several, one that fails is named and left out."""
    if len(videos) == 1:
        return [work(videos[0], notices)]
    results, stage = [], f"All {len(videos)} videos"
    for done, video in enumerate(videos):
        progress(stage, done, len(videos))
        try:
            results.append(work(video, notices))
        except SetupError:
            raise
        except Exception as error:
            notices.complete = False
            notices.add([f"{failure(video, error)} It is left out."])
    progress(stage, len(videos), len(videos))
    if not results:
        raise GatcaruError("None of the videos can be read.")
    return results


def common_folder(paths: Sequence[Path]) -> Path:
    """The deepest folder that holds all the named files and folders."""
    folders = [os.path.abspath(path if path.is_dir() else path.parent) for path in paths]  # noqa: PTH100
    return Path(os.path.commonpath(folders))


def shooting_order(videos: Iterable[Path]) -> list[Path]:
    """Videos by their creation time. One without a time follows its predecessor by name."""
    by_name = sorted(videos, key=_natural_key)
    known = {}
    for video in by_name:
        with suppress(GatcaruError):  # Its fault is reported when it is analysed.
            if created := probe(video).created:
                known[video] = created.timestamp()
    time_s, times_s = next(iter(known.values()), 0.0), {}
    for video in by_name:
        time_s = times_s[video] = known.get(video, time_s)
    return sorted(by_name, key=times_s.__getitem__)


def _natural_key(path: Path) -> list[int | str]:
    """Sorts `clip2` before `clip10`."""
    parts = re.split(r"([0-9]+)", path.as_posix().casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
