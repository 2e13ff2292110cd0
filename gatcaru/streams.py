"""What the model sees of a video: named arrays on one list of steps."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

SPEECH_STREAMS = ("speech", "speaking")
"""The embedding of what is said at each step, and measurements of how much is said."""

OPTIONAL_STREAMS = (*SPEECH_STREAMS, "sound", "loudness", "title")
"""Streams that an ordinary video may lack."""


@dataclass(frozen=True)
class Streams:
    """Features of one video. Step i lasts from `edges_s[i]` to `edges_s[i + 1]`.

    An array's shape says what it is: (steps, channels) holds vectors, and
    (steps, channels, height, width) holds a frozen trunk's maps or, with at most three channels,
    pixels or log-mel patches. A stream that the video lacks, such as a silent video's sound,
    is left out.
    """

    edges_s: np.ndarray  # (steps + 1,), rising
    arrays: dict[str, np.ndarray]

    def __post_init__(self) -> None:
        for name, array in self.arrays.items():
            if len(array) != len(self) or array.ndim not in (2, 4):
                raise ValueError(f"stream {name!r} has shape {array.shape} for {len(self)} steps")

    def __len__(self) -> int:
        return len(self.edges_s) - 1

    @property
    def shapes(self) -> dict[str, list[int]]:
        """Each stream's shape at one step."""
        return {name: list(array.shape[1:]) for name, array in self.arrays.items()}

    def window(self, start: int, stop: int) -> "Streams":
        """Steps `start` up to `stop`, still on the video's clock."""
        arrays = {name: array[start:stop] for name, array in self.arrays.items()}
        return Streams(self.edges_s[start : stop + 1], arrays)

    def only(self, names: Collection[str]) -> "Streams":
        """Those of the named streams that the video has."""
        return Streams(self.edges_s, {n: a for n, a in self.arrays.items() if n in names})


Shapes = Mapping[str, Sequence[int]]
"""Each stream's shape at one step."""


@dataclass(frozen=True)
class Window:
    """Some steps of a video that lasts `duration_s`, and their importance if it is known."""

    streams: Streams
    duration_s: float
    target: np.ndarray | None = None


def even_edges(duration_s: float, step_s: float) -> np.ndarray:
    """Edges of steps of `step_s` that tile a video; the last step takes what remains."""
    steps = max(1, int(np.ceil(duration_s / step_s - 1e-6)))
    return np.append(np.arange(steps) * step_s, duration_s)


def steps_within(edges_s: np.ndarray, start_s: float, end_s: float) -> tuple[int, int]:
    """The range of steps whose middles lie in a span or, if there is none, the nearest step."""
    middles = (edges_s[:-1] + edges_s[1:]) / 2
    start, stop = np.searchsorted(middles, [start_s, end_s])
    if start < stop:
        return int(start), int(stop)
    nearest = int(np.abs(middles - (start_s + end_s) / 2).argmin())
    return nearest, nearest + 1


def runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each run of True."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def resample(values: np.ndarray, source_edges_s: np.ndarray, edges_s: np.ndarray) -> np.ndarray:
    """Average `values` (source steps, ...) over each new step, weighted by shared time.

    The first and last values are held where the new steps reach beyond the source's.
    """
    inner = source_edges_s[1:-1]
    cuts = np.union1d(edges_s, inner[(inner > edges_s[0]) & (inner < edges_s[-1])])
    starts = cuts[:-1]
    # Each piece between two cuts lies in one source step and one new step.
    shares = np.diff(cuts) / np.diff(edges_s)[np.searchsorted(edges_s, starts, "right") - 1]
    pieces = values[np.searchsorted(inner, starts, "right")]
    weighted = pieces * shares.reshape(-1, *[1] * (values.ndim - 1))
    return np.add.reduceat(weighted, np.searchsorted(starts, edges_s[:-1]), axis=0)
