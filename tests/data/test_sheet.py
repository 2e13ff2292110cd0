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
from gatcaru.data.sheet import SheetLabels, read_sheet

NAMES = NameIndex({"Café 1.mp4": (), "day/-b.MOV": (), "x/c.mp4": (), "y/c.mp4": ()})
CLEAN = {
    "Café 1.mp4": SheetLabels(
        highlights=(Highlight(75.5, 80, 0.5),), captions=(Caption("a, b", 75.5, 80),)
    ),
    "day/-b.MOV": SheetLabels(highlights=(Highlight(3, 4, 2),), captions=()),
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
    assert Labels(highlights=labels.highlights).target(np.arange(0, 10, 2.0)).tolist() == [
        0,
        0,
        1,
        0,
    ]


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
        Labels(highlights=labels.highlights).check_times(1800, "b")


@given(st.lists(st.sampled_from(["-b", "1", "2:03", "nan", "1e999", *',,,;"\n\n\t\0 '])))
def test_any_rows_give_sound_labels_or_a_message(tmp_path_factory, parts):
    with suppress(GatcaruError):
        for labels in read(
            tmp_path_factory.getbasetemp(), "video,start,end,score\n-b," + "".join(parts)
        ).values():
            assert np.isfinite(Labels(highlights=labels.highlights).target(np.arange(9.0))).all()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_usual_encodings(encoding, tmp_path):
    text = "video;start;end;caption\r\nm1;3;5;Schöner Schuss\r\nMüller;3;5;Müller köpft ins Tor\r\n"
    (path := tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    labels = read_sheet(path, NameIndex({"m1.mp4": (), "Müller.mp4": ()}))
    assert labels["Müller.mp4"].captions == (Caption("Müller köpft ins Tor", 3, 5),)


def test_an_exported_sheet_teaches_its_selection_and_not_its_scores(tmp_path):
    text = (
        "video,start_s,end_s,score,selected,caption,speech\n"
        "x/c.mp4,0,4,0.9,0,,\nx/c.mp4,4,6,0.1,1,'-5 degrees,\n'-b.MOV,0,9,0.7,FALSE,,\n"
    )
    assert read(tmp_path, text) == {
        "x/c.mp4": SheetLabels((Highlight(4, 6),), (Caption("-5 degrees", 4, 6, True),)),
        "day/-b.MOV": SheetLabels((), None),
    }


def test_a_bare_name_means_no_highlights_and_a_caption_alone_says_nothing(tmp_path):
    text = "video,start,end,caption\nx/c.mp4,,,\nx/c.mp4,,,A walk\ny/c.mp4,,,A run\n-b\n"
    highlights = {id: labels.highlights for id, labels in read(tmp_path, text).items()}
    assert highlights == {"x/c.mp4": (), "y/c.mp4": None, "day/-b.MOV": ()}


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("a", "a.mp4"),
        ("./a.mp4", "a.mp4"),
        ("day1/a", "2024/day1/a.mp4"),
        ("D:\\films\\2024\\DAY1\\a.MP4", "2024/day1/a.mp4"),
        ("'-x/a.mp4", "-x/a.mp4"),
        ("day2/b.mp4", None),
        ("b", "day1/b.mp4"),
        ("take 7.mov", "seven"),
    ],
)
def test_a_name_may_have_more_or_fewer_folders_but_not_others(name, id):
    ids = ["a.mp4", "2024/day1/a.mp4", "-x/a.mp4", "day1/b.mp4", "seven"]
    names = NameIndex(dict.fromkeys(ids, ()), paths={"seven": "/films/take 7.mov"})
    assert names.find(name) == id


@pytest.mark.parametrize("time", ["1,075.5", "1.075,5", "1\u202f075,5", "1'075.5", "１０７５．５"])
def test_thousands_and_wide_digits(time, tmp_path):
    labels = read(tmp_path, f"video;time\n-b;{time}\n")["day/-b.MOV"]
    assert labels.highlights == (Highlight(1075.5, 1075.5),)


def test_a_comma_that_could_mark_thousands_is_not_guessed(tmp_path):
    def first_time(rows, duration_s):
        (path := tmp_path / "labels.csv").write_text(f"video;time\n{rows}")
        return read_sheet(path, NAMES, lambda id: duration_s)["day/-b.MOV"].highlights[0].start_s

    assert first_time("-b;1,075", 60) == first_time("-b;1,075\n-b;3,5", 2000) == 1.075
    with pytest.raises(GatcaruError, match=r"row 2: 1,075 could be 1075 or 1\.075 seconds"):
        first_time("-b;1,075\n-b;950", 2000)
