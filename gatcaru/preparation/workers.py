"""Running one function over many items: here, in local processes, or on a Dask cluster."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context, parent_process
from typing import Any

from gatcaru.errors import GatcaruError

_work: Callable[[Any], Any]
"""Set only in a worker process, which exists to run it and ends with the job."""


def run_all[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, scheduler: str | None
) -> Iterator[Result]:
    """Results in the order in which they finish.

    Each worker receives `work` once, so the models that it loads serve all of that worker's items.
    """
    if scheduler:
        return _on_cluster(work, items, scheduler)
    return _in_processes(work, items, workers) if workers > 1 else map(work, items)


def _in_processes[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result]:
    threads = max(1, (os.cpu_count() or 1) // workers)
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (work, threads))
    try:
        for future in as_completed([pool.submit(_run_in_worker, item) for item in items]):
            yield future.result()
    except BrokenProcessPool as error:
        raise GatcaruError(
            "A worker died, perhaps for lack of memory. Run the command again with fewer "
            "--workers; finished videos are kept."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _run_in_worker(item: object) -> Any:
    return _work(item)


def _start_worker(work: Callable[[Any], Any], threads: int) -> None:
    global _work
    _work = work
    os.environ["OMP_NUM_THREADS"] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback.

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _on_cluster[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], address: str
) -> Iterator[Result]:
    try:
        from gatcaru.preparation.cluster import run_on_cluster
    except ImportError as error:
        raise GatcaruError("--scheduler needs Dask. Install gatcaru's `cluster` extra.") from error
    return run_on_cluster(work, items, address)
