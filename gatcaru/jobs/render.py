"""`render`: the outputs again, from a `summary.json` that a user has edited."""

import logging
from collections.abc import Iterable
from pathlib import Path

from gatcaru.errors import GatcaruError
from gatcaru.export import check_formats
from gatcaru.export.folder import Receipt
from gatcaru.files import fingerprint
from gatcaru.jobs.save import Summary, make_context, write_results
from gatcaru.progress import Progress, silent

logger = logging.getLogger(__name__)


def render(
    summary_json: str | Path,
    *,
    export: str | Iterable[str] = (),
    resolution: int = 1080,
    progress: Progress = silent,
) -> Summary:
    """Rebuild the files beside `summary_json`, which itself stays as it is. No model runs."""
    path = Path(summary_json)
    path = path / "summary.json" if path.is_dir() else path
    summary, folder = Summary.load(path), path.parent
    named = Path(summary.video.path)
    video = next((p for p in (folder / named, named) if p.is_file()), None)
    if video is None:
        raise GatcaruError(f"{path}: its video, {named}, is not there. Correct video.path.")
    earlier = Receipt.read(folder)
    if earlier and earlier.video != fingerprint(video):
        raise GatcaruError(
            f"{folder}: holds the results of another video than {video}. Move {path.name}."
        )
    if not summary.kept and (folder / "summary.mp4").exists():
        logger.warning("No scene is selected, so summary.mp4 stays as it was.")
    context = make_context(summary, video, folder, resolution, progress)
    # The request stays finished, so that running it again does not undo the edit.
    request = earlier.request if earlier else None
    write_results(context, lambda: folder, check_formats(export), request, with_json=False)
    return summary
