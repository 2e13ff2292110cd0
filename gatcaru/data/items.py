"""One video of a dataset, as every kind of source describes it before it is prepared."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from gatcaru.data.folders import find_videos
from gatcaru.data.labels import Labels
from gatcaru.data.sheet import SheetLabels
from gatcaru.errors import GatcaruError
from gatcaru.streams import Streams

Split = Literal["train", "validation", "test"]


@dataclass(frozen=True)
class Item:
    """A video to prepare. Its arrays are read only when asked for, so a dataset lists quickly."""

    id: str
    video: Path | None = None
    features: Callable[[], dict[str, Streams]] | None = None
    """Reads the precomputed features, each on its own steps."""
    feature_files: tuple[Path, ...] = ()
    feature_key: str = ""
    """Whatever else decides what `features` gives, such as step sizes."""
    labels: Callable[[], Labels] | None = None
    """Reads the source's own labels. A folder has none, so its videos keep the stored ones."""
    sheet: SheetLabels | None = None
    """What the spreadsheet of this run says of the video."""
    split: Split | None = None
    dataset: str | None = None
    """A public dataset's name, which identifies a video across copies of it."""
    aliases: tuple[str, ...] = ()
    """Other names, as split files use them."""
    transcript: Path | None = None
    """A subtitle file that holds what is said."""
    title: str | None = None
    duration_s: float | None = None
    """How long a recording lasts of which there is only a transcript."""


def folder_items(folder: Path, on_error: Callable[[Path, str], None]) -> list[Item]:
    """An item for each video, whose id is its path within the folder."""
    problems: list[tuple[Path, str]] = []
    videos = find_videos(folder, lambda *problem: problems.append(problem))
    items = [Item(path.relative_to(folder).as_posix(), path) for path in videos]
    if problems and not items:
        raise GatcaruError(problems[0][1])
    for problem in problems:
        on_error(*problem)
    if not items:
        raise GatcaruError(f"{folder}: holds no videos. Name a folder of video files.")
    return items


def check_numbers(array: np.ndarray, where: str, dimensions: tuple[int, ...]) -> np.ndarray:
    """Refuse an array that is empty, of another rank, or not all finite numbers."""
    if array.dtype.kind not in "biuf" or array.ndim not in dimensions or not array.size:
        raise GatcaruError(
            f"{where}: holds {array.dtype} of shape {array.shape}. "
            f"Save numbers with {' or '.join(map(str, dimensions))} axes."
        )
    if not np.isfinite(array).all():
        raise GatcaruError(f"{where}: holds NaN or infinity. Compute it again, or replace them.")
    return array
