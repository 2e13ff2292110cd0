"""Choosing a few sentences that between them say what all of them say."""

import numpy as np

_AUDIENCE = 1000


def cover(
    meanings: np.ndarray, costs: np.ndarray, budget: float, bonus: np.ndarray | float = 0.0
) -> list[int]:
    """Indices, in the order taken, of unit vectors (n, size) whose costs fit the budget.

    Each step takes the sentence that brings the others nearest to a chosen one (greedy facility
    location). A topic that is covered gains little more, so every topic gets its turn.
    """
    audience = meanings[:: len(meanings) // _AUDIENCE + 1]
    # What all the sentences share says nothing of their topics.
    likeness = (meanings @ audience.T).astype(np.float32)
    likeness = np.maximum(likeness - np.median(likeness), 0)
    covered = np.zeros(len(audience), np.float32)
    open_ = np.ones(len(meanings), bool)
    chosen: list[int] = []
    while (open_ := open_ & (costs <= budget)).any():
        gains = (
            np.maximum(likeness - covered, 0).sum(1) / np.maximum(costs, np.median(costs)) ** 0.5
        )
        best = int(np.where(open_, gains / (gains.max() + 1e-9) + bonus, -np.inf).argmax())
        chosen.append(best)
        # Saying one sentence of a topic counts for more than its likeness to the rest.
        covered = np.maximum(covered, 2 * likeness[best])
        open_[best] = False
        budget -= costs[best]
    return chosen
