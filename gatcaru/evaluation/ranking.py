"""Measures of how well scores order a video's moments."""

import numpy as np
from scipy import stats

from gatcaru.streams import even_edges, resample

_SEGMENT_S = 5.0
_RECALL_SHARE = 0.15


def kendall_tau(scores: np.ndarray, ratings: np.ndarray) -> float | None:
    """Tau-b against each row of `ratings`, averaged. Constant scores get 0."""
    rows = _varied(ratings)
    if not len(rows):
        return None
    return (
        float(np.mean([stats.kendalltau(scores, row)[0] for row in rows]))
        if np.ptp(scores)
        else 0.0
    )


def spearman_rho(scores: np.ndarray, ratings: np.ndarray) -> float | None:
    """Rho against each row of `ratings`, averaged. Constant scores get 0."""
    rows = _varied(ratings)
    if not len(rows):
        return None
    ranks = stats.rankdata(np.vstack([scores, rows]), axis=1)
    return float(np.corrcoef(ranks)[0, 1:].mean()) if np.ptp(scores) else 0.0


def average_precision(scores: np.ndarray, relevant: np.ndarray) -> float | None:
    """Mean precision at each relevant item; tied scores count as found together."""
    if not relevant.any():
        return None
    found = stats.rankdata(-scores, method="max")[relevant]
    return float(np.mean(stats.rankdata(-scores[relevant], method="max") / found))


def segment_precision(
    scores: np.ndarray, target: np.ndarray, edges_s: np.ndarray, share: float
) -> float | None:
    """Average precision at finding the best-rated `share` of a video's five-second segments."""
    segments_s = even_edges(float(edges_s[-1]), _SEGMENT_S)
    scores, target = (resample(values, edges_s, segments_s).round(9) for values in (scores, target))
    threshold = np.sort(target)[-max(1, round(share * len(target)))]
    return average_precision(scores, (target >= threshold) & (target > target.min()))


def event_recall(scores: np.ndarray, edges_s: np.ndarray, events_s: np.ndarray) -> float | None:
    """Share of events (n, 2) that the best-scored 15% of the video touches."""
    if not len(events_s):
        return None
    order = np.argsort(-scores, kind="stable")
    lengths_s = np.diff(edges_s)[order]
    kept = order[np.cumsum(lengths_s) - lengths_s < _RECALL_SHARE * lengths_s.sum()]
    touched = (edges_s[kept] < events_s[:, 1:]) & (edges_s[kept + 1] > events_s[:, :1])
    return float(touched.any(1).mean())


def _varied(ratings: np.ndarray) -> np.ndarray:
    """An annotator who rated everything alike gave no order to agree with."""
    return ratings[np.ptp(ratings.astype(float), axis=1) > 0]
