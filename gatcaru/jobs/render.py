"""`render`: the outputs again, from a `summary.json` that a user has edited."""

import logging
from collections.abc import Iterable
from pathlib import Path

from gatcaru.export import check_formats
from gatcaru.export.folder import SUMMARY_NAME, checksum
from gatcaru.export.index import refresh_index
from gatcaru.export.results import Outputs, locate_videos, update_results
from gatcaru.files import reading
from gatcaru.jobs.save import Summary
from gatcaru.progress import Progress, silent
from gatcaru.text.derive import refresh
from gatcaru.text.writer import Writer, load_writer

logger = logging.getLogger(__name__)


def render(
    summary_json: str | Path,
    *,
    export: str | Iterable[str] = (),
    resolution: int = 1080,
    writer: str | None = None,
    progress: Progress = silent,
) -> Summary:
    """Rebuild a folder's files after you have edited its `summary.json`.

    The text and the cut's chapters follow the edit, in that file too, unless you wrote them.

    Args:
        summary_json: The file, or its folder.
        export: Further formats, such as `"srt,otio"`. Those written earlier are written again.
        resolution: The greatest height of the cut in pixels, or width if it is upright.
        writer: A language model's name or URL, to write the text again. Without it no model runs.
        progress: Called with a stage's name, the work done and the total.

    Returns:
        The summary as it was rendered.

    Example:
        ```python
        gatcaru.render("summaries/trip/summary.json", export="edl")
        ```
    """
    path = Path(summary_json)
    path = path / SUMMARY_NAME if path.is_dir() else path
    outputs = Outputs(check_formats(export), resolution, progress)
    with reading(path):
        version = checksum(path)
    summary = Summary.load(path)
    render_summary(summary, path, outputs, version, load_writer(writer) if writer else None)
    return summary


def render_summary(
    summary: Summary, path: Path, outputs: Outputs, version: str, writer: Writer | None = None
) -> list[str]:
    """Make `summary` the content of the file `path`, rebuild the files beside it, give notices.

    `version` is the file's `checksum` when it was read. If someone has changed the file since,
    this raises `ConflictError` and writes nothing.
    """
    stored = Summary.load(path)
    locate_videos(summary, path.parent)
    notices = refresh(summary, writer)
    for notice in notices:
        logger.warning(notice)
    notices += update_results(summary, path, outputs, version, changed=summary != stored)
    refresh_index(path.absolute().parent.parent)
    return notices
