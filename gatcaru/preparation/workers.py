"""Running one function over many items: here, in local processes, or on a Dask cluster."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context, parent_process
from typing import TypeVar

from gatcaru.errors import GatcaruError

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_all(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, scheduler: str | None
) -> Iterator[Result]:
    """Results in the order in which they finish."""
    if scheduler:
        return _on_cluster(work, items, scheduler)
    return _in_processes(work, items, workers) if workers > 1 else map(work, items)


def _in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result]:
    threads = max(1, (os.cpu_count() or 1) // workers)
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (threads,))
    try:
        for future in as_completed([pool.submit(work, item) for item in items]):
            yield future.result()
    except BrokenProcessPool as error:
        raise GatcaruError(
            "A worker died, perhaps for lack of memory. Run the command again with fewer "
            "--workers; finished videos are kept."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(threads: int) -> None:
    os.environ["OMP_NUM_THREADS"] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback.

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _on_cluster(
    work: Callable[[Item], Result], items: Sequence[Item], address: str
) -> Iterator[Result]:
    try:
        import distributed
    except ImportError as error:
        raise GatcaruError("--scheduler needs Dask. Install gatcaru's `cluster` extra.") from error
    try:
        client = distributed.Client(address, timeout=15)
    except (OSError, ValueError) as error:
        raise GatcaruError(f"{address}: no Dask scheduler answers. Check the address.") from error
    with client:
        for future in distributed.as_completed(client.map(work, items, pure=False)):
            try:
                yield future.result()
            except distributed.KilledWorker as error:
                raise GatcaruError(
                    "One video ended several workers, perhaps for lack of memory. Give them more, "
                    "and run the command again; finished videos are kept."
                ) from error
