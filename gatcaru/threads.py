"""Sharing work out among threads. It pays where the work is done outside Python, as decoding is."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, takewhile
from threading import Event

_PARTS_AHEAD = 3  # For each worker, so that one long part does not leave the others idle.


def cores() -> int:
    """The cores that this process may use, or fewer if `OMP_NUM_THREADS` says so."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(count or 1, int(asked) or count or 1) if asked.isdecimal() else count or 1


@dataclass(frozen=True)
class Part[T]:
    """A share of some work, which is done as its `results` are read."""

    results: Iterator[T]
    brief: bool
    """Whether all its results may be kept in memory."""


def in_order[T](parts: Iterable[Part[T]], workers: int) -> Generator[T]:
    """The results of all the parts. Brief ones are worked on ahead, and the rest in their turn."""
    stopped = Event()
    running: deque[Future[list[T]]] = deque()

    def finish(part: Part[T]) -> list[T]:
        return list(takewhile(lambda _: not stopped.is_set(), part.results))

    pool = ThreadPoolExecutor(workers)
    try:
        for part in parts:
            if part.brief:
                running.append(pool.submit(finish, part))
            most = _PARTS_AHEAD * workers if part.brief else 0
            while running and (len(running) > most or running[0].done()):
                yield from running.popleft().result()
            if not part.brief:
                yield from part.results
        while running:
            yield from running.popleft().result()
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def read_ahead[T](items: Iterator[T], count: int) -> Iterator[Iterator[T]]:
    """Yield the same items, which another thread makes at once, `count` at a time."""

    def results(future: Future[list[T]]) -> Iterator[T]:
        while chunk := future.result():
            future = pool.submit(list, islice(items, count))
            yield from chunk

    with ThreadPoolExecutor(1) as pool:
        yield results(pool.submit(list, islice(items, count)))
