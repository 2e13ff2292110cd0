"""Every measure of one video's scores that its labels allow, and the same for people."""

import numpy as np

from gatcaru.data.labels import Benchmark, Labels
from gatcaru.evaluation.protocol import f_score, hold, keyshot_summary
from gatcaru.evaluation.ranking import (
    average_precision,
    chosen_share,
    covered,
    event_recall,
    kendall_tau,
    segment_precision,
    spearman_rho,
    trapezoid_precision,
)
from gatcaru.evaluation.report import Metrics, average

_RANDOM_DRAWS = 5


class Evaluator:
    """Measures scores for the steps `edges_s` of one video."""

    def __init__(self, labels: Labels, edges_s: np.ndarray) -> None:
        self.labels, self.edges_s = labels, edges_s
        self.target = labels.target(edges_s)
        benchmark, ratings = labels.benchmark, labels.ratings
        # Scores are compared with ratings at the protocol's picks, or else at each rating.
        if benchmark:
            self._times_s = (benchmark.arrays["picks"] + 0.5) / benchmark.fps
        else:
            grid_s = ratings.edges_s if ratings else edges_s
            self._times_s = (grid_s[:-1] + grid_s[1:]) / 2
        self._ratings = None
        if ratings:
            self._ratings = _at(ratings.values, ratings.edges_s, self._times_s)
        elif self.target is not None:
            self._ratings = _at(self.target[None].round(9), edges_s, self._times_s)
        self._users = self._user_summaries(benchmark) if benchmark else None
        self._events_s = np.array([mark.span for mark in labels.highlights or () if mark.score > 0])

    def measure(self, scores: np.ndarray) -> Metrics:
        """The metrics of scores in [0, 1], one for each step."""
        return self._measure(scores, _at(scores, self.edges_s, self._times_s))

    def tau(self, scores: np.ndarray) -> float | None:
        """Kendall's tau alone; None if the labels give no order."""
        if self._ratings is None:
            return None
        return kendall_tau(_at(scores, self.edges_s, self._times_s), self._ratings)

    def baselines(self) -> dict[str, Metrics]:
        """What random scores, a constant score and people get on this video."""
        steps = len(self.edges_s) - 1
        rng = np.random.default_rng(steps)
        return {
            "random": average(self.chance(rng) for _ in range(_RANDOM_DRAWS)),
            "constant": self.measure(np.full(steps, 0.5)),
            "human": self.humans(),
        }

    def chance(self, rng: np.random.Generator) -> Metrics:
        """The metrics of random scores, drawn for each pick as published baselines are."""
        return self._measure(rng.random(len(self.edges_s) - 1), rng.random(len(self._times_s)))

    def _measure(self, scores: np.ndarray, picked: np.ndarray) -> Metrics:
        results: dict[str, float | None] = {}
        if self._ratings is not None and self.target is not None:
            results["kendall_tau"] = kendall_tau(picked, self._ratings)
            results["spearman_rho"] = spearman_rho(picked, self._ratings)
            results["map_50"] = segment_precision(scores, self.target, self.edges_s, 0.5)
            results["map_15"] = segment_precision(scores, self.target, self.edges_s, 0.15)
        if (benchmark := self.labels.benchmark) and self._users is not None:
            frames = hold(picked, benchmark.arrays["picks"], benchmark.n_frames)
            summary = keyshot_summary(frames, benchmark.arrays["change_points"])
            results["f_score"] = f_score(summary, self._users, benchmark.reduce)
        events_s = self._events_s
        if self.labels.highlights and self.labels.ratings is None and self.target is not None:
            results["average_precision"] = average_precision(scores, self.target > 0)
            results["event_recall"] = event_recall(scores, self.edges_s, events_s)
        if self.labels.measure == "chosen_share":
            results["chosen_share"] = chosen_share(scores, self.edges_s, events_s)
        if self.labels.measure == "trapezoid_map":
            relevant = covered(self.edges_s, events_s) > 0.5
            results["trapezoid_map"] = 100 * trapezoid_precision(scores, relevant)
        return _known(results)

    def humans(self) -> Metrics:
        """One annotator against the others, averaged over annotators."""
        results: dict[str, float | None] = {}
        if self._ratings is not None and len(rows := self._ratings) > 1:
            for name, measure in (("kendall_tau", kendall_tau), ("spearman_rho", spearman_rho)):
                # The measures are symmetric, so each pair is taken once.
                pairs = [measure(rows[i], rows[:i]) for i in range(1, len(rows))]
                weights = [0 if value is None else i for i, value in enumerate(pairs, 1)]
                if any(weights):
                    results[name] = np.average([value or 0 for value in pairs], weights=weights)
        if (benchmark := self.labels.benchmark) and (users := self._users) is not None:
            scores = [
                f_score(user, np.delete(users, i, 0), benchmark.reduce)
                for i, user in enumerate(users)
                if len(users) > 1
            ]
            results["f_score"] = float(np.mean(scores)) if scores else None
        return _known(results)

    def _user_summaries(self, benchmark: Benchmark) -> np.ndarray | None:
        if "change_points" not in benchmark.arrays:
            return None
        return user_summaries(self.labels, benchmark)


def user_summaries(labels: Labels, benchmark: Benchmark) -> np.ndarray | None:
    """People's summaries (users, frames): as given, or the knapsack over each one's ratings."""
    if "user_summary" in benchmark.arrays:
        return benchmark.arrays["user_summary"] > 0
    if labels.ratings is None:
        return None
    times_s = (np.arange(benchmark.n_frames) + 0.5) / benchmark.fps
    rows = _at(labels.ratings.values, labels.ratings.edges_s, times_s)
    return np.array([keyshot_summary(row, benchmark.arrays["change_points"]) for row in rows])


def _at(values: np.ndarray, edges_s: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    return values[..., np.searchsorted(edges_s[1:-1], times_s, "right")]


def _known(results: dict[str, float | None]) -> Metrics:
    return {name: float(value) for name, value in results.items() if value is not None}
