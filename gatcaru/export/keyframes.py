"""A full-size picture of each playing scene."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from gatcaru.export.context import ExportContext
from gatcaru.files import write_bytes


def write_keyframes(context: ExportContext, folder: Path) -> None:
    """`keyframes/001.jpg` and so on."""
    for number, still in enumerate(context.stills(side=8192), 1):
        write_bytes(folder / f"keyframes/{number:03}.jpg", encode_image(still, "jpeg", quality=92))


def encode_image(pixels: np.ndarray, kind: str, **options: int) -> bytes:
    """The bytes of an image file."""
    file = BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()
