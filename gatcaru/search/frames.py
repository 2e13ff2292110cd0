"""Embeddings of a video's frames, in which a description can be looked up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gatcaru.features.siglip import SIZE
from gatcaru.media.scan import scan
from gatcaru.media.source import Source
from gatcaru.progress import Progress, silent
from gatcaru.streams import even_edges

STEP_S = 2.0

_BATCH = 8
_CELL = 8  # Frames are compared by the means of cells with this side, which averages noise away.
_SAME = 10  # No cell's brightness, from 0 to 255, differs by this much in a repeated picture.


@dataclass(frozen=True)
class FrameIndex:
    """A video's steps, each with the embedding of its middle frame. Repeated pictures share one."""

    edges_s: np.ndarray  # (steps + 1,)
    rows: np.ndarray  # (steps,): each step's row of `embeddings`
    embeddings: np.ndarray  # (pictures, size), of unit length


def index_frames(
    source: Source, embed: Callable[[np.ndarray], np.ndarray], progress: Progress = silent
) -> FrameIndex:
    """Decode a video once, and embed a frame of every step in which the picture has changed."""
    rows: list[int] = []
    waiting: list[np.ndarray] = []
    batches: list[np.ndarray] = []
    last = np.full((SIZE // _CELL, SIZE // _CELL, 3), np.inf)

    def flush() -> None:
        if waiting:
            batches.append(embed(np.stack(waiting)).astype(np.float32))
            waiting.clear()

    def take(frame: np.ndarray) -> None:
        cells = frame.reshape(len(last), _CELL, len(last), _CELL, 3).mean((1, 3))
        changed = bool(np.abs(cells - last).max() >= _SAME)
        rows.append(rows[-1] + changed if rows else 0)
        if changed:
            last[:] = cells
            waiting.append(frame)
        if len(waiting) == _BATCH:
            flush()

    scanned = scan(source, step_s=STEP_S, size=SIZE, on_picture=take, progress=progress)
    flush()
    edges_s = even_edges(scanned.duration_s, STEP_S)
    return FrameIndex(edges_s, np.array(rows[: len(edges_s) - 1]), np.concatenate(batches))
