"""Packing speech into Whisper's windows of 30 seconds, and finding the video's times again.

Whisper costs the same whatever a window holds, and it invents words when a window holds little.
So long pauses are left out, and each window is filled.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from gatcaru.speech.voice import STEP_S, Voice
from gatcaru.times import Cue, Span, joined

_FULL_S = 29.5
_MARGIN_S = 0.6  # The detector is late to notice a word, and words fade out.
_SEARCH_S = 6.0  # A window ends at the best pause within this much of its limit.
_PAUSE_STEPS = 25


@dataclass(frozen=True)
class Window:
    """Spans of a recording that Whisper hears as one piece of sound."""

    spans: list[Span]

    def samples(self, read: Callable[[Span], np.ndarray]) -> np.ndarray:
        """The window's sound, given a function that reads a span's."""
        return np.concatenate([read(span) for span in self.spans])

    def place(self, words: Iterable[Cue]) -> list[Cue]:
        """Move words from the window's clock to the recording's."""
        offsets_s = np.cumsum([0, *(end_s - start_s for start_s, end_s in self.spans)])
        placed = []
        for word in words:
            # A word's end is the surer of its times: its start takes in any pause before it.
            index = int(np.searchsorted(offsets_s[1:-1], word.end_s))
            shift_s = self.spans[index][0] - offsets_s[index]
            times_s = np.clip([word.start_s + shift_s, word.end_s + shift_s], *self.spans[index])
            placed.append(Cue(float(times_s[0]), float(times_s[1]), word.text))
        return placed


def pack_windows(voice: Voice) -> list[Window]:
    """Windows that hold all the speech once, and that end in pauses."""
    duration_s = len(voice.chances) * STEP_S
    spans = joined(
        (max(start_s - _MARGIN_S, 0), min(end_s + _MARGIN_S, duration_s))
        for start_s, end_s in voice.utterances()
    )
    if not spans:
        return []
    steps = np.concatenate([np.arange(round(a / STEP_S), round(b / STEP_S)) for a, b in spans])
    # Long pauses cost the least, and they tend to be the ends of sentences.
    cost = (voice.speech_cost() + voice.chances)[steps]
    cost += 2 * np.convolve(cost, np.hanning(_PAUSE_STEPS) / (_PAUSE_STEPS // 2), "same")
    full, search = int(_FULL_S / STEP_S), int(_SEARCH_S / STEP_S)
    edges = [0]
    while (left := len(steps) - edges[-1]) > full:
        # The last two windows share what is left, so that neither is nearly empty.
        longest = min(full, max(left - search, left // 2 + search // 2))
        first = edges[-1] + longest - search
        edges.append(
            first + int((cost[first : first + search] + np.linspace(0.1, 0, search)).argmin())
        )
    return [Window(_spans(part)) for part in np.split(steps, edges[1:])]


def _spans(steps: np.ndarray) -> list[Span]:
    runs = np.split(steps, np.flatnonzero(np.diff(steps) > 1) + 1)
    return [(int(run[0]) * STEP_S, (int(run[-1]) + 1) * STEP_S) for run in runs]
