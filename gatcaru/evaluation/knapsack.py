"""The exact 0/1 knapsack of the benchmark protocol."""

import numpy as np


def knapsack(values: np.ndarray, weights: np.ndarray, capacity: int) -> np.ndarray:
    """Which items give the most value within `capacity`; of equal choices, the earlier items."""
    best = np.zeros(capacity + 1)
    improves = np.zeros((len(values), capacity + 1), bool)
    for item, (value, weight) in enumerate(zip(values, weights, strict=True)):
        if weight <= capacity:
            taken = best[: capacity + 1 - weight] + value
            improves[item, weight:] = taken > best[weight:]
            best[weight:] = np.maximum(best[weight:], taken)
    chosen = np.zeros(len(values), bool)
    for item in reversed(range(len(values))):
        if improves[item, capacity]:
            chosen[item] = True
            capacity -= weights[item]
    return chosen
