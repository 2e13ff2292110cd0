"""What selection knows of a timeline: one video, or several that lie end to end."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gatcaru.scenes.spans import inside, shares, time_within, union
from gatcaru.times import Span


def _no_times() -> np.ndarray:
    return np.zeros(0)


def _no_spans() -> np.ndarray:
    return np.zeros((0, 2))


@dataclass(frozen=True)
class Footage:
    """A scored timeline. Times are seconds to three decimals, and spans are ordered rows (n, 2)."""

    edges_s: np.ndarray  # (steps + 1,)
    scores: np.ndarray  # (steps,), from 0 to 1, events included
    embeddings: np.ndarray  # (steps, size), of unit length
    scene_edges_s: np.ndarray  # From 0 to the duration.
    frame_times_s: np.ndarray
    cuts_s: np.ndarray = field(default_factory=_no_times)  # Hard cuts, the joins among them.
    joins_s: np.ndarray = field(default_factory=_no_times)  # Where one file follows another.
    jolts_s: np.ndarray = field(default_factory=_no_times)  # Changes that may be missed cuts.
    unusable: np.ndarray = field(default_factory=_no_spans)  # Black, fading or damaged.
    fixed: np.ndarray = field(default_factory=_no_spans)  # The camera does not move.
    idle: np.ndarray = field(default_factory=_no_spans)  # Nor does anything happen before it.
    events: np.ndarray = field(default_factory=_no_spans)
    sentences: np.ndarray = field(default_factory=_no_spans)  # By their starts. They may overlap.
    sentence_embeddings: np.ndarray | None = None  # (sentences, size), of unit length
    speech_cost: np.ndarray = field(default_factory=_no_times)  # 0 in silence, 1 inside a word.
    speech_step_s: float = 1.0
    defects: np.ndarray | float = 0.0  # (steps,), from 0 to 1: blur, shake and overexposure
    subjects: np.ndarray | float = 0.0  # (steps,), from 0 to 1: something stands out in the frame

    @property
    def duration_s(self) -> float:
        """The length of the timeline."""
        return round(float(self.edges_s[-1]), 3)

    @cached_property
    def file_edges_s(self) -> np.ndarray:
        """From 0, through the joins, to the duration."""
        return np.concatenate([[0], self.joins_s, [self.duration_s]])

    @cached_property
    def middles_s(self) -> np.ndarray:
        """The middle of each step."""
        return (self.edges_s[1:] + self.edges_s[:-1]) / 2

    @cached_property
    def fixed_events(self) -> np.ndarray:
        """The events that happen before a fixed camera."""
        return self.events[inside(self.fixed, self.events.mean(1))]

    @cached_property
    def spoken(self) -> np.ndarray:
        """The share of each step that lies in a sentence, or in a short pause between two."""
        return shares(union(self.sentences, gap_s=2), self.edges_s)

    @cached_property
    def unedited(self) -> np.ndarray:
        """For each step, from 0 in an edited file to 1 in a file of long takes that move."""
        lengths_s = np.diff(np.concatenate([[0], self.cuts_s, [self.duration_s]]))
        long = np.clip((lengths_s[np.searchsorted(self.cuts_s, self.middles_s)] - 30) / 60, 0, 1)
        files = np.searchsorted(self.joins_s, self.middles_s)
        share = np.bincount(files, long)[files] / np.bincount(files)[files]
        return np.clip(4 * share - 3, 0, 1) * (1 - shares(self.fixed, self.edges_s))

    @cached_property
    def _totals(self) -> np.ndarray:
        return self.integral(self.scores)

    def integral(self, values: np.ndarray) -> np.ndarray:
        """The sum over time of a value for each step, at each edge. `mean_of` takes it."""
        return np.append(0, np.cumsum(values * np.diff(self.edges_s)))

    def mean_of(self, integral: np.ndarray, starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        """The mean over spans of the values that gave `integral`."""
        before, after = (np.interp(at_s, self.edges_s, integral) for at_s in (starts_s, ends_s))
        return (after - before) / np.maximum(ends_s - starts_s, 1e-9)

    def score_of(self, span: Span) -> float:
        """The mean score of a span."""
        return float(self.mean_of(self._totals, *np.array(span)).clip(0, 1))

    def speech_cost_at(self, times_s: np.ndarray) -> np.ndarray:
        """The harm to speech of a cut at each time."""
        steps = (times_s / self.speech_step_s).astype(int)
        return np.append(self.speech_cost, 0).take(steps, mode="clip")

    def unusable_s(self, starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        """How much of each span is black, fading or damaged."""
        return time_within(self.unusable, ends_s) - time_within(self.unusable, starts_s)
