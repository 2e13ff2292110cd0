from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gatcaru.scenes.spans import union, without
from gatcaru.selection import Length, scene_spans
from gatcaru.summary import Record, Scene, Scores, Video
from tests.selection.timelines import cut, footage, overlap_s, said, total_s, unit

DURATIONS_S = st.sampled_from([0.04, 0.6, 1.875, 4.938, 9.12, 61, 300.001])


def times_in(duration_s, most, rng):
    times_s = np.unique(rng.integers(1, 25 * duration_s + 2, rng.integers(0, most + 1)) * 4 / 100)
    return times_s[times_s < duration_s]


def anything(duration_s, rng):
    """Footage with any mix of cuts, files, black, speech and events."""

    def spans(most):
        times_s = np.array([0, *times_in(duration_s, most, rng), duration_s])[rng.integers(2) :]
        return union(times_s[: len(times_s) // 2 * 2])

    fixed, events = spans(2), spans(12)
    return footage(
        duration_s,
        lambda t: rng.random(len(t)) ** rng.choice([0, 1, 8]),
        cuts_s=times_in(duration_s, rng.choice([0, 90]), rng),
        joins_s=times_in(duration_s, rng.choice([0, 6]), rng),
        unusable=spans(4),
        fixed=fixed,
        events=events,
        idle=without(fixed, events),
        sentences=said(duration_s, rng, rng.choice([3, 20]))[: rng.choice([0, 5, 999])],
        speech_cost=np.repeat(rng.random(300) < rng.random() * 1.3, 10) * rng.integers(2),
        speech_step_s=0.1,
    )


@settings(max_examples=150)
@given(st.integers(0, 10**6), DURATIONS_S)
def test_any_footage_and_request_give_a_valid_summary(seed, duration_s):
    rng = np.random.default_rng(seed)
    video = anything(duration_s, rng)
    lengths = None, "auto", "40%", f"{rng.uniform(1, 100)}%", f"{rng.uniform(0.1, 30)}s"
    length, top = lengths[rng.integers(5)], [None, None, None, 1, 9][rng.integers(5)]
    starts_s = rng.uniform(0, duration_s, rng.choice([0, 4]))
    hits = [((t, min(duration_s, t + rng.choice([0, 2, 40]))), rng.random()) for t in starts_s]
    clips = cut(video, length, top=top, hits=hits)
    assert clips and all(a < b for a, b in pairwise(np.ravel(clips)))
    if top:
        assert len(clips) <= top
    elif length != "auto":
        assert total_s(clips) <= Length.parse(length).budget_s(duration_s) + 1e-6

    spans = scene_spans(video, clips)
    scenes = [
        Scene(
            start_s=a, end_s=b, score=video.score_of((a, b)), selected=overlap_s(clips, (a, b)) > 0
        )
        for a, b in spans
    ]
    record = Record(
        video=Video(path="a.mp4", duration_s=duration_s),
        text="",
        scenes=scenes,
        scores=Scores(step_s=2, values=video.scores.tolist()),
    )
    assert record.clips == clips
    assert total_s(spans) == pytest.approx(duration_s)
    assert set(video.joins_s) <= {start_s for start_s, _ in spans}


@given(st.integers(0, 10**6), DURATIONS_S, st.floats(0.02, 1))
def test_a_stated_length_is_nearly_filled(seed, duration_s, share):
    rng = np.random.default_rng(seed)
    video = footage(
        duration_s,
        lambda t: rng.random(len(t)),
        cuts_s=times_in(duration_s, 90, rng),
        speech_cost=np.repeat(rng.random(300) < rng.random() * 1.3, 10),
        speech_step_s=0.1,
    )
    budget_s = max(0.5, share * duration_s)
    assert total_s(cut(video, f"{budget_s}s")) >= 0.85 * min(duration_s, budget_s) - 1e-3


def test_the_best_parts_are_kept_in_clips_long_enough_to_follow():
    video = footage(200, lambda t: (abs(t - 50) < 6) | (abs(t - 150) < 6))
    clips = cut(video, 20)
    assert min(map(video.score_of, clips)) > 0.9
    assert np.ptp(clips, axis=1).min() >= 2 and clips[0][0] < 100 < clips[-1][0]


def test_equal_scores_spread_over_the_story():
    assert {start_s // 200 for start_s, _ in cut(footage(600), 60)} == {0, 1, 2}


def test_a_long_take_that_opens_well_is_still_varied_and_has_no_jump_cuts():
    drifting = unit(np.random.default_rng(0).normal(size=(165, 64)).cumsum(0) + 20)
    video = replace(footage(330, lambda t: np.where(t < 50, 1, 0.4)), embeddings=drifting)
    clips = cut(video, 60)
    assert overlap_s(clips, (0, 50)) < 30 and clips[-1][0] > 220
    assert min(start_s - end_s for (_, end_s), (start_s, _) in pairwise(clips)) >= 8


def test_a_shot_that_comes_again_is_kept_once():
    cuts_s, shots = np.arange(4, 80, 4), [0 if n % 5 == 0 else n for n in range(20)]
    video = footage(80, lambda t: np.where(t // 4 % 5 == 0, 1, 0.6), cuts_s=cuts_s, shots=shots)
    assert sum(overlap_s(cut(video, 16), (t, t + 4)) > 0 for t in range(0, 80, 20)) == 1


def test_a_defective_stretch_loses_to_a_slightly_worse_one():
    video = footage(100, lambda t: np.where(t < 50, 1, 0.8), defects=1.0 * (np.arange(50) < 25))
    assert overlap_s(cut(video, 10), (0, 50)) == 0


def test_black_frames_are_skipped_however_they_score():
    assert cut(footage(60, lambda t: t < 30, unusable=[(0, 30)]), 9)[0][0] >= 30
    assert total_s(cut(footage(60, unusable=[(0, 60)]), 9)) == pytest.approx(9)


def test_a_video_that_is_mostly_a_fade_keeps_its_bright_end():
    assert cut(footage(1.875, unusable=[(0, 1.417)]), "30%") == [(1.313, 1.875)]


def test_no_clip_splits_a_word_or_flashes_a_neighbour():
    speech_cost = np.tile([1] * 17 + [0] * 3, 50)  # A pause from 1.7 to 2 s, and so on.
    cuts_s = np.arange(3.08, 100, 4.4).round(2)
    video = footage(100, np.sin, cuts_s=cuts_s, speech_cost=speech_cost, speech_step_s=0.1)
    for start_s, end_s in cut(video, 30):
        assert all(t in (0, 100) or t % 2 > 1.69 for t in (start_s, end_s))
        inside_s = cuts_s[(cuts_s > start_s) & (cuts_s < end_s)]
        assert all(min(cut_s - start_s, end_s - cut_s) > 0.69 for cut_s in inside_s)


def test_no_clip_starts_a_frame_before_a_change_that_may_be_a_cut():
    video = footage(60, lambda t: (t > 20) & (t < 24), jolts_s=np.array([20.04]))
    assert not 19.34 < cut(video, 4)[0][0] < 20.04


@pytest.mark.parametrize(("duration_s", "length"), [(60, "10s"), (60, "95%"), (4, None)])
def test_the_last_frames_after_a_cut_are_left_out(duration_s, length):
    video = footage(duration_s, lambda t: t / duration_s, cuts_s=[duration_s - 0.12])
    assert cut(video, length)[-1][1] == pytest.approx(duration_s - 0.12)


def test_top_keeps_one_moment_for_each_peak():
    def scores(t):
        return 1.0 * (abs(t - 40) < 12) + 0.8 * (abs(t - 100) < 2) + 0.7 * (abs(t - 160) < 2)

    middles_s = np.mean(cut(footage(200, scores), top=3), axis=1)
    assert middles_s == pytest.approx([40, 100, 160], abs=11)


def test_no_file_takes_the_whole_budget_or_flashes_by():
    joins_s = [120, 128.52, 150, 151.4]
    clips = cut(footage(180, lambda t: np.where(t < 120, 1, 0.2), joins_s=joins_s), 30)
    kept_s = [overlap_s(clips, file) for file in pairwise([0, *joins_s, 180])]
    assert kept_s[0] == max(kept_s) <= 18 and np.count_nonzero(kept_s) >= 3
    assert all(seconds == 0 or seconds >= 1.399 for seconds in kept_s)


def test_one_file_fills_the_length_if_the_others_cannot():
    assert total_s(cut(footage(203, joins_s=[200]), 60)) >= 51


def test_hits_are_kept_however_they_score_and_the_best_comes_first():
    video = footage(200, lambda t: t < 60)
    hits = [((100, 104), 0.2), ((150, 154), 0.9), ((180, 184), 0.5)]
    assert [overlap_s(cut(video, 30, hits=hits), span) for span, _ in hits] == [4, 4, 4]
    assert [overlap_s(cut(video, 3, hits=hits), span) for span, _ in hits] == [0, 3, 0]
    assert cut(video, top=2, hits=hits) == [(150, 154), (180, 184)]


def test_a_long_hit_leaves_room_for_the_next():
    clips = cut(footage(300), 20, hits=[((0, 100), 0.9), ((200, 204), 0.5)])
    assert overlap_s(clips, (200, 204)) == 4 and overlap_s(clips, (0, 100)) > 14
