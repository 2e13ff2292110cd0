"""Embeddings of a video's frames, in which a description can be looked up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gatcaru.checkpoint import SHIPPED
from gatcaru.features.siglip import SIZE
from gatcaru.media.scan import scan
from gatcaru.media.source import Source
from gatcaru.progress import Progress, silent
from gatcaru.streams import even_edges
from gatcaru.tensorfile import TensorFile

STEP_S = 2.0
CONCEPTS = TensorFile(SHIPPED / "concepts.safetensors", "Install gatcaru again.")

_BATCH = 8
_NEIGHBOUR_WEIGHT = 0.25
_RIVALS = 40
_CELL = 8  # Frames are compared by the means of cells with this side, which averages noise away.
_SAME = 10  # No cell's brightness, from 0 to 255, differs by this much in a repeated picture.


@dataclass(frozen=True)
class FrameIndex:
    """A video's steps, each with the embedding of its middle frame."""

    edges_s: np.ndarray  # (steps + 1,)
    embeddings: np.ndarray  # (steps, size), of unit length
    baselines: np.ndarray  # (steps,): the mean cosine of the everyday concepts that fit it best

    @classmethod
    def of(cls, edges_s: np.ndarray, embeddings: np.ndarray) -> "FrameIndex":
        """Index frames' embeddings, each blended with its neighbours' to steady it."""
        padded = np.pad(embeddings, ((1, 1), (0, 0)))
        blended = embeddings + _NEIGHBOUR_WEIGHT * (padded[:-2] + padded[2:])
        blended /= np.linalg.norm(blended, axis=1, keepdims=True)
        cosines = blended @ CONCEPTS.read()["embeddings"].T.astype(np.float32)
        return cls(edges_s, blended, np.sort(cosines, axis=1)[:, -_RIVALS:].mean(1))

    def margins(self, query: np.ndarray) -> np.ndarray:
        """How much better a query fits each step than everyday concepts do.

        A cosine alone will not do: dark and blurred frames are a little like every text.
        """
        return self.embeddings @ query - self.baselines


def as_caption(text: str) -> str:
    """A query as a caption, which is what SigLIP 2 was trained on."""
    return f"this is a photo of {text.strip().rstrip('.')}."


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
    return FrameIndex.of(edges_s, np.concatenate(batches)[rows[: len(edges_s) - 1]])
