"""Loading ONNX graphs, which are made on first use and then kept in the cache."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime
from onnxruntime import InferenceSession
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf, RuntimeException

from gatcaru.errors import GatcaruError
from gatcaru.files import cache_folder, sweep

logger = logging.getLogger(__name__)


def open_session(path: Path, threads: int, *, keep_memory: bool = True) -> InferenceSession:
    """Load a graph. Without `keep_memory`, what a call needs is given back after it."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.enable_cpu_mem_arena = keep_memory
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Cores are shared.
    return InferenceSession(path.resolve(), options, ["CPUExecutionProvider"])


def cached_session(name: str, write: Callable[[Path], None], threads: int) -> InferenceSession:
    """Load the graph at `name` among the cache's models. `write` makes it if need be."""
    path = cache_folder() / "models" / name
    with suppress(OSError, Fail, InvalidProtobuf, RuntimeException):  # Damaged: make it again.
        if path.exists():
            return open_session(path, threads)
    try:
        sweep(path.parent)
        write(path)
    except GatcaruError as error:
        logger.warning("%s Until then, the model is converted on every run.", error)
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            write(path := Path(scratch, path.name))
            return open_session(path, threads)
    return open_session(path, threads)
