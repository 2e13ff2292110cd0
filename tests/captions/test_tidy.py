import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.captions.tidy import tidy


@pytest.mark.parametrize(
    "sentence",
    [
        "A woman wears a red, sparkling dress.",
        "A photographer follows a tall, smiling man.",
        "A dog runs past a rusty, abandoned truck.",
        "The path leads to an ancient, crumbling, towering wall.",
        "A man stands by a large, old helicopter.",
        "A boy sits between a cat and a dog.",
        "A flag that is red, white and blue.",
        "Dr. Who is running.",
        'A sign that reads "Stop. Look, and then listen".',
        'A slide titled "Step 3: Mix the flour".',
        "A clock that shows 8:15 on a 2.5 metre wall.",
        "A woman in a kitchen, preparing a meal.",
        "A painting in the frame of a door.",
        "一只猫在沙发上。",
    ],
)
def test_a_whole_sentence_is_left_as_it_is(sentence):
    assert tidy(sentence, finished=True) == sentence


@pytest.mark.parametrize(
    ("answer", "finished", "sentence"),
    [
        (" The image shows a dog on a sofa. It is brown", False, "A dog on a sofa."),
        ("in this video, we see a man cooking.", True, "A man cooking."),
        ('**"A cat asleep in the sun."**', True, "A cat asleep in the sun."),
        ("Here is a short caption:\n\n“A cat asleep”", True, "A cat asleep."),
        ("two women dance on a stage with a bright", False, "Two women dance on a stage."),
        ("a woman walks in a black and", False, "A woman walks."),
        ("a car parked next to a red and a", False, "A car parked."),
        ("a child stands in front of", False, "A child stands."),
        ("a shelf filled with", False, "A shelf."),
        ('a man holds a sign that says "GO, and then', False, "A man holds a sign."),
        ("a cat is on a mat on a mat on a mat", True, "A cat is on a mat."),
        ("a crowd in a street, possibly at a protest.", True, "A crowd in a street."),
        ("a table with what appears to be meat.", True, "A table."),
        ("a man outdoors, wearing a coat and a hat.", True, "A man outdoors, wearing a coat."),
        ("a man, wearing a coat, holding a cup.", True, "A man, wearing a coat."),
        (" ... ", True, ""),
    ],
)
def test_an_answer_becomes_one_whole_sentence(answer, finished, sentence):
    assert tidy(answer, finished=finished) == sentence


ADJECTIVES = st.lists(
    st.sampled_from(["red", "sparkling", "tall", "faded", "smiling", "rusty"]),
    max_size=3,
    unique=True,
)
PLACES = st.sampled_from(["in", "next to", "in front of", "with", "holding"])


@given(st.lists(st.tuples(PLACES, ADJECTIVES), min_size=1, max_size=3), st.integers(0, 99))
def test_wherever_an_answer_is_doubted_it_ends_on_a_noun(phrases, place):
    nouns = ["dress", "barn", "tree"]
    answer = "a woman" + "".join(
        f" {word} a {', '.join(adjectives)} {noun}".replace("  ", " ")
        for (word, adjectives), noun in zip(phrases, nouns, strict=False)
    )
    sentence = tidy(answer, finished=True, doubted=place % len(answer)).lower()[:-1]
    assert answer.startswith(sentence) and sentence.split()[-1] in ["woman", *nouns]


@given(st.text(' .,"“\nabin:', max_size=30), st.booleans())
def test_any_answer_gives_one_line_with_closed_quotes(answer, finished):
    sentence = tidy(answer, finished=finished)
    assert "\n" not in sentence and sentence.count('"') % 2 == 0
