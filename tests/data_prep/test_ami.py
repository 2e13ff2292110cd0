import pytest

from data_prep import ami, tvsum
from gatcaru.media.subtitles import read_file
from gatcaru.times import Cue

ROOT = '<?xml version="1.0" encoding="ISO-8859-1"?><nite:root xmlns:nite="http://nite.sourceforge.net/">{}</nite:root>'


def test_the_authors_layout(tmp_path):
    words = (
        '<w nite:id="w0" starttime="1.0" endtime="1.5">Okay</w>'
        '<w nite:id="w1" starttime="1.5" endtime="1.5" punc="true">.</w>'
        '<w nite:id="w2" starttime="62.0" endtime="62.5">R&amp;D</w>'
        '<vocalsound nite:id="w3" starttime="62.5" endtime="63" type="laugh"/>'
        '<w nite:id="w4" starttime="63.0" endtime="64.25">won&#39;t</w>'
        '<w nite:id="w5" starttime="65" endtime="66">Right</w>'
        '<vocalsound nite:id="w6" type="cough"/>'
    )
    spans = "id(w0)..id(w1)", "id(w2)..id(w4)", "id(w5)", "id(w6)"
    acts = "".join(
        f'<dact nite:id="d{n}"><nite:pointer href="da-types.xml#id(a)"/>'
        f'<nite:child href="ES2004a.A.words.xml#{span}"/></dact>'
        for n, span in enumerate(spans)
    )
    summary = '<extsumm><nite:child href="ES2004a.A.dialog-act.xml#id(d1)..id(d2)"/></extsumm>'
    for name, content in {
        "words/ES2004a.A.words.xml": words,
        "dialogueActs/ES2004a.A.dialog-act.xml": acts,
        "extractive/ES2004a.extsumm.xml": summary,
    }.items():
        (path := tmp_path / "manual" / name).parent.mkdir(parents=True)
        path.write_text(ROOT.format(content))
    [row] = ami.rows(tmp_path, tmp_path / "out")
    assert (row["id"], row["split"], row["duration_s"]) == ("ES2004a", "test", 66)
    assert row["highlights"] == [[62, 64.25], [65, 66]]
    assert read_file(row["transcript"]) == [
        Cue(1, 1.5, "Okay."),
        Cue(62, 64.25, "R&D won't"),
        Cue(65, 66, "Right"),
    ]


def test_the_copy_has_the_usual_split_and_a_third_is_chosen(data, tmp_path):
    rows = list(ami.rows(data / "ami", tmp_path))
    splits = [row["split"] for row in rows]
    assert [splits.count(name) for name in ("train", "validation", "test")] == [97, 20, 20]
    tests = [row for row in rows if row["split"] == "test"]
    shares = [sum(b - a for a, b in row["highlights"]) / row["duration_s"] for row in tests]
    assert sum(shares) / 20 == pytest.approx(0.33, abs=0.03)


def test_tvsum_s_titles_and_transcripts(data):
    folder = data / "tvsum"
    row = list(tvsum.rows(folder, [], None, titles=True, transcripts=folder / "transcripts"))[1]
    assert row["title"] == "How to use a tyre repair kit - Which? guide"
    assert row["transcript"].name == "98MoyGZKHXc.srt"
