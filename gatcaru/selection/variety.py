"""How much of its worth a clip loses by being near, or like, the clips that are already kept."""

import numpy as np

from gatcaru.scenes.spans import shares
from gatcaru.selection.footage import Footage
from gatcaru.streams import steps_within
from gatcaru.times import Span

_HORIZON_STEPS = 200  # Nothing further away counts as a repeat, which keeps the time linear.
_PROBES = np.array([0.17, 0.5, 0.83])
# The share of its worth that each reason takes at most: in edited footage, and more in a long take.
_NEAR, _NEAR_UNEDITED = 0.02, 0.62
_ALIKE_UNEDITED = 0.52
_REPEAT = 0.6
_SAME_FILE = 0.6
_MOST = 0.8


class Variety:
    """The loss of each step, sentence and file, given the clips that were added so far."""

    def __init__(self, footage: Footage, budget_s: float, clip_s: float) -> None:
        self._footage = footage
        self._spacing_s = footage.duration_s * clip_s / budget_s
        # Centred, so that likeness is measured against this footage, whatever the backbone.
        centred = footage.embeddings - footage.embeddings.mean(0)
        lengths = np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 0.05)
        self._embeddings = (centred / lengths).astype(np.float32)
        self._shots = np.searchsorted(footage.cuts_s, footage.middles_s)
        # A fixed camera's second goal looks like its first, and so does a speaker's next point.
        self._moving = 1 - shares(footage.fixed, footage.edges_s)
        self._silent = 1 - footage.spoken
        self._sentence_starts_s = footage.sentences[:, 0].copy()
        self._sentence_middles_s = footage.sentences.mean(1)
        roots = np.sqrt(np.diff(footage.file_edges_s))
        self._fair_s = budget_s * roots / roots.sum()
        self._steps = np.zeros(len(centred))
        self._sentences = np.zeros(len(footage.sentences) + 1)  # The last stands for no sentence.
        self.used_s = np.zeros(len(roots))
        """How much of each file is kept."""

    def loss(self, starts_s: np.ndarray, ends_s: np.ndarray) -> np.ndarray:
        """The share of its worth that each span loses."""
        footage = self._footage
        probes_s = starts_s[:, None] + (ends_s - starts_s)[:, None] * _PROBES
        steps = footage.edges_s[1:-1].searchsorted(probes_s)
        said = self._sentences[self._sentence_starts_s.searchsorted(probes_s) - 1]
        kept = 1 - np.maximum(self._steps[steps], said * footage.spoken[steps]).mean(1)
        if len(footage.joins_s):
            files = footage.joins_s.searchsorted(starts_s, "right")
            used = self.used_s[files] / self._fair_s[files]
            kept *= 1 - _SAME_FILE * used / (0.5 + used)
        return np.minimum(1 - kept, _MOST)

    def add(self, clip: Span) -> Span:
        """Count a clip as kept, and return the span in which losses may have changed."""
        footage = self._footage
        first, stop = np.searchsorted(footage.edges_s, clip)
        reach = slice(max(0, first - _HORIZON_STEPS), stop + _HORIZON_STEPS)
        from_s, to_s = footage.edges_s[[reach.start, min(reach.stop, len(self._steps))]]
        if self._silent[reach].any():
            self._add_pictures(clip, reach)
        if (embeddings := footage.sentence_embeddings) is not None:
            near = slice(*self._sentence_starts_s.searchsorted([from_s, to_s]))
            middles_s = self._sentence_middles_s[near]
            said = embeddings[near][(middles_s > clip[0]) & (middles_s < clip[1])]
            likeness = (embeddings[near] @ said.T).max(1, initial=0)
            repeat = _REPEAT * np.clip((likeness - 0.8) / 0.15, 0, 1)
            self._sentences[near] = np.maximum(self._sentences[near], repeat)
        file = footage.joins_s.searchsorted(clip[0], "right")
        self.used_s[file] += clip[1] - clip[0]
        if len(footage.joins_s):
            return min(from_s, footage.file_edges_s[file]), max(
                to_s, footage.file_edges_s[file + 1]
            )
        return from_s, to_s

    def _add_pictures(self, clip: Span, reach: slice) -> None:
        footage = self._footage
        middles_s = footage.middles_s[reach]
        first, stop = steps_within(footage.edges_s[reach.start : reach.stop + 1], *clip)
        embeddings, shots = self._embeddings[reach], self._shots[reach]
        shown = np.unique(first + (_PROBES * (stop - first)).astype(int))
        likeness = (embeddings @ embeddings[shown].T).max(1).clip(0)
        unedited = footage.unedited[reach]
        apart_s = np.maximum(clip[0] - middles_s, middles_s - clip[1]).clip(0)
        near = (_NEAR + _NEAR_UNEDITED * unedited) * np.exp(-2 * apart_s / self._spacing_s)
        alike = _ALIKE_UNEDITED * unedited * likeness
        repeat = _REPEAT * np.clip((likeness - 0.85) / 0.1, 0, 1) * ~np.isin(shots, shots[shown])
        kept = (1 - near) * (1 - np.maximum(alike, repeat) * self._moving[reach])
        loss = (1 - kept) * self._silent[reach]
        # The nearest or most alike clip counts in full, and the others in part.
        before = self._steps[reach]
        self._steps[reach] = 1 - (1 - np.maximum(before, loss)) * (1 - np.minimum(before, loss) / 4)
