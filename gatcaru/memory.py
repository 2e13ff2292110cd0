"""Returning free memory to the system, and pausing the garbage collector."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def release_free_memory() -> None:
    """The C library of most Linux systems keeps what other threads have freed, until it is told."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making very many objects at once, which the collector would visit again and again."""
    if not gc.isenabled():  # By the user, or by another thread, which will start it again.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
