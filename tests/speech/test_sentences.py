import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.speech.dialogue import dialogue, is_telemetry
from gatcaru.speech.subtitles import read_transcript
from gatcaru.text.sentences import sentences, spoken, timed_words
from gatcaru.times import Cue


def said(text):
    """Words of 0.3 s each. A number in angle brackets is a pause."""
    words, now_s = [], 0.0
    for word in text.split():
        if word.startswith("<"):
            now_s += float(word[1:-1])
        elif word != "|":
            words.append(Cue(now_s, now_s := now_s + 0.3, f" {word}"))
    return words


@pytest.mark.parametrize(
    "marked",
    [
        "Ask Dr. Lee. | She knows.",
        "J. K. Rowling lives in the U.K. most of the year. | It rains in the U.K. | We know.",
        "It costs 7.50 today. | See fig. 3 there. | No. | That is all.",
        'He said "Go." | Then he left. | "Why?" she asked.',
        "Help the sealant spread around. | If <3> that fails, call us.",
        "You have not seen it in school. <0.7> which is a pity. | So we begin. | Now. | Look.",
        "We plot x and y. | Rather often it is a line.",
        "Well... maybe not. | iPhones differ.",
        "We drove all the way to <0.6> Paris and back.",
        "this is lower case. | it has stops. | they count.",
        "they run it for ten days <1> | Okay, so now you pay.",
        "we mix the flour and the <1.2> water <0.8> | then we bake it slowly <1> | it is done",
        "Planets go around the sun <0.6> | Each planet has an orbit",
        "Wir fahren mit <0.5> Freunden nach Rom. | Das ist z.B. schön.",
        "She knows <6> | Later on",
    ],
)
def test_sentences_end_at_the_bars(marked):
    expected = [spoken(said(part)) for part in marked.split("|")]
    assert [line.text for line in sentences(said(marked))] == expected


def test_a_sentence_has_the_times_of_its_words():
    lines = [Cue(1, 3, "Yes, go. Now"), Cue(3, 4.5, "we stop.")]  # 13 and 9 letters.
    assert sentences(list(timed_words(lines))) == [
        Cue(1, pytest.approx(1 + 2 * 9 / 13, abs=0.002), "Yes, go."),
        Cue(pytest.approx(1 + 2 * 9 / 13, abs=0.002), 4.5, "Now we stop."),
    ]


def test_scripts_without_spaces_are_split_within_a_line():
    lines = [Cue(0, 4, "今日は晴れです。「海へ行こう！」"), Cue(4, 6, "iPhoneで撮る。")]
    found = sentences(list(timed_words(lines)))
    assert [line.text for line in found] == [
        "今日は晴れです。",
        "「海へ行こう！」",
        "iPhoneで撮る。",
    ]
    assert found[0].end_s == pytest.approx(2, abs=0.2)


def test_two_speakers_at_once_keep_their_own_sentences():
    lines = [Cue(0, 8, "We need a remote. It must be cheap and"), Cue(2, 3, "Mm-hmm")]
    found = sentences(list(timed_words(lines)))
    assert [line.text for line in found] == ["We need a remote.", "Mm-hmm", "It must be cheap and"]
    assert [line.end_s for line in found[1:]] == [3, 8]


def test_unpunctuated_lines_are_split_between_lines():
    lines = [Cue(4 * n, 4 * n + 4, f"line{n} has some plain words") for n in range(20)]
    found = sentences(list(timed_words(lines)))
    assert all(s.text.startswith("line") and s.end_s - s.start_s <= 15 for s in found)


@given(
    st.lists(
        st.tuples(st.floats(0, 3), st.floats(0.2, 9), st.text("ab A.,?の。「 ", max_size=60)),
        max_size=12,
    )
)
def test_every_letter_is_in_one_sentence(rows):
    lines, now_s = [], 0.0
    for gap_s, length_s, text in rows:
        lines.append(Cue(now_s + gap_s, now_s := now_s + gap_s + length_s, text))
    found = sentences(list(timed_words(lines)))
    assert "".join("".join(s.text for s in found).split()) == "".join(
        "".join(line.text for line in lines).split()
    )
    assert all(line.start_s <= line.end_s for line in found)


def test_machine_transcripts_are_dialogue(data):
    for path in sorted((data / "tvsum/transcripts").glob("*.srt"))[:12]:
        lines = path.read_text("utf-8").splitlines()
        written = [
            w for line in lines if "-->" not in line and not line.isdigit() for w in line.split()
        ]
        assert len(read_transcript(path)) >= 0.9 * len(written) - 5, path.name


def test_a_meetings_utterances_are_dialogue_and_stay_whole(data):
    meeting = json.loads(gzip.decompress(min((data / "ami").glob("*.gz")).read_bytes()))
    cues = [Cue(u["start_s"], u["end_s"], u["text"]) for u in meeting["utterances"]]
    assert not is_telemetry(cues)
    found = sentences(list(timed_words(dialogue(cues))))
    text = "\n".join(line.text for line in found)
    single = [c.text for c in cues if c.text.endswith(".") and c.text.count(".") == 1]
    assert len(single) > 50 and np.mean([line in text for line in single]) > 0.95
