"""Black frames, and the fades into and out of them."""

import numpy as np

from gatcaru.scenes.statistics import FrameStatistics
from gatcaru.streams import runs
from gatcaru.times import Span

BLACK = 16
_LONGEST_FADE_S = 2.0


def find_fades(statistics: FrameStatistics, duration_s: float) -> tuple[list[Span], list[Span]]:
    """Where the picture is black; and the same spans widened by the dimmer part of their fades."""
    edges_s = np.append(statistics.times_s, duration_s)
    light = statistics.thumbs.mean(1)
    black = statistics.peak < BLACK
    unusable = black.copy()
    for start, stop in runs(black):
        for edge, way in ((start, -1), (stop - 1, 1)):
            end = edge
            while (
                0 <= end + way < len(light)
                and light[end + way] > light[end] - 0.2
                and abs(edges_s[end + way] - edges_s[edge]) < _LONGEST_FADE_S
            ):
                end += way
            ramp = slice(min(edge, end), max(edge, end) + 1)
            unusable[ramp] |= light[ramp] < 0.6 * light[end]
    blacks, widened = (
        [(float(edges_s[start]), float(edges_s[stop])) for start, stop in runs(flags)]
        for flags in (black, unusable)
    )
    return blacks, widened
