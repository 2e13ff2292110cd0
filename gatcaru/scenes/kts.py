"""Kernel temporal segmentation, in time that grows linearly with the video.

KTS chooses the m change points that minimise L_m + (m / 2)(ln(N / m) + 1), where L_m is the summed
squared distance of N unit-length features to their segments' means. That penalty is concave in m,
so the optimum also minimises L_m + price * m for some price. Each price takes one pass, and a
branch and bound over prices finds the optimum in about ten.
"""

import math
from dataclasses import dataclass

import numpy as np

MAX_SEGMENT_STEPS = 300
"""The one difference from the cubic search: no segment is longer than this."""


@dataclass(frozen=True)
class _Solution:
    price: float
    scatter: float
    points: list[int]


def kts(features: np.ndarray, max_steps: int = MAX_SEGMENT_STEPS) -> list[int]:
    """The steps of `features` (steps, size) at which a new segment starts."""
    count = len(features)
    if count < 2:
        return []
    costs = _segment_costs(features, min(max_steps, count))

    def objective(scatter: float, points: float) -> float:
        return scatter + (points / 2 * (math.log(count / points) + 1) if points > 0 else 0)

    def value(solution: _Solution) -> float:
        return objective(solution.scatter, len(solution.points))

    # No scatter exceeds the count, so that price gives the fewest points.
    few, many = _solve(costs, count), _solve(costs, 0)
    best = min(few, many, key=value)
    gaps = [(few, many)]
    while gaps:
        few, many = gaps.pop()
        m, n = len(few.points), len(many.points)
        if n - m < 2 or few.price <= many.price:
            continue
        # Solutions between the two lie above both their tangents, and so above where these cross.
        cross = (few.scatter - many.scatter + few.price * m - many.price * n) / (
            few.price - many.price
        )
        cross = min(max(cross, m), n)
        if objective(many.scatter + many.price * (n - cross), cross) >= value(best) - 1e-9:
            continue
        middle = _solve(costs, (few.scatter - many.scatter) / (n - m))
        if m < len(middle.points) < n:
            best = min(best, middle, key=value)
            gaps += [(middle, many), (few, middle)]
    return best.points


def _segment_costs(features: np.ndarray, reach: int) -> np.ndarray:
    """Row j holds the scatter of the segments that end with step j, the longest first."""
    unit = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)
    costs = np.full((len(unit), reach), np.inf)
    lengths = np.arange(reach, 0, -1)
    for start in range(0, len(unit), reach // 2 + 1):
        first, stop = max(0, start - reach + 1), min(len(unit), start + reach // 2 + 1)
        block = unit[first:stop] - unit[first:stop].mean(0)
        gram = np.pad((block @ block.T).astype(np.float64), ((1, 0), (1, 0)))
        squares, sums = gram.diagonal().cumsum(), gram.cumsum(0).cumsum(1)
        ends = np.arange(start - first, stop - first)[:, None] + 1
        begins = np.maximum(ends - lengths, 0)
        within = sums[ends, ends] - 2 * sums[ends, begins] + sums[begins, begins]
        scatter = np.maximum(squares[ends] - squares[begins] - within / lengths, 0)
        costs[start:stop] = np.where(ends >= lengths, scatter, np.inf)
    return costs


def _solve(costs: np.ndarray, price: float) -> _Solution:
    """Minimise scatter + price * points."""
    count, reach = costs.shape
    totals = np.zeros(count + reach)  # The best for the first j steps is at j + reach - 1.
    lengths = []
    for step, row in enumerate(costs):
        options = totals[step : step + reach] + row
        choice = options.argmin()
        totals[step + reach] = options[choice] + price
        lengths.append(reach - int(choice))
    points, scatter, end = [], 0.0, count
    while end:
        scatter += costs[end - 1, reach - lengths[end - 1]]
        end -= lengths[end - 1]
        points.append(end)
    return _Solution(price, scatter, points[-2::-1])
