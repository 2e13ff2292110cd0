import pytest

from tests.selection.timelines import cut, footage, overlap_s, room, total_s

EVENTS = [(40.0, 52.0), (55.0, 57.4), (300.0, 338.0)]


@pytest.mark.parametrize("length", [None, "auto"])
def test_events_are_kept_whole_and_idle_footage_fills_nothing(length):
    assert cut(room(600, EVENTS), length) == EVENTS


def test_auto_passes_the_ceiling_and_the_default_drops_a_whole_event():
    events = [(10.0, 22.0), (30.0, 42.0), (60.0, 72.0)]
    assert cut(room(200, events), "auto") == events
    clips = cut(room(200, events))
    assert len(clips) == 2 and set(clips) < set(events)


def test_a_stated_length_is_filled_from_around_the_events():
    clips = cut(room(600, EVENTS), 100)
    assert 85 <= total_s(clips) <= 100 and len(clips) <= 3
    assert [overlap_s(clips, event) for event in EVENTS] == pytest.approx([12, 2.4, 38])


def test_an_event_that_exceeds_the_budget_keeps_its_start_and_has_no_hole():
    assert cut(room(600, [(300, 338)]), 20) == [(300, 320)]


def test_footage_in_which_nothing_happens_gives_one_short_clip():
    assert total_s(cut(room(600, []))) == total_s(cut(room(600, []), "auto")) == 5


def test_auto_is_the_default_where_nothing_is_idle_and_nothing_stands_out():
    video = footage(200, lambda t: t / 200)
    assert cut(video, "auto") == cut(video)


def test_top_keeps_whole_events():
    assert set(cut(room(600, EVENTS), top=2)) < set(EVENTS)


def test_a_hit_is_kept_even_where_the_footage_is_idle():
    assert cut(room(600, EVENTS), hits=[((500, 504), 1)]) == [*EVENTS, (500, 504)]


def test_top_keeps_moments_of_action_that_goes_on_for_long():
    clips = cut(room(600, [(100, 500)]), top=3)
    assert len(clips) == 3 and total_s(clips) == overlap_s(clips, (100, 500)) < 20
