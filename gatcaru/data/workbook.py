"""The cells of an XLSX workbook as text."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.datetime import to_excel

from gatcaru.data.rows import Row, check_size
from gatcaru.errors import GatcaruError

_DAY_S = 86400
_UNCOMPUTED = "a formula without a stored value; open the file in a spreadsheet and save it"


def read_workbook(path: Path) -> dict[str, list[Row]]:
    """The filled rows of every tab, by its name. Empty cells cost nothing, wherever they lie."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
            # A program that cannot compute formulas stores 0 for each, and sets this flag.
            placeholders = any(
                re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(name))
                for name in archive.namelist()
                if name.endswith("workbook.xml")
            )
        with (
            warnings.catch_warnings(action="ignore"),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
            closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        ):
            return {
                tab.title: list(_rows(path, tab, formulas[tab.title], placeholders))
                for tab in values.worksheets
            }
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError, OSError) as error:
        raise GatcaruError(f"{path}: is not a whole XLSX file. Save it again.") from error


def _rows(path: Path, values: Any, formulas: Any, placeholders: bool) -> Iterator[Row]:
    for tab in (values, formulas):
        tab.reset_dimensions()  # The stated size counts cells that are only formatted.
    for number, (cells, sources) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        filled = [index for index, source in enumerate(sources) if source.value is not None]
        if not filled:
            continue
        row = Row(f"{path}, tab {values.title!r}, row {number}", [""] * (filled[-1] + 1))
        for index in filled:
            cell = cells[index]
            if sources[index].data_type == "f" and _is_uncomputed(cell, placeholders):
                row.faults[index] = f"{cell.coordinate} holds {_UNCOMPUTED}"
            elif cell.data_type == "e":
                row.faults[index] = f"{cell.coordinate} holds the error {cell.value}"
            elif (time_s := _seconds(cell, values.parent.epoch)) is not None:
                row.cells[index] = f"{time_s}s"
                if _has_two_parts(time_s, cell.number_format):
                    row.two_part_times.add(index)
            elif cell.value is not None:
                row.cells[index] = " ".join(str(cell.value).split())
        if any(row.cells) or row.faults:
            yield row


def _is_uncomputed(cell: Any, placeholders: bool) -> bool:
    if cell.value is None:
        return cell.data_type != "str"  # That is the type of a formula that gave an empty text.
    return placeholders and cell.value == 0


def _format_letters(number_format: str) -> str:
    """A number format without its literal text, colours and locale."""
    return re.sub(r'"[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]', "", number_format.lower())


def _seconds(cell: Any, epoch: datetime.datetime) -> float | None:
    """The value of a cell that is shown as a time, and not as a date."""
    if not isinstance(cell.value, datetime.time | datetime.timedelta | datetime.datetime):
        return None
    if re.search("[dy]", _format_letters(cell.number_format)):
        return None
    return round(to_excel(cell.value, epoch) * _DAY_S, 3)


def _has_two_parts(time_s: float, number_format: str) -> bool:
    """Excel shows a typed `1:15` as `h:mm`, and from `24:00` on as `[h]:mm:ss`."""
    letters = _format_letters(number_format)
    shown_so = "h" in letters and ("s" not in letters or time_s >= _DAY_S)
    return shown_so and time_s > 0 and time_s % 60 == 0
