"""Whisper's weights for CTranslate2 and ONNX Runtime, converted once and kept in the cache.

The download and the conversion run in a child process, which is this module. That process can be
stopped at any time, and the memory of transformers and of the full-size weights is freed with it.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from gatcaru.errors import DownloadError, SetupError, failure
from gatcaru.files import PARTIAL_SUFFIX, cache_folder, digest, stamp, sweep, writing
from gatcaru.hub import REVISIONS, fetch, loading
from gatcaru.progress import Progress

MEL_FILTERS, ENCODER = "mel_filters.npy", "encoder.onnx"
_FORMAT = 3
_SIZES = "sizes.json"
_ERROR = "error.json"
_DOWNLOAD_FAILED = 3


def model_key(name: str) -> str:
    """Changes whenever the weights that `name` stands for do."""
    if Path(name).is_dir():
        return digest([stamp(path) for path in sorted(Path(name).glob("*.safetensors"))])
    return digest(name, REVISIONS.get(name))


@contextmanager
def converted(name: str, progress: Progress) -> Iterator[Path]:
    """Yield the folder of a Whisper model in eight bits, converting it first if need be.

    If the cache cannot be written, the folder is a temporary one, which lasts as long as the block.
    """
    folder = cache_folder().absolute() / "models" / f"whisper-{_FORMAT}-{model_key(name)}"
    if _is_whole(folder):
        yield folder
        return
    with _scratch(folder.parent) as scratch:
        _run_child(name, made := Path(scratch) / "model", progress)
        if Path(scratch).parent == folder.parent:
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # Another run was faster.
                made = made.rename(folder)
        yield made


def _is_whole(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        sizes = json.loads((folder / _SIZES).read_bytes())
        return all((folder / name).stat().st_size == size for name, size in sizes.items())
    return False


def _scratch(models: Path) -> tempfile.TemporaryDirectory[str]:
    with suppress(OSError):
        models.mkdir(parents=True, exist_ok=True)
        sweep(models)
        return tempfile.TemporaryDirectory(PARTIAL_SUFFIX, ".", models)
    with writing(models):
        return tempfile.TemporaryDirectory()


def _run_child(name: str, folder: Path, progress: Progress) -> None:
    command = [sys.executable, "-P", "-m", __name__, name, str(folder)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet) as child:
        try:
            while child.poll() is None:
                progress("Preparing Whisper", 0, None)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.2)
        finally:
            child.kill()
    if child.returncode:
        message = f"{name}: its conversion was stopped. Free some memory and run the command again."
        with suppress(OSError, ValueError):
            message = json.loads(folder.with_name(_ERROR).read_bytes())
        raise (DownloadError if child.returncode == _DOWNLOAD_FAILED else SetupError)(message)


def _convert(name: str, folder: Path) -> None:
    weights = str(fetch(name))
    import transformers
    from ctranslate2.converters import TransformersConverter

    from gatcaru.speech.encoder_graph import save_encoder

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with loading(name, "a Whisper model"):
        if (kind := transformers.AutoConfig.from_pretrained(weights).model_type) != "whisper":
            raise ValueError(f"its type is {kind}")
        filters = transformers.WhisperFeatureExtractor.from_pretrained(weights).mel_filters
        TransformersConverter(weights).convert(str(folder), quantization="int8")
        encoder = transformers.WhisperModel.from_pretrained(weights, dtype="auto").encoder
    arrays = {key: value.float().numpy() for key, value in encoder.state_dict().items()}
    heads = encoder.config.encoder_attention_heads
    save_encoder(arrays.__getitem__, len(encoder.layers), heads, folder / ENCODER)
    np.save(folder / MEL_FILTERS, filters.astype(np.float32))
    sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
    (folder / _SIZES).write_text(json.dumps(sizes))


def _main(name: str, folder: Path) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends this process without a traceback.
    try:
        _convert(name, folder)
    except Exception as error:
        folder.with_name(_ERROR).write_text(json.dumps(failure(name, error)))
        return _DOWNLOAD_FAILED if isinstance(error, DownloadError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1], Path(sys.argv[2])))
