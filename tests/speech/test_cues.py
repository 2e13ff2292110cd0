from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.export.context import ExportContext
from gatcaru.export.cues import make_cues
from gatcaru.export.subtitles import description_cues, speech_cues, write_srt, write_vtt
from gatcaru.export.transcript import write_transcript
from gatcaru.media.subtitles import read_file
from gatcaru.progress import silent
from gatcaru.summary import Record, Scene, Scores, Video
from gatcaru.times import Cue


@pytest.fixture
def summary():
    """The second scene is not kept."""
    rows = [
        (0, 4, True, "A dog.", "Hello there."),
        (4, 10, False, "A safe.", "Secret."),
        (10, 14, True, "A cat.", "<b>Salt</b> &"),
        (14, 20, True, "A cat.", "{pepper} -->"),
    ]
    return Record(
        video=Video(path="v.mp4", duration_s=20),
        text="",
        scores=Scores(step_s=20, values=[0]),
        scenes=[
            Scene(start_s=a, end_s=b, score=0, selected=kept, caption=caption, speech=speech)
            for a, b, kept, caption, speech in rows
        ],
        words=[
            *[(2, 3, " Hello"), (3, 4.2, " there."), (5, 6, " Secret.")],
            *[(12, 13, " <b>Salt</b>"), (13, 14, " &"), (14, 15, " {pepper}"), (15, 16, " -->")],
        ],
    )


def test_the_cuts_tracks_are_on_its_clock_and_follow_edits(summary):
    assert speech_cues(summary) == [
        Cue(2, 4, "Hello there."),
        Cue(6, 10, "<b>Salt</b> & {pepper} -->"),
    ]
    assert description_cues(summary) == [Cue(0, 4, "A dog."), Cue(4, 14, "A cat.")]
    summary.scenes[0].speech = "Hi, Bo."
    assert speech_cues(summary)[0] == Cue(2, 4, "Hi, Bo.")


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_ffmpeg_reads_the_files_as_they_were_meant(suffix, summary, tmp_path):
    context = ExportContext(summary, [], tmp_path, 720, silent)
    for write in (write_srt, write_vtt, write_transcript):
        write(context, tmp_path)
    assert read_file(tmp_path / f"captions.{suffix}") == speech_cues(summary)
    assert read_file(tmp_path / f"descriptions.{suffix}") == description_cues(summary)
    whole = read_file(tmp_path / f"transcript.{suffix}")
    assert [(cue.start_s, cue.end_s) for cue in whole] == [(2, 4.2), (5, 6), (12, 16)]
    text = (tmp_path / "transcript.txt").read_text()
    assert text == "Hello there. Secret.\n\n<b>Salt</b> & {pepper} -->\n"


def test_cues_and_lines_break_between_sentences_and_clauses():
    text = "We start with whole numbers, and with the relations between them. Then we draw some lines and find their slopes."
    words = [Cue(n / 4, (n + 1) / 4, f" {word}") for n, word in enumerate(text.split())]
    assert make_cues(words, (0, 9)) == [
        Cue(0, 2.75, "We start with whole numbers,\nand with the relations between them."),
        Cue(2.75, 5, "Then we draw some lines\nand find their slopes."),
    ]


WORDS = st.text("ab.,", min_size=1, max_size=9) | st.text("aの。", min_size=40, max_size=99)


@given(st.lists(st.tuples(st.sampled_from([0, 0, 0.3, 2]), st.floats(0.1, 1), WORDS), max_size=50))
def test_any_words_give_cues_that_fit_and_follow_their_times(rows):
    words, now_s = [], 0.0
    for gap_s, length_s, text in rows:
        words.append(Cue(now_s + gap_s, now_s := now_s + gap_s + length_s, f" {text}"))
    cues = make_cues(words, (0, now_s + 1))
    for cue in cues:
        lines = cue.text.split("\n")
        assert len(lines) <= 2 and all(0 < len(line) <= 42 for line in lines)
        assert 0 < cue.end_s - cue.start_s <= 7.01
    assert all(before.end_s <= after.start_s for before, after in pairwise(cues))
    shown = [(letter, cue) for cue in cues for letter in "".join(cue.text.split())]
    said = [(letter, word) for word in words for letter in word.text.strip()]
    for (letter, cue), (expected, word) in zip(shown, said, strict=True):
        assert letter == expected and cue.start_s < word.end_s and word.start_s < cue.end_s
