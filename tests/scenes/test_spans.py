import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.scenes.spans import inside, shares, union, without

SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 6)), max_size=6).map(
    lambda rows: [(start, start + length) for start, length in rows]
)


def seconds(spans):
    return {second for start, end in spans for second in range(int(start), int(end))}


@given(SPANS, SPANS)
def test_spans_behave_as_sets_of_seconds(some, others):
    assert seconds(union(some, others)) == seconds(some) | seconds(others)
    assert seconds(without(union(some), union(others))) == seconds(some) - seconds(others)
    covered = [second in seconds(some) for second in range(26)]
    assert inside(np.reshape(some, (-1, 2)), np.arange(26) + 0.5).tolist() == covered
    assert shares(union(some), np.arange(27)).tolist() == covered
