from itertools import count
from threading import active_count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.threads import Part, cores, in_order, read_ahead


@given(st.lists(st.tuples(st.lists(st.integers()), st.booleans())), st.integers(1, 4))
def test_results_keep_their_order(shares, workers):
    parts = (Part(iter(results), brief) for results, brief in shares)
    assert list(in_order(parts, workers)) == [x for results, _ in shares for x in results]


def test_an_error_comes_in_its_turn_and_ends_all_the_work():
    before, seen = active_count(), []
    shares = iter([1]), (1 / x for x in [0]), count()
    with pytest.raises(ZeroDivisionError):
        seen.extend(in_order((Part(results, True) for results in shares), 3))
    assert seen == [1] and active_count() == before


def test_only_a_few_parts_are_made_ahead():
    made = count()
    results = in_order((Part(iter([number]), True) for number in made), 2)
    assert next(results) == 0 and next(made) < 10


@given(st.lists(st.integers()), st.integers(1, 5))
def test_reading_ahead_changes_nothing(items, chunk):
    with read_ahead(iter(items), chunk) as found:
        assert list(found) == items


@pytest.mark.parametrize(("asked", "most"), [("1", 1), ("0", 6), ("99", 6), ("4,2", 6), ("", 6)])
def test_omp_num_threads_can_only_lower_the_cores(asked, most, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert cores() == most
