"""A spreadsheet's rows as text, from XLSX or from text with any usual separator."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from gatcaru.errors import GatcaruError
from gatcaru.files import read_text, reading

MAX_BYTES = 200_000_000

Rows = list[tuple[int, list[str]]]
"""Each row's number, as the spreadsheet shows it, and its cells."""


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> Rows | None:
    """The header and the filled rows below it, or None if no row is a header."""
    with reading(path):
        _check_size(path, path.stat().st_size)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise GatcaruError(f"{path}: is in a format that is not read. Save it as XLSX or CSV.")
    for rows in _sheets(path) if path.suffix.lower() in (".xlsx", ".xlsm") else _readings(path):
        for _, (number, cells) in zip(range(100), rows, strict=False):
            if is_header(cells):
                return [(number, cells), *(row for row in rows if any(row[1]))]
    return None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise GatcaruError(f"{path}: holds more than 200 MB. Use a manifest for labels this large.")


def _readings(path: Path) -> Iterator[Iterator[tuple[int, list[str]]]]:
    text = read_text(path)

    def rows(separator: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for number, cells in enumerate(reader, 1):
                if any(cell.count("\n") and _swallowed_rows(cell, separator) for cell in cells):
                    raise csv.Error("a quote is not closed")
                yield number, [" ".join(cell.split()) for cell in cells]
        except csv.Error as error:
            raise GatcaruError(f"{path}, line {reader.line_num}: {error}. Mend the row.") from error

    return map(rows, ",;\t|")


def _swallowed_rows(cell: str, separator: str) -> bool:
    """Whether a cell of several lines holds what looks like further rows of names and times."""
    return bool(re.search(rf"\n[^\n]*{re.escape(separator)}\s*\d[\d:.]*\s*($|[,;\t|\n])", cell))


def _sheets(path: Path) -> Iterator[Iterator[tuple[int, list[str]]]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings(action="ignore"):
            _check_size(path, sum(member.file_size for member in archive.infolist()))
            book = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise GatcaruError(f"{path}: is not a whole XLSX file. Save it again.") from error
    for sheet in book.worksheets:
        yield enumerate(([_text(cell) for cell in row] for row in sheet.values), 1)


def _text(cell: object) -> str:
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return f"{cell.total_seconds()}s"
    return "" if cell is None else " ".join(str(cell).split())
