"""Finding a folder's videos, and naming whatever might be one but is not used."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

logger = logging.getLogger(__name__)

VIDEO_SUFFIXES = frozenset(
    ".3g2 .3gp .3gpp .asf .avi .dif .divx .dv .dvr-ms .f4v .flv .ivf .m2p .m2t .m2ts .m4v .mk3d "
    ".mkv .mod .mov .mp4 .mpe .mpeg .mpg .mts .mxf .nut .ogm .ogv .qt .rm .rmvb .tod .tp .trp .ts "
    ".vob .vro .webm .wmv .wtv .xvid .y4m".split()
)
RECEIPT = ".gatcaru.json"
"""Marks a folder of results, whose videos are not inputs."""

# Files that are certainly not videos. Any other file that is skipped is named.
_OTHER_SUFFIXES = frozenset(
    ".aac .aae .aiff .arw .ass .bdm .bmp .bup .cpi .cr2 .cr3 .csv .db .dng .doc .docx .edl .flac "
    ".h5 .heic .htm .html .idx .ifo .ini .jpeg .jpg .json .jsonl .log .m4a .md .moi .mp3 .mpl .nef "
    ".nfo .npy .npz .ods .opus .otio .pdf .pgi .png .pptx .py .safetensors .srt .ssa .sub .thm "
    ".tif .tiff .tsv .txt .vtt .wav .webp .xls .xlsx .xml .xmp .yaml .yml".split()
)
_PROXY_FOLDERS = ("SUB", "@eaDir")  # Sony's proxies and Synology's previews.


def find_videos(folder: Path, on_error: Callable[[Path, str], None] | None = None) -> list[Path]:
    """The videos in a folder at any depth, in the order of their paths.

    A warning names each file that is skipped although it might be a video. gatcaru's own results
    and files of other well-known kinds, such as subtitles and photographs, are skipped in silence.

    Args:
        folder: Where to look. Links to folders elsewhere are followed.
        on_error: Is given each folder that cannot be read, and a one-line message about it.
            By default the message is logged as a warning. The search goes on in either case.

    Returns:
        The paths, each beginning with `folder`.

    Example:
        >>> find_videos(Path("holiday"))
        [PosixPath('holiday/beach.mp4'), PosixPath('holiday/day 2/MOV001.MOD')]
    """
    videos, skipped = [], defaultdict(list)
    for path in _files(folder, folder.resolve(), set(), on_error or _warn):
        if path.suffix.lower() in _OTHER_SUFFIXES or path.name.startswith("._"):
            continue  # macOS keeps a file's metadata beside it, under its name after `._`.
        name, is_video = path.relative_to(folder), path.suffix.lower() in VIDEO_SUFFIXES
        if any(part.startswith(".") for part in name.parts):
            reason = "hidden" if is_video else None
        elif not set(name.parent.parts).isdisjoint(_PROXY_FOLDERS):
            reason = "in a folder of proxies" if is_video else None
        elif not is_video:
            reason = "not named like videos"
        else:
            videos.append(path)
            continue
        if reason:
            skipped[reason].append(name.as_posix())
    for reason, names in skipped.items():
        logger.warning("%s: skipped files that are %s: %s", folder, reason, ", ".join(names))
    return videos


def _files(
    folder: Path, root: Path, seen: set[Path], on_error: Callable[[Path, str], None]
) -> Iterator[Path]:
    """The files below `folder`. Each real folder is read once, however many links lead to it."""
    if (real := folder.resolve()) in seen:
        return
    seen.add(real)
    try:
        paths = sorted(folder.iterdir())
        folders = {path for path in paths if path.is_dir()}
    except OSError as error:
        on_error(folder, f"{folder}: cannot be read ({error.strerror}). Check its permissions.")
        return
    if folder / RECEIPT in paths:
        paths = [path for path in paths if path.stem not in ("summary", "clips", "keyframes")]
        paths = [path for path in paths if not path.name.startswith(".")]
    for path in paths:
        if path not in folders:
            yield path
        elif path.is_symlink() and _overlap(path.resolve(), root):
            continue
        elif path.name.startswith("."):  # Such as a wastebasket, which others may not read.
            yield from _files(path, root, seen, lambda folder, message: None)
        else:
            yield from _files(path, root, seen, on_error)


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _warn(folder: Path, message: str) -> None:
    logger.warning("%s", message)
