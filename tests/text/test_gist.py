import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.text.gist import gist
from gatcaru.text.lexicon import lexicon_for
from gatcaru.text.lines import script_of
from gatcaru.text.speaking import without_fillers
from gatcaru.words import count_words, shorten
from tests.text.records import record_of


def text_of(*scenes, **options):
    return gist(script_of(record_of(*[(*scene, True) for scene in scenes], **options)))


def test_a_story_is_in_order_without_near_repeats():
    captions = [
        "A dog runs on a beach.",
        "A dog runs on a beach.",
        "A dog is running on the beach.",
        "a man cooks",
        "A dog runs on a beach.",
    ]
    scenes = zip(captions, ["We came here every summer.", "Yes.", None, None, None], strict=True)
    assert text_of(*scenes) == "A dog runs on a beach. “We came here every summer.” A man cooks."
    flight = [("A dragon flies through the sky.", None), ("A dragon is flying in the sky.", None)]
    assert text_of(*flight).count("dragon") == 1


def test_each_slide_is_told_and_an_empty_picture_is_not():
    slides = ['The screen reads "Stream ciphers".', 'The screen reads "Block ciphers".']
    scenes = [(caption, None) for caption in ("The screen is black.", *slides)]
    assert text_of(*scenes) == " ".join(slides)


def test_speech_leads_where_it_explains():
    said = "The pump lifts the water from the river into the tower."
    assert text_of(("A man points.", said)) == f"“{said}” A man points."


def test_a_talk_keeps_its_whole_and_best_scored_sentences():
    lines = [f"The valve{n} of the boiler{n} feeds steam to the turbine{n}." for n in range(40)]
    lines = [regex.sub(r"(\w+?)(\d+)", r"n\2\1", line) for line in lines]
    lines[3] = "The price of the copper pipes depends on the."
    scores = [float(index < 10) for index in range(40)]
    text = text_of(*[("A man talks.", line) for line in lines], scores=scores, language="en")
    assert all(line in text for line in lines[:3] + lines[4:9])
    assert "copper" not in text and "A man" not in text


def test_a_sentence_that_needs_the_one_before_gives_way():
    filling = [
        f"The n{n}valve of the n{n}boiler feeds n{n}steam into n{n}pipes." for n in range(13)
    ]
    alone = "Copper carries the current to the motor of a tram."
    scenes = [
        (None, line)
        for line in (*filling, "It carries the current to the copper motor of a tram.", alone)
    ]
    text = text_of(*scenes, scores=[0.0] * 13 + [1.0, 1.0], language="en")
    assert alone in text and "It carries" not in text


def test_a_transcript_without_capitals_still_has_sentences():
    assert (
        text_of((None, "we loosen the nuts. we lift the wheel off."))
        == "“We loosen the nuts. We lift the wheel off.”"
    )


def test_the_end_of_a_sentence_that_began_elsewhere_is_marked():
    record = record_of((None, "Under the tree", False), (None, "I found the silver coins.", True))
    assert gist(script_of(record)) == "“…I found the silver coins.”"


def test_a_main_clause_stands_alone():
    record = record_of((None, "It rained,", False), (None, "so we fixed the roof.", True))
    assert gist(script_of(record)) == "“We fixed the roof.”"


def test_speech_that_breaks_off_gets_no_full_stop():
    assert (
        text_of((None, "We loosen the nuts and then we lift the"))
        == "“We loosen the nuts and then we lift the…”"
    )


@pytest.mark.parametrize(
    ("language", "said", "clean"),
    [
        ("en", "So, um, we we need the uh the pump.", "we need the pump."),
        ("en", "Okay, and it is, you know, sort of heavy.", "it is heavy."),
        ("en", "The re- remote has a sp speaker.", "The remote has a speaker."),
        ("de", "Also, wir treffen uns ähm um acht.", "wir treffen uns um acht."),
        ("fr", "Donc, euh, nous nous levons.", "nous nous levons."),
        ("ru", "Ну, это, как бы, насос.", "это насос."),
        ("zh", "嗯，这是水泵。", "这是水泵。"),
        ("ja", "えーと、これはポンプです。", "これはポンプです。"),
    ],
)
def test_fillers_are_left_out(language, said, clean):
    assert without_fillers(said, lexicon_for([], language)) == clean


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("en", "So far the ER has had had a 5 mm gap."),
        ("en", "Do you know what kind of pump it is?"),
        ("en", "The bits are 0 1 0 1, and x x is a square."),
        ("en", "Well water in India is an answer to be tested."),
        ("en", "-5 is less than .5, to err is human."),
        ("en", "Plan B blocks the car carrier with n numbers."),
        ("en", "The pre- and postwar years differ."),
        ("en", f"The {'İß' * 40} pump."),
        ("pt", "Um homem tem um carro."),
        ("id", "Anak anak itu bermain."),
    ],
)
def test_words_that_only_look_like_fillers_stay(language, said):
    assert without_fillers(said, lexicon_for([], language)) == said


def test_the_language_is_found_from_the_words():
    assert lexicon_for(["Nous allons voir comment la pompe fait monter de l'eau."]).language == "fr"


PIECES = [
    "dog",
    " ",
    " ",
    ". ",
    "水",
    "。",
    "ก็",
    "كلب",
    "कुत्ता",
    "3.5/4",
    "-",
    "🙂",
    "“",
    "\n",
    "İ",
    " Um ",
]
RUNS = st.tuples(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.integers(1, 150))
TEXTS = RUNS.map(lambda run: "".join(f"{run[0]}{n}" for n in range(run[1]))) | st.text(max_size=50)


@given(
    st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4), st.sampled_from(["en", "zh", "th"])
)
def test_the_text_never_passes_130_words(scenes, language):
    text = text_of(*scenes, language=language)
    assert len(text.split()) <= 130 and len(regex.findall(r"\p{Han}", text)) <= 130
    assert count_words(text) <= 130


@pytest.mark.parametrize(
    ("text", "short"),
    [("One two, three four.", "One two…"), ("One two.", "One two."), ("水泵很重。", "水泵…")],
)
def test_shortening_ends_at_a_word(text, short):
    assert shorten(text, 2) == short
