"""`export`: a store as an `eccv16` HDF5 file, for other tools."""

from pathlib import Path

from gatcaru.data.hdf5 import write_hdf5
from gatcaru.data.store import Store, StorePath
from gatcaru.errors import GatcaruError
from gatcaru.evaluation.interchange import eccv16_groups


def export_store(store: StorePath, output: str | Path) -> Path:
    """Write a store in the `eccv16` HDF5 layout, which tools such as DSNet read.

    A video's streams are pooled and put side by side, with a row for every 15th frame.

    Args:
        store: A path, a `Store` or what `prepare` returned.
        output: The file to write. It must not exist yet.

    Returns:
        The file's path.

    Example:
        >>> gatcaru.export_store("stores/tvsum", "tvsum.h5")
        PosixPath('tvsum.h5')
    """
    path = Path(output)
    if path.exists():
        raise GatcaruError(f"{path}: exists. Name another file, or delete it.")
    write_hdf5(path, eccv16_groups(Store(store)))
    return path
