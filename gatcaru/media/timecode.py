"""SMPTE timecodes, which label frames."""

import re
from dataclasses import dataclass

RATES = (24000 / 1001, 24.0, 25.0, 30000 / 1001, 30.0, 50.0, 60000 / 1001, 60.0)
"""The frame rates that have a timecode."""


@dataclass(frozen=True)
class Timebase:
    """A frame rate and its way of counting.

    A drop-frame count skips the first labels of nine minutes in ten, to keep up with the clock.
    """

    rate: float
    drop: bool = False

    @property
    def _second(self) -> int:
        return max(1, round(self.rate))

    @property
    def _dropped(self) -> int:
        return self._second // 15 if self.drop else 0

    def frame(self, label: str) -> int:
        """The number of the frame that has a label such as `01:00:00:00`."""
        hours, minutes, seconds, frames = map(int, re.split("[:;]", label))
        minutes += 60 * hours
        labels = (60 * minutes + seconds) * self._second + frames
        return labels - self._dropped * (minutes - minutes // 10)

    def label(self, frame: int) -> str:
        """The label of a numbered frame. It begins again after 24 hours."""
        minute = 60 * self._second - self._dropped
        tens, rest = divmod(frame, 10 * minute + self._dropped)
        frame += self._dropped * (9 * tens + max(0, rest - self._dropped) // minute)
        seconds, frames = divmod(frame, self._second)
        time = f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        return f"{time}{';' if self.drop else ':'}{frames:02}"


def nearest_rate(rate: float) -> float:
    """The one of `RATES` that is nearest."""
    return min(RATES, key=lambda known: abs(known - rate))
