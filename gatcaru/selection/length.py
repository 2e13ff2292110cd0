"""How long a summary may be."""

import math
from dataclasses import dataclass
from typing import Literal

from gatcaru.errors import GatcaruError
from gatcaru.times import parse_seconds

DEFAULT_SHARE = 0.15
LEAST_DEFAULT_S = 5.0
SHORTEST_S = 0.1


@dataclass(frozen=True)
class Length:
    """A limit on a summary's length: the larger of a share of the video and a time.

    A `stated` length is filled, the `default` one is only a ceiling, and `auto` keeps every event.
    """

    share: float = DEFAULT_SHARE
    seconds: float = LEAST_DEFAULT_S
    kind: Literal["default", "stated", "auto"] = "default"

    @classmethod
    def parse(cls, value: str | float | None) -> "Length":
        """Read a length as a user writes it.

        Args:
            value: `15%`, `90s`, `1:30`, a number of seconds, `auto`, or None for the default.

        Returns:
            The length. Anything else raises a `GatcaruError`.

        Example:
            >>> Length.parse("1:30").budget_s(600)
            90.0
        """
        if value is None:
            return cls()
        text = str(value).strip()
        if text.lower() == "auto":
            return cls(kind="auto")
        try:
            if text.endswith("%"):
                share = float(text[:-1].replace(",", ".")) / 100
                if 0 < share <= 1:
                    return cls(share, SHORTEST_S, "stated")
            elif SHORTEST_S <= (seconds := parse_seconds(text)) < math.inf:
                if seconds >= 1 or not text[-1].isdigit():
                    return cls(0, seconds, "stated")
                raise GatcaruError(
                    f"The length {text} could be a share or a time. Write {seconds:.0%} or {text}s."
                )
        except ValueError:
            pass
        raise GatcaruError(
            f"{text!r} is not a length. Write 15% (at most 100%), 90s, 1:30 or auto."
        )

    def budget_s(self, duration_s: float) -> float:
        """The most that a summary of such a video may last. `auto` passes it for events alone."""
        return min(duration_s, max(self.share * duration_s, self.seconds))
