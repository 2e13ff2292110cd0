"""Many videos in one run: finished ones are skipped, and a bad one does not stop the rest."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gatcaru.errors import SetupError, failure
from gatcaru.export.folder import SUMMARY_NAME, checksum, folder_for, is_finished, owner_name
from gatcaru.export.index import write_index
from gatcaru.export.results import Outputs, save_results
from gatcaru.files import digest, fingerprint
from gatcaru.jobs.render import render_summary
from gatcaru.jobs.save import Summary
from gatcaru.media.container import check_file

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What became of one video of many: its summary and folder, or else the error's message."""

    video: Path
    summary: Summary | None = None
    folder: Path | None = None
    error: str | None = None


@dataclass(frozen=True)
class Task:
    """One result to make, from one video or from the several that are combined."""

    path: Path
    """The video, or the folder of the combined videos."""
    videos: Sequence[Path]
    key: Callable[[], object]
    """Gives a value that changes with anything that bears on the summary."""
    run: Callable[[], Summary]

    @property
    def combined(self) -> bool:
        """Whether it makes one film of a folder."""
        return list(self.videos) != [self.path]


def run_tasks(tasks: Sequence[Task], directory: Path, outputs: Outputs) -> Iterator[Outcome]:
    """Run and save each task in turn, then write the directory's index."""
    # Sizes stand in for the work that each video takes, for the estimate of the time left.
    sizes = [task.path.stat().st_size if task.path.is_file() else 0 for task in tasks]
    for index, task in enumerate(tasks):
        if len(tasks) > 1:
            outputs.progress(f"All {len(tasks)} videos", sum(sizes[:index]), sum(sizes))
        try:
            outcome = _run(task, directory, outputs)
        except SetupError:
            raise
        except Exception as error:
            outcome = Outcome(task.path, error=failure(task.path, error))
        yield outcome
    if page := write_index(directory):
        logger.info("%s lists all the results.", page)


def _run(task: Task, directory: Path, outputs: Outputs) -> Outcome:
    if not task.combined:
        check_file(task.path)
    places = {fingerprint(video): video for video in task.videos if os.access(video, os.R_OK)}
    request = digest(task.key(), outputs.formats, outputs.resolution)
    owner = owner_name(list(places), combined=task.combined)
    folder = folder_for(directory, task.path.name if task.combined else task.path.stem, owner)
    if not is_finished(folder, request):
        summary = task.run()
        return Outcome(task.path, summary, save_results(summary, directory, outputs, request))
    version = checksum(path := folder / SUMMARY_NAME)
    summary = Summary.load(path)
    if all(Path(video.path).is_file() for video in summary.videos):
        logger.info("%s is already done.", task.path)
    else:  # The user's edits are kept, and the links are mended.
        logger.info("%s has moved, so its results are linked to its new place.", task.path)
        summary.video.path = str(task.path.absolute())
        for entry in summary.sources:
            entry.path = str(places.get(entry.fingerprint or "", Path(entry.path)).absolute())
        render_summary(summary, path, outputs, version)
    return Outcome(task.path, summary, folder)
