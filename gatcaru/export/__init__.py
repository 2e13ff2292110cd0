"""One writer for each output format."""

from collections.abc import Callable, Iterable
from pathlib import Path

from gatcaru.errors import GatcaruError
from gatcaru.export.chapters import write_chapters
from gatcaru.export.context import ExportContext
from gatcaru.export.keyframes import write_keyframes
from gatcaru.export.report import write_report
from gatcaru.export.subtitles import write_srt, write_vtt
from gatcaru.export.table import write_csv
from gatcaru.export.timeline import write_edl, write_otio
from gatcaru.export.transcript import write_transcript
from gatcaru.export.video import write_clips, write_video

FORMATS: dict[str, Callable[[ExportContext, Path], None]] = {
    "srt": write_srt,
    "transcript": write_transcript,
    "csv": write_csv,
    "chapters": write_chapters,
    "keyframes": write_keyframes,
    "clips": write_clips,
    "otio": write_otio,
    "edl": write_edl,
}


def check_formats(names: str | Iterable[str]) -> list[str]:
    """The formats that names such as `srt,otio` or `all` mean."""
    listed = names if isinstance(names, str) else ",".join(names)
    asked = set(listed.lower().replace(",", " ").split())
    if unknown := asked - FORMATS.keys() - {"all"}:
        raise GatcaruError(f"There is no export {min(unknown)!r}. Use {', '.join(FORMATS)} or all.")
    return [name for name in FORMATS if asked & {name, "all"}]


def write_usual(context: ExportContext, folder: Path) -> None:
    """What every run writes: the cut if scenes are selected, the captions and the page."""
    for write in (write_video, write_vtt, write_report):
        write(context, folder)
