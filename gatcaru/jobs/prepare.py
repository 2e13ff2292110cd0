"""`prepare`: from videos or features, and their labels, to a store."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gatcaru.captions.captioner import Captioner
from gatcaru.config import ConfigSource
from gatcaru.data.store import Store, StorePath
from gatcaru.preparation import dataset
from gatcaru.preparation.sources import read_source, with_sheet
from gatcaru.preparation.video import Outcome, Status, VideoPreparer
from gatcaru.preparation.workers import run_all
from gatcaru.progress import Progress, silent


@dataclass(frozen=True)
class Prepared:
    """What `prepare` did with each video. It can be passed wherever a store is expected."""

    store: Path
    outcomes: list[Outcome]

    def __fspath__(self) -> str:
        return str(self.store)

    def count(self, status: Status) -> int:
        """How many videos were `extracted`, `relabelled`, `unchanged` or `failed`."""
        return sum(outcome.status == status for outcome in self.outcomes)

    @property
    def failures(self) -> dict[str, str]:
        """The message of each video that could not be prepared, and of each unreadable folder."""
        return {o.id: o.notes[0] for o in self.outcomes if o.status == "failed"}


def prepare(
    source: str | Path,
    output: StorePath,
    *,
    labels: str | Path | None = None,
    config: ConfigSource = None,
    overrides: Sequence[str] = (),
    distil: str | Captioner | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Prepared:
    """Make a store, or bring it up to date. Finished videos are skipped.

    Args:
        source: A folder of videos, a JSONL manifest or an `eccv16` HDF5 file.
        output: The store's folder.
        labels: A spreadsheet of highlights and captions. It changes only the videos that it lists.
        config: The settings, as a YAML file or a `Config`.
        overrides: Single settings, such as `"features.step_s=1"`.
        distil: A pretrained captioner, such as `vlm`, to describe the videos without captions.
        workers: How many local processes extract features.
        scheduler: The address of a Dask scheduler, whose workers then extract them.
        progress: Is called with a stage's name, the work done and the total.

    Returns:
        What became of each video. A broken video does not stop the rest: see `failures`.

    Example:
        >>> result = gatcaru.prepare("matches", "stores/matches", labels="labels.csv")
        >>> result.count("extracted"), result.failures
        (6, {})
    """
    store, outcomes = Store(Path(output).absolute()), []
    items = read_source(
        Path(source), lambda folder, why: outcomes.append(Outcome(str(folder), "failed", [why]))
    )
    stored = dataset.readable_entries(store)
    settings = dataset.store_settings(store, stored, config, overrides)
    preparer = VideoPreparer(store.path, settings, distil)
    if labels is not None:
        items = with_sheet(items, Path(labels), store)
    dataset.keep_implied_splits(store, stored)
    outcomes += dataset.collect(run_all(preparer, items, workers, scheduler), len(items), progress)
    dataset.finish_store(store, items, settings.seed)
    return Prepared(Path(output), sorted(outcomes, key=lambda outcome: outcome.id))
