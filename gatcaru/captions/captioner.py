"""What a captioner is: an object that turns each scene's frames into one sentence."""

from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from gatcaru.words import NOTHING_SEEN

STILL_SIDE = 512
"""The longer side, in pixels, of the frames that a captioner is given."""

BLACK, UNCLEAR = NOTHING_SEEN

Stills = Sequence[np.ndarray]
"""One or more frames of a scene, in order. Each is RGB, (height, width, 3), uint8."""


@runtime_checkable
class Captioner(Protocol):
    """Any object that describes scenes from their frames.

    It may also have a `name`, which is stored in the summary, and a `key`, a string that changes
    whenever its captions would. Its captions are cached only if it has a `key`.

    Example:
        >>> class Brightness:
        ...     def describe(self, scenes):
        ...         return ["Day." if stills[0].mean() > 80 else "Night." for stills in scenes]
        >>> gatcaru.caption("walk.mp4", captioner=Brightness())
    """

    def describe(self, scenes: Iterable[Stills]) -> Iterable[str]:
        """One sentence for each scene, in order. An empty string leaves a scene undescribed."""
