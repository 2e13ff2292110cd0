import pytest

from gatcaru.text.embedding import Embedder
from gatcaru.text.sentences import sentences, timed_words
from gatcaru.text.story import MAX_WORDS, tell
from gatcaru.times import Cue


@pytest.fixture(scope="module")
def embed():
    return Embedder()


def test_it_tells_in_order_without_repeats(embed):
    seen = [
        Cue(0, 4, "A dog runs on a beach."),
        Cue(4, 8, "A dog is running on the beach."),
        Cue(8, 9, "A man cooks."),
    ]
    said = [Cue(1, 3, "We came here every summer."), Cue(5, 6, "Yes.")]
    assert (
        tell(seen, said, embed)
        == "A dog runs on a beach. “We came here every summer.” A man cooks."
    )


def test_it_stays_short_and_claims_nothing_new(embed):
    people, acts = (
        "man woman child chef pilot farmer".split(),
        "sings swims reads paints drives sleeps cooks".split(),
    )
    lines = [
        f"A {who} {act} near the {place}."
        for place in ("river", "school", "market")
        for who in people
        for act in acts
    ]
    told = [
        line + "."
        for line in tell([Cue(i, i + 1, line) for i, line in enumerate(lines)], [], embed)[
            :-1
        ].split(". ")
    ]
    assert MAX_WORDS / 2 < 6 * len(told) <= MAX_WORDS and told == sorted(told, key=lines.index)


def test_subtitles_split_into_sentences():
    lines = [Cue(0, 2, "[music] Ask Dr. Lee. She"), Cue(2, 3, "knows"), Cue(9, 10, "Later on")]
    assert [line.text for line in sentences(list(timed_words(lines)))] == [
        "Ask Dr. Lee.",
        "She knows",
        "Later on",
    ]
