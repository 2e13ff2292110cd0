"""Running one function over many items on a Dask cluster."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import distributed

from gatcaru.errors import GatcaruError


class _Work(distributed.WorkerPlugin):
    """Keeps the function on each worker, including those that join later."""

    def __init__(self, work: Callable[[Any], Any]) -> None:
        self.work = work


def run_on_cluster(work: Callable[[Any], Any], items: Sequence[Any], address: str) -> Iterator[Any]:
    """Results in the order in which they finish."""
    try:
        client = distributed.Client(address, timeout=15)
    except (OSError, ValueError) as error:
        raise GatcaruError(f"{address}: no Dask scheduler answers. Check the address.") from error
    name = f"gatcaru-{uuid.uuid4().hex}"
    with client:
        client.register_plugin(_Work(work), name=name)
        try:
            for future in distributed.as_completed(client.map(_run, items, name=name, pure=False)):
                yield future.result()
        except distributed.KilledWorker as error:
            raise GatcaruError(
                "One video ended several workers, perhaps for lack of memory. Give them more, "
                "and run the command again; finished videos are kept."
            ) from error
        finally:
            with suppress(OSError):  # A worker that is gone has nothing to free.
                client.unregister_worker_plugin(name)


def _run(item: object, name: str) -> Any:
    return distributed.get_worker().plugins[name].work(item)
