"""The hook through which long jobs report how far they are."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Called with a stage's name, the work done and the total, which is None when unknown."""


def silent(stage: str, done: float, total: float | None) -> None:
    """Report nothing."""
