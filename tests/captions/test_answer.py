import pytest

from gatcaru.captions.answer import Answer, caption_of, confirmed, is_sentence, reading_of
from gatcaru.captions.captioner import UNCLEAR
from gatcaru.captions.views import join_views


def answer(text, finished=True):
    """A token a word, each with a probability of 0.9 unless written as `word@0.1`."""
    made = Answer(finished=finished)
    for token in text.split():
        word, _, probability = token.partition("@")
        made.extend(f"{made.text} {word}", float(probability or 0.9))
    return made


@pytest.mark.parametrize(
    ("written", "caption"),
    [
        ("a man on a hill, holding a rifle.@0.11", "A man on a hill."),
        (
            "a man on a hill, holding@0.15 a@0.05 red@0.15 kite.",
            "A man on a hill, holding a red kite.",
        ),
        ("a bus@0.15 on a street.", "A bus on a street."),
        ("a group@0.05 of people standing in a line.", UNCLEAR),
        ('a shop with a sign that reads "The High@0.4 Leonard".', "A shop with a sign."),
        ('a shop with a sign that reads "Open".', 'A shop with a sign that reads "Open".'),
        ("a man on a bench@0.25 in a park.", "A man on a bench in a park."),
        ("a tall man on a bench in a park.@0.25", "A tall man on a bench."),
        ("a street in New@0.4 York.", "A street."),
        ("a tower in Paris.", "A tower in Paris."),
        ("a wind instrument, specifically a flute.", "A wind instrument."),
        ("", UNCLEAR),
    ],
)
def test_a_caption_ends_before_its_first_doubtful_word(written, caption):
    assert caption_of(answer(written)) == caption


@pytest.mark.parametrize(
    ("chances", "caption"),
    [
        ((0.9, 0.9, 0.9), "A man on a hill, holding a kite."),
        ((0.9, 0.9, 0.7), "A man on a hill."),
        ((0.6, 0.7, 0.7), "A man."),
        ((0.4, 0.7, 0.7), UNCLEAR),
    ],
)
def test_a_caption_is_cut_back_until_the_model_confirms_it(chances, caption):
    phrases = "a man", "a man on a hill", "a man on a hill, holding a kite"
    sureness = dict(zip(phrases, chances, strict=True)).__getitem__
    assert confirmed("A man on a hill, holding a kite.", sureness) == caption
    assert confirmed(UNCLEAR, sureness) == UNCLEAR


def test_a_word_that_led_to_a_dropped_verb_goes_with_it():
    written = ["A hand gently.", "Two dogs being.", "A human being.", "A butterfly."]
    kept = ["A hand.", "Two dogs.", "A human being.", "A butterfly."]
    assert [confirmed(caption, lambda _: 1.0) for caption in written] == kept


def test_the_surest_reading_of_a_slide_is_taken_and_a_doubtful_one_is_not():
    guess = answer('The@0.06 Greatest@0.02 Show"')
    assert (
        reading_of([answer('Data@0.3 Data"'), answer('Data@0.5 science."'), guess])
        == "Data science"
    )
    assert reading_of([guess]) is None
    assert reading_of([answer("A very long tit", finished=False)]) == "A very long…"


def test_a_stop_in_a_number_or_a_quotation_ends_no_sentence():
    written = ["version 2.", 'a sign "Go.', "a cat."]
    assert [is_sentence(answer(text)) for text in written] == [False, False, True]


@pytest.mark.parametrize(
    ("captions", "joined"),
    [
        (["A road.", "A lake."], "A road, then a lake."),
        (["A road.", "London at night."], "A road, then London at night."),
        (["A cat on a sofa.", "A cat lying on a sofa."], "A cat on a sofa."),
        ([UNCLEAR, "A lake."], "A lake."),
        ([UNCLEAR, UNCLEAR], UNCLEAR),
        (
            ['The screen reads "Step 1".', 'The screen reads "Step 2".'],
            'The screen reads "Step 1", then the screen reads "Step 2".',
        ),
    ],
)
def test_the_views_of_a_scene_become_one_caption(captions, joined):
    assert join_views(captions) == joined
