"""What the readers of text sheets and of workbooks share: a row, and the limit of size."""

from dataclasses import dataclass, field
from pathlib import Path

from gatcaru.errors import GatcaruError

MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Row:
    """A row that is not empty. Its cells are counted from 0."""

    origin: str
    """The file, the tab and the row's number as the spreadsheet shows it, for messages."""
    cells: list[str]
    split_from_text: bool = False
    """Then a separator inside a cell can have made two cells of it."""
    two_part_times: set[int] = field(default_factory=set)
    """Cells typed like `1:15`, which Excel has stored as hours and minutes."""
    faults: dict[int, str] = field(default_factory=dict)
    """Cells that have no usable value, and why."""


def check_size(path: Path, size: int) -> None:
    """Refuse a spreadsheet that holds too many bytes."""
    if size > MAX_BYTES:
        raise GatcaruError(f"{path}: holds more than 200 MB. Use a manifest for labels this large.")
