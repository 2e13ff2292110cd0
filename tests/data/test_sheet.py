import datetime
from contextlib import suppress

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru import GatcaruError
from gatcaru.data.labels import Caption, Highlight, Labels
from gatcaru.data.names import NameIndex
from gatcaru.data.sheet import read_sheet

NAMES = NameIndex({"Café 1.mp4": (), "day/-b.MOV": (), "x/c.mp4": (), "y/c.mp4": ()})
CLEAN = {
    "Café 1.mp4": Labels(
        highlights=(Highlight(75.5, 80, 0.5),), captions=(Caption("a, b", 75.5, 80),)
    ),
    "day/-b.MOV": Labels(highlights=(Highlight(3, 4, 2),)),
}


def read(folder, text):
    (path := folder / "labels.csv").write_bytes(text.encode())
    return read_sheet(path, NAMES)


@pytest.mark.parametrize(
    "text",
    [
        'video,start,end,score,caption\nCafé 1.mp4,75.5,80,0.5,"a, b"\nday/-b.MOV,3,4,2,\n',
        "\ufeffVideo;Start;End;Score;Caption\r\ncafé 1;75,5;80;0,5;a, b\r\n;;;;\r\n=-b;3;4;2\r\n",
        "My video labels\n\nFILE NAME\tStart (s)\tEnd time\tNotes\tRating\tDescription\nCafe\u0301 1\t1:15.5\t1:20\tx\t50%\ta, b\n\nC:\\films\\day\\-b.mov\t0:03\t0:04\t\t2\t\n",
        'sep=,\rcaption, score, end_s, start_s, video\r"a, b", .5, 00:01:20, "00:01:15,500", Café 1\r, 2, 4s, 3s, -b\r',
    ],
)
def test_every_way_of_saving_gives_the_same_labels(text, tmp_path):
    assert read(tmp_path, text) == CLEAN


def test_xlsx_with_real_times(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in (["Title"], [], ["Video", "Start", "End", "Score", "Caption"]):
        sheet.append(row)
    sheet.append(
        ["Café 1", datetime.time(0, 1, 15, 500000), datetime.timedelta(seconds=80), 0.5, "a, b"]
    )
    sheet.append(["-b", 3, 4.0, 2])
    book.save(tmp_path / "labels.xlsx")
    assert read_sheet(tmp_path / "labels.xlsx", NAMES) == CLEAN


def test_a_moment_marks_the_second_on_each_side(tmp_path):
    labels = read(tmp_path, "video,time\n-b,5\n")["day/-b.MOV"]
    assert labels.target(np.arange(0, 10, 2.0)).tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Cafe 2,1,2", "nearest is 'Café 1.mp4'"),
        ("c,1,2", "could be x/c.mp4 or y/c.mp4"),
        ("-b,soon,2", "not a time"),
        ("-b,5,2", "before the start"),
        ("-b,1,5,2,5", "more cells than columns"),
        (",1,2", "name is missing"),
    ],
)
def test_an_error_names_the_row(row, cause, tmp_path):
    with pytest.raises(GatcaruError, match=f"row 3: .*{cause}"):
        read(tmp_path, f"video,start,end\n\n{row}\n")


@pytest.mark.parametrize(
    "text",
    [
        "video,start (ms),end (ms),caption\n-b,1,2,x",
        "-b,1,2",
        'video,time,caption\n-b,1,"a\n-b,2,b\n',
    ],
)
def test_what_is_ambiguous_is_refused(text, tmp_path):
    with pytest.raises(GatcaruError):
        read(tmp_path, text)


def test_excels_hours_are_explained(tmp_path):
    labels = read(tmp_path, "video,time\n-b,23:15:00\n")["day/-b.MOV"]
    with pytest.raises(GatcaruError, match=r"row 2: 23:15:00 is past the end .* write 0:23:15"):
        labels.check_times(1800, "b")


@given(st.lists(st.sampled_from(["-b", "1", "2:03", "nan", "1e999", *',,,;"\n\n\t\0 '])))
def test_any_rows_give_sound_labels_or_a_message(tmp_path_factory, parts):
    with suppress(GatcaruError):
        for labels in read(
            tmp_path_factory.getbasetemp(), "video,start,end,score\n-b," + "".join(parts)
        ).values():
            assert np.isfinite(labels.target(np.arange(9.0))).all()
