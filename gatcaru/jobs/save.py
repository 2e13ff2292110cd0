"""The summary that users hold, which can write its files."""

import logging
from collections.abc import Iterable
from pathlib import Path

from gatcaru.export import check_formats
from gatcaru.export.index import write_index
from gatcaru.export.results import Outputs, save_results
from gatcaru.progress import Progress, silent
from gatcaru.summary import Record
from gatcaru.text.derive import refresh

logger = logging.getLogger(__name__)


class Summary(Record):
    """The result for one video, or for several that were combined.

    Its fields are those of `summary.json`, and you may change them before saving.

    Example:
        ```python
        summary = gatcaru.summarize("trip.mp4")
        summary.kept[0].selected = False
        summary.save("summaries")
        ```
    """

    def save(
        self,
        directory: str | Path = "summaries",
        *,
        export: str | Iterable[str] = (),
        resolution: int = 1080,
        progress: Progress = silent,
    ) -> Path:
        """Write the cut, the subtitles, the report and `summary.json`.

        If you changed the scenes, the text and the cut's chapters follow, unless you wrote them.

        Args:
            directory: The video gets a folder of its own here.
            export: Further formats, such as `"srt,otio"` or `"all"`.
            resolution: The greatest height of the cut in pixels, or width if it is upright.
            progress: Called with a stage's name, the work done and the total.

        Returns:
            The video's folder.

        Example:
            ```python
            folder = gatcaru.summarize("trip.mp4").save("summaries", export="srt")
            ```
        """
        outputs = Outputs(check_formats(export), resolution, progress)
        for notice in refresh(self):
            logger.warning(notice)
        folder = save_results(self, Path(directory), outputs)
        write_index(Path(directory))
        return folder
