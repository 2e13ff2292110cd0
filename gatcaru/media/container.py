"""Opening a local video file, and nothing else."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from gatcaru.errors import GatcaruError
from gatcaru.files import reading

# Containers that hold their own data. Playlists and concat scripts would open other files.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,gif,ivf,nut,rm,wtv,yuv4mpegpipe"
_SOUND_FORMATS = "wav,mp3,flac,aac,aiff"  # Opened only to say that they have no picture.

# PyAV 18 refuses a file whose tags are not UTF-8, unless told otherwise. 19 has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__[:3] == "18." else {}


def check_file(path: Path) -> None:
    """Refuse anything but a local file with something in it."""
    if re.match(r"[a-zA-Z][\w+.-]+:[/\\]", str(path)) and not path.exists():
        raise GatcaruError(f"{path}: is a URL. Download the video, then name the file.")
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise GatcaruError(f"{path}: {cause}. Check the path.")
    if path.stat().st_size == 0:
        raise GatcaruError(f"{path}: is empty. Copy or download it again.")


def only_formats(names: str) -> dict[str, str]:
    """Options with which FFmpeg reads these formats from a given file, and opens nothing itself."""
    return {"protocol_whitelist": "none", "format_whitelist": names}


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """Open the named local file, and let FFmpeg open nothing else."""
    check_file(path)
    options = only_formats(f"{_FORMATS},{_SOUND_FORMATS}")
    with ExitStack() as stack:
        with reading(path):
            file = stack.enter_context(path.open("rb"))
        try:
            container = av.open(
                file, "r", container_options=options, buffer_size=1 << 18, **_ANY_TAGS
            )
        except (av.FFmpegError, OSError) as error:
            raise GatcaruError(
                f"{path}: is not a video, or is too damaged to open. "
                "Name a complete video file; playlists and pictures are not read."
            ) from error
        yield stack.enter_context(container)


def last_mp4_start(path: Path) -> int:
    """The byte at which the last of several joined MP4 files starts, or else 0.

    FFmpeg reads the first of them, and passes over the others without a word.
    """
    start, place, end = 0, 0, path.stat().st_size
    with reading(path), path.open("rb") as file:
        while len(header := file.read(16)) == 16 and header[4:8].isalpha():
            start = place if header[4:8] == b"ftyp" else start
            size = int.from_bytes(header[8:] if header[:4] == b"\0\0\0\1" else header[:4])
            if not 8 <= size <= end - place:
                break
            place = file.seek(place + size)
    return start
