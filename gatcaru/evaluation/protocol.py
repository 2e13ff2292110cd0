"""The SumMe and TVSum F-score."""

from typing import Literal

import numpy as np

from gatcaru.evaluation.knapsack import knapsack

BUDGET = 0.15


def hold(scores: np.ndarray, picks: np.ndarray, n_frames: int) -> np.ndarray:
    """A score for every frame: each pick's, until the next pick."""
    return scores[np.maximum(np.searchsorted(picks, np.arange(n_frames), "right") - 1, 0)]


def keyshot_summary(frame_scores: np.ndarray, change_points: np.ndarray) -> np.ndarray:
    """Which frames the knapsack keeps, given segments (n, 2) with both ends inclusive."""
    segments = [slice(first, last + 1) for first, last in change_points]
    segments = [segment for segment in segments if frame_scores[segment].size]
    values = np.array([frame_scores[segment].mean() for segment in segments])
    weights = np.array([frame_scores[segment].size for segment in segments])
    summary = np.zeros(len(frame_scores), bool)
    for index in np.flatnonzero(knapsack(values, weights, int(BUDGET * len(frame_scores)))):
        summary[segments[index]] = True
    return summary


def f_score(summary: np.ndarray, users: np.ndarray, reduce: Literal["mean", "max"]) -> float:
    """From 0 to 100, of a summary (frames,) against users' summaries (users, frames)."""
    frames = min(len(summary), users.shape[1])
    overlaps = (users[:, :frames] * summary[:frames] > 0).sum(1)
    scores = 200 * overlaps / np.maximum(summary.sum() + (users > 0).sum(1), 1)
    return float(scores.max() if reduce == "max" else scores.mean())
