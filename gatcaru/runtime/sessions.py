"""Loading ONNX graphs, which are made on first use and then kept in the cache."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime
from onnxruntime import InferenceSession
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf, RuntimeException

from gatcaru.errors import GatcaruError
from gatcaru.files import cache_folder, sweep

logger = logging.getLogger(__name__)

_SHARING = {"intra_op.allow_spinning": "0"}
# Waking a thread takes as long as a small operation. The wait is short, for other programs' sake.
_ALONE = {
    "intra_op.spin_duration_us": "200",
    "force_spinning_stop": "1",
    "prepack.enable_parallel": "1",
}


def open_session(
    path: Path, threads: int, *, alone: bool = False, arena: bool = True
) -> InferenceSession:
    """Load a graph. If it runs `alone`, its threads stay awake between its operations.

    With an `arena`, the memory of one run is kept for the next, as long as the session lives.
    """
    options = onnxruntime.SessionOptions()
    options.enable_cpu_mem_arena = arena
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    for name, value in (_ALONE if alone else _SHARING).items():
        options.add_session_config_entry(f"session.{name}", value)
    return InferenceSession(path.resolve(), options, ["CPUExecutionProvider"])


def cached_session(
    name: str, write: Callable[[Path], None], threads: int, *, alone: bool = False
) -> InferenceSession:
    """Load the graph at `name` among the cache's models. `write` makes it if need be."""
    path, load = cache_folder() / "models" / name, partial(open_session, alone=alone)
    with suppress(OSError, Fail, InvalidProtobuf, RuntimeException):  # Damaged: make it again.
        if path.exists():
            return load(path, threads)
    try:
        sweep(path.parent)
        write(path)
    except GatcaruError as error:
        logger.warning("%s Until then, the model is converted on every run.", error)
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            write(path := Path(scratch, path.name))
            return load(path, threads)
    return load(path, threads)
