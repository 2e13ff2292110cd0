"""How long a summary may be."""

import math
from dataclasses import dataclass

from gatcaru.errors import GatcaruError
from gatcaru.times import parse_seconds

DEFAULT_SHARE = 0.15
LEAST_DEFAULT_S = 5.0
SHORTEST_S = 0.1


@dataclass(frozen=True)
class Length:
    """The larger of a share of the video and a time."""

    share: float = DEFAULT_SHARE
    seconds: float = LEAST_DEFAULT_S

    @classmethod
    def parse(cls, value: str | float | None) -> "Length":
        """Read `15%`, `90s`, `1:30` or a number of seconds; None is the default."""
        if value is None:
            return cls()
        text = str(value).strip()
        try:
            if text.endswith("%"):
                share = float(text[:-1].replace(",", ".")) / 100
                if 0 < share <= 1:
                    return cls(share, SHORTEST_S)
            elif SHORTEST_S <= (seconds := parse_seconds(text)) < math.inf:
                if seconds >= 1 or not text[-1].isdigit():
                    return cls(0, seconds)
                raise GatcaruError(
                    f"The length {text} could be a share or a time. Write {seconds:.0%} or {text}s."
                )
        except ValueError:
            pass
        raise GatcaruError(f"{text!r} is not a length. Write 15% (at most 100%), 90s or 1:30.")

    def budget_s(self, duration_s: float) -> float:
        """The most that a summary of such a video may last."""
        return min(duration_s, max(self.share * duration_s, self.seconds))
