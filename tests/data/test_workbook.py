import datetime
import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font

from gatcaru import GatcaruError
from gatcaru.data.labels import Highlight
from gatcaru.data.names import NameIndex
from gatcaru.data.sheet import read_sheet
from gatcaru.data.workbook import read_workbook

HEADER = ["video", "start", "end"]


def workbook(folder, *tabs, number_format=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in tabs:
        tab = book.create_sheet()
        for row in rows:
            tab.append(row)
        for cell in (cell for row in tab.rows for cell in row if number_format and cell.is_date):
            cell.number_format = number_format
    book.save(folder / "labels.xlsx")
    return folder / "labels.xlsx"


def spans(path, **durations_s):
    labels = read_sheet(path, NameIndex({"a": (), "b": ()}), durations_s.get)
    return {id: [mark.span for mark in found.highlights] for id, found in labels.items()}


def rewrite(path, *changes):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            for old, new in changes:
                content = content.replace(old, new)
            archive.writestr(name, content)
    return path


def typed(first, second):
    """What Excel makes of `first:second`."""
    return datetime.time(first, second)


def test_every_tab_is_read_by_its_own_header(tmp_path, caplog):
    second = [["Day 2"], ["End", "Start", "File"], [9, 7, "b"], [2, 1, "a"]]
    path = workbook(tmp_path, [["Read me"]], [HEADER, ["a", 3, 5, "a note"]], [], second)
    assert spans(path) == {"a": [(3, 5), (1, 2)], "b": [(7, 9)]}
    assert caplog.text.count("was skipped") == 1 and "'Sheet' was skipped" in caplog.text


def test_an_error_names_the_tab(tmp_path):
    path = workbook(tmp_path, [HEADER, ["a", 3, 5]], [HEADER, [], ["b", "soon", 5]])
    with pytest.raises(GatcaruError, match="tab 'Sheet1', row 3"):
        spans(path)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(["=1+2", "=2+3"], "B2 holds a formula without"), (["#N/A", "#N/A"], "error #N/A")],
)
def test_a_cell_without_a_value_is_not_taken_for_no_highlights(cells, cause, tmp_path):
    with pytest.raises(GatcaruError, match=cause):
        spans(workbook(tmp_path, [HEADER, ["a", *cells]]))


def test_a_formula_counts_only_with_a_value_that_was_computed(tmp_path):
    def with_value(value, *changes):
        path = workbook(tmp_path, [[*HEADER, "length"], ["a", "=1+2", 5, "=C2-B2"]])
        rewrite(path, (b"<v />", b"<v></v>"), (b"<v/>", b"<v></v>"))
        return rewrite(path, (b"1+2</f><v></v>", b"1+2</f><v>%d</v>" % value), *changes)

    assert spans(with_value(3)) == {"a": [(3, 5)]}
    assert spans(with_value(0, (b'fullCalcOnLoad="1"', b""))) == {"a": [(0, 5)]}
    with pytest.raises(GatcaruError, match="formula without"):
        spans(with_value(0))  # As XlsxWriter leaves it.


@pytest.mark.parametrize("number_format", ["h:mm", "hh:mm", "[h]:mm", "[$-409]h:mm\\ AM/PM;@"])
def test_excels_hours_are_minutes_where_only_that_fits(number_format, tmp_path):
    rows = [HEADER, ["a", typed(0, 3), typed(0, 5)], ["b", typed(0, 0), typed(1, 15)]]
    path = workbook(tmp_path, rows, number_format=number_format)
    # Both readings fit the first video, so the second decides.
    assert spans(path, a=600, b=80) == {"a": [(3, 5)], "b": [(0, 75)]}
    with pytest.raises(GatcaruError, match=r"row 2: Excel stored 0:03 .* both fit .* 0:00:03"):
        spans(path, a=600, b=5000)


def test_excels_hours_are_hours_where_only_that_fits(tmp_path):
    path = workbook(tmp_path, [HEADER, ["a", 170, typed(0, 3)]], number_format="h:mm")
    assert spans(path, a=600) == {"a": [(170, 180)]}


def test_times_with_seconds_are_never_reread(tmp_path):
    rows = [HEADER, ["a", typed(0, 3), typed(0, 5)]]
    assert spans(workbook(tmp_path, rows, number_format="h:mm:ss"), a=600) == {"a": [(180, 300)]}
    rows = [HEADER, ["a", datetime.time(0, 0, 3), datetime.time(0, 1, 5)]]
    assert spans(workbook(tmp_path, rows, number_format="h:mm"), a=600) == {"a": [(3, 65)]}


def test_a_time_past_24_minutes_is_minutes_too(tmp_path):
    rows = [HEADER, ["a", *(datetime.timedelta(hours=25, minutes=m) for m in (30, 40))]]
    path = workbook(tmp_path, rows, number_format="[h]:mm:ss")
    assert spans(path, a=1800) == {"a": [(1530, 1540)]}


def test_a_formatted_cell_in_the_far_corner_adds_nothing(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, [HEADER, ["a", 3, 5]]))
    book.active["XFD1048576"].font = Font(bold=True)
    book.save(path)
    assert [row.cells for row in read_workbook(path)["Sheet"]] == [HEADER, ["a", "3", "5"]]
    assert read_sheet(path, NameIndex({"a": ()}))["a"].highlights == (Highlight(3, 5),)
