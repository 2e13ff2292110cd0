"""The scenes that a summary lists, and that a user can keep or drop one by one."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gatcaru.scenes.spans import inside
from gatcaru.selection.footage import Footage
from gatcaru.selection.points import sentence_points
from gatcaru.times import Span

_SLIVER_S = 1.0
_SPOKEN_SCENE_S = 15.0


def scene_spans(footage: Footage, clips: Sequence[Span]) -> list[Span]:
    """Split the timeline at cuts, clips, events and changes of content, and a talk at sentences.

    Args:
        footage: The timeline.
        clips: The clips of the cut, which may be none.

    Returns:
        Spans that tile the timeline. Each lies in one file, and wholly in or outside the clips.

    Example:
        >>> scene_spans(footage, [(4.0, 9.0)])  # doctest: +SKIP
        [(0.0, 4.0), (4.0, 9.0), (9.0, 60.0)]
    """
    firm_s = np.concatenate([footage.file_edges_s, footage.cuts_s, np.ravel(clips)])
    edges_s = np.unique(firm_s.round(3))
    events = footage.fixed_events
    changes_s = footage.scene_edges_s[~inside(events, footage.scene_edges_s)]
    for soft_s in (events.ravel(), changes_s):
        soft_s = soft_s[~inside(footage.sentences, soft_s)].round(3)
        after = edges_s.searchsorted(soft_s).clip(1, len(edges_s) - 1)
        apart_s = np.minimum(soft_s - edges_s[after - 1], edges_s[after] - soft_s)
        black = inside(footage.unusable + np.array([-0.1, 0.1]), soft_s)
        edges_s = np.union1d(edges_s, soft_s[apart_s > np.where(black, 0.25, _SLIVER_S)])

    breaks_s = np.sort(sentence_points(footage, -1).times_s)
    added_s = []
    for start_s, end_s in pairwise(edges_s):
        latest_s = end_s - _SPOKEN_SCENE_S / 2
        for time_s in breaks_s[slice(*breaks_s.searchsorted([start_s, latest_s]))]:
            if time_s - start_s >= _SPOKEN_SCENE_S:
                added_s.append(start_s := time_s)
    return list(pairwise(np.union1d(edges_s, added_s).tolist()))
