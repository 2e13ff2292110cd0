import pytest

from gatcaru import GatcaruError
from gatcaru.selection import Length


@pytest.mark.parametrize(
    ("length", "duration_s", "budget_s"),
    [
        (None, 200, 30),
        (None, 10, 5),
        (None, 2, 2),
        ("10 %", 20, 2),
        ("90s", 500, 90),
        ("1:30", 500, 90),
        (45, 500, 45),
        ("2 min", 60, 60),
    ],
)
def test_lengths(length, duration_s, budget_s):
    assert Length.parse(length).budget_s(duration_s) == pytest.approx(budget_s)


@pytest.mark.parametrize("length", ["0", "-5", "150%", "nan%", "0.15", "", "long", "1:75"])
def test_bad_lengths(length):
    with pytest.raises(GatcaruError):
        Length.parse(length)


def test_a_length_knows_whether_it_was_stated():
    kinds = [Length.parse(length).kind for length in (None, "15%", 5, " Auto")]
    assert kinds == ["default", "stated", "stated", "auto"]
