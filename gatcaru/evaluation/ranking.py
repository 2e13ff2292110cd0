"""Measures of how well scores order a video's moments."""

import numpy as np
from scipy import stats

from gatcaru.scenes.spans import shares
from gatcaru.streams import even_edges, resample
from gatcaru.times import joined

_SEGMENT_S = 5.0
_KEPT_SHARE = 0.15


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
    kept = order[np.cumsum(lengths_s) - lengths_s < _KEPT_SHARE * lengths_s.sum()]
    touched = (edges_s[kept] < events_s[:, 1:]) & (edges_s[kept + 1] > events_s[:, :1])
    return float(touched.any(1).mean())


def chosen_share(scores: np.ndarray, edges_s: np.ndarray, spans_s: np.ndarray) -> float:
    """AMI's measure: the share of the best-scored 15% of the time that lies in a span (n, 2).

    Steps with equal scores are kept in equal parts, so constant scores get the spans' share of
    the whole recording.
    """
    levels, level_of = np.unique(-scores, return_inverse=True)
    lengths_s = np.diff(edges_s)
    chosen_s = np.bincount(level_of, covered(edges_s, spans_s) * lengths_s, len(levels))
    totals_s = np.cumsum([0, *np.bincount(level_of, lengths_s)])
    kept_s = _KEPT_SHARE * totals_s[-1]
    return float(np.interp(kept_s, totals_s, np.cumsum([0, *chosen_s])) / kept_s)


def trapezoid_precision(scores: np.ndarray, relevant: np.ndarray) -> float:
    """YouTube Highlights' measure: precision integrated over recall by trapezoids, from 0 to 1.

    As in the published figures, the curve starts at a precision of 1, tied steps keep their
    order, and a video without a relevant step gets 0.
    """
    hits = relevant[np.argsort(-scores, kind="stable")]
    precision = np.append(1, np.cumsum(hits) / np.arange(1, len(hits) + 1))
    return float(((precision[:-1] + precision[1:]) / 2)[hits].mean()) if hits.any() else 0.0


def covered(edges_s: np.ndarray, spans_s: np.ndarray) -> np.ndarray:
    """The share of each step that lies in at least one of the spans (n, 2)."""
    # Not `union`, which rounds to milliseconds.
    return shares(np.reshape(joined(sorted(map(tuple, spans_s))), (-1, 2)), edges_s)


def _varied(ratings: np.ndarray) -> np.ndarray:
    """An annotator who rated everything alike gave no order to agree with."""
    return ratings[np.ptp(ratings.astype(float), axis=1) > 0]
