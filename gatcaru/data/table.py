"""A spreadsheet's tabs as rows of text, from XLSX or from text with any usual separator."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from gatcaru.data.rows import Row, check_size
from gatcaru.errors import GatcaruError
from gatcaru.files import read_text, reading

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 100


def read_tabs(path: Path, is_header: Callable[[list[str]], bool]) -> dict[str, list[Row]]:
    """Each filled tab's rows from its header on, by the tab's name; none if it has no header."""
    with reading(path):
        check_size(path, path.stat().st_size)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise GatcaruError(f"{path}: is in a format that is not read. Save it as XLSX or CSV.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        from gatcaru.data.workbook import read_workbook

        tabs = read_workbook(path).items()
        return {name: _from_header(iter(rows), is_header) for name, rows in tabs if rows}
    text = read_text(path)
    readings = (_from_header(_rows(path, text, separator), is_header) for separator in _SEPARATORS)
    return {"": next(filter(None, readings), [])}


def _from_header(rows: Iterator[Row], is_header: Callable[[list[str]], bool]) -> list[Row]:
    header = next((row for row in islice(rows, _TITLE_ROWS) if is_header(row.cells)), None)
    return [header, *rows] if header else []


def _rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            if any("\n" in cell and _swallowed_rows(cell, separator) for cell in cells):
                raise csv.Error("a quote is not closed")
            if any(cells := [" ".join(cell.split()) for cell in cells]):
                yield Row(f"{path}, row {number}", cells, split_from_text=True)
    except csv.Error as error:
        raise GatcaruError(f"{path}, line {reader.line_num}: {error}. Mend the row.") from error


def _swallowed_rows(cell: str, separator: str) -> bool:
    """Whether a cell of several lines holds what looks like further rows of names and times."""
    return bool(re.search(rf"\n[^\n]*{re.escape(separator)}\s*\d[\d:.]*\s*($|[,;\t|\n])", cell))
