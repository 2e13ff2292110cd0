"""What people said of a video: ratings, highlights, captions, and a benchmark's extras."""

import zlib
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from gatcaru.errors import GatcaruError
from gatcaru.files import digest
from gatcaru.streams import resample
from gatcaru.times import clock

MOMENT_REACH_S = 1.0
"""A single moment marks this much time on each side of it."""

PICK_EVERY = 15
"""The SumMe and TVSum protocol scores every 15th frame."""

Measure = Literal["chosen_share", "trapezoid_map"]
"""A benchmark's own measure of highlights: AMI's, or that of YouTube Highlights."""

END_SLACK_S = 1.0  # Players round a video's duration, and people copy it.


@dataclass(frozen=True)
class Ratings:
    """Scores on any scale. Column i applies from `edges_s[i]` to `edges_s[i + 1]`."""

    values: np.ndarray  # (annotators, steps)
    edges_s: np.ndarray  # (steps + 1,)


@dataclass(frozen=True)
class Highlight:
    """A marked range or, if it has no length, a single moment."""

    start_s: float
    end_s: float
    score: float = 1.0
    origin: str = field(default="", compare=False)
    """The file and row that it came from, for messages."""

    @property
    def span(self) -> tuple[float, float]:
        """The time that it marks."""
        reach_s = MOMENT_REACH_S if self.end_s == self.start_s else 0
        return self.start_s - reach_s, self.end_s + reach_s


@dataclass(frozen=True)
class Caption:
    """A description of a range or, without times, of the whole video."""

    text: str
    start_s: float | None = None
    end_s: float | None = None
    model_labelled: bool = False
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Benchmark:
    """What the SumMe and TVSum protocol needs, counted in the original video's frames."""

    n_frames: int
    fps: float
    reduce: Literal["mean", "max"]
    """How the F-scores against the annotators become one."""
    arrays: dict[str, np.ndarray]
    """By their names in an `eccv16` file: `picks`, and any of `change_points` (both ends
    inclusive), `user_summary` and `gtsummary`."""


@dataclass(frozen=True)
class Labels:
    """All of a video's labels. `highlights=()` says that it has none; None, that nobody looked."""

    ratings: Ratings | None = None
    highlights: tuple[Highlight, ...] | None = None
    captions: tuple[Caption, ...] = ()
    benchmark: Benchmark | None = None
    measure: Measure | None = None
    """A measure to report beside the usual ones."""
    domain: str | None = None
    """Results are averaged within each domain first, and then over the domains."""

    @property
    def has_scores(self) -> bool:
        """Whether there are ratings or highlights."""
        return self.ratings is not None or self.highlights is not None

    def target(self, edges_s: np.ndarray) -> np.ndarray | None:
        """The importance of each step, or None without ratings or highlights."""
        if self.ratings is not None:
            return resample(self.ratings.values.mean(0), self.ratings.edges_s, edges_s)
        if self.highlights is None:
            return None
        spans = np.array([highlight.span for highlight in self.highlights]).reshape(-1, 2)
        cuts = np.union1d(spans, edges_s[[0, -1]])
        levels = np.zeros(len(cuts) - 1)
        for highlight in sorted(self.highlights, key=lambda highlight: highlight.score):
            levels[slice(*np.searchsorted(cuts, highlight.span))] = highlight.score
        return resample(levels, cuts, edges_s)

    def scene_captions(self, duration_s: float) -> dict[tuple[float, float], list[str]]:
        """The captions of each described range."""
        scenes: dict[tuple[float, float], list[str]] = {}
        for caption in self.captions:
            end_s = duration_s if caption.end_s is None else caption.end_s
            scenes.setdefault((caption.start_s or 0.0, end_s), []).append(caption.text)
        return scenes

    def check_times(self, duration_s: float, name: str) -> None:
        """Refuse labels that lie past the video's end."""
        marks: list[Highlight | Caption] = [*(self.highlights or ()), *self.captions]
        for mark in marks:
            time_s = max(mark.start_s or 0, mark.end_s or 0)
            if time_s > duration_s + END_SLACK_S:
                excel = time_s % 60 == 0 and time_s / 60 <= duration_s + END_SLACK_S
                remedy = (
                    f"If you typed {clock(time_s / 60)}, the spreadsheet took it for hours: "
                    f"write 0:{clock(time_s / 60)}."
                    if excel
                    else "Correct the time."
                )
                raise GatcaruError(
                    f"{mark.origin or name}: {clock(time_s)} is past the end of {name} "
                    f"({clock(duration_s)}). {remedy}"
                )
        if self.ratings is not None:
            *_, before_s, end_s = self.ratings.edges_s
            if abs(end_s - duration_s) > max(2 * (end_s - before_s), 0.05 * duration_s, 2):
                raise GatcaruError(
                    f"{name}: lasts {clock(duration_s)}, but its ratings cover {clock(end_s)}. "
                    "Check their step_s, and that their shape is (annotators, steps)."
                )

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """As JSON values and arrays, for a store."""
        header: dict[str, Any] = {
            "highlights": self.highlights
            and [[mark.start_s, mark.end_s, mark.score] for mark in self.highlights],
            "captions": [asdict(caption) | {"origin": ""} for caption in self.captions],
        }
        header |= {name: value for name in ("measure", "domain") if (value := getattr(self, name))}
        arrays: dict[str, np.ndarray] = {}
        if self.ratings is not None:
            arrays |= {"ratings": self.ratings.values, "rating_edges_s": self.ratings.edges_s}
        if (extra := self.benchmark) is not None:
            header["benchmark"] = {
                "n_frames": extra.n_frames,
                "fps": extra.fps,
                "reduce": extra.reduce,
            }
            arrays |= extra.arrays
        return header, arrays

    def key(self) -> str:
        """Changes when the labels do."""
        header, arrays = self.pack()
        return digest(header, {name: zlib.crc32(array.tobytes()) for name, array in arrays.items()})

    @classmethod
    def unpack(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Labels":
        """The inverse of `pack`."""
        values, edges_s = arrays.pop("ratings", None), arrays.pop("rating_edges_s", None)
        marks = header["highlights"]
        return cls(
            ratings=None if values is None or edges_s is None else Ratings(values, edges_s),
            highlights=None if marks is None else tuple(Highlight(*mark) for mark in marks),
            captions=tuple(Caption(**caption) for caption in header["captions"]),
            benchmark=Benchmark(**header["benchmark"], arrays=arrays)
            if "benchmark" in header
            else None,
            measure=header.get("measure"),
            domain=header.get("domain"),
        )
