from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.analysis.shots import detect_shots
from gatcaru.media.source import probe
from gatcaru.selection.clips import select_clips, select_moments
from gatcaru.selection.footage import Footage
from gatcaru.streams import even_edges
from tests import made


def footage(duration_s, cuts_s=(), values=None, unusable=(), speech_cost=(), shots=None):
    edges_s = even_edges(duration_s, 2)
    middles_s = (edges_s[1:] + edges_s[:-1]) / 2
    embeddings = np.random.default_rng(0).normal(size=(len(cuts_s) + 1, 64))[shots or slice(None)]
    return Footage(
        edges_s=edges_s,
        values=np.ones(len(middles_s)) if values is None else values(middles_s),
        embeddings=(embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True))[
            np.searchsorted(cuts_s, middles_s)
        ],
        scene_edges_s=np.array([0, *cuts_s, duration_s], float),
        cuts_s=np.array(cuts_s, float),
        frame_times_s=np.arange(0, duration_s, 0.04).round(3),
        unusable=np.reshape(unusable, (-1, 2)).astype(float),
        speech_cost=np.array(speech_cost, float),
        speech_step_s=0.1,
    )


def total_s(clips):
    return sum(end_s - start_s for start_s, end_s in clips)


@given(st.integers(0, 10**6), st.sampled_from([0.04, 0.6, 2, 9.12, 61, 300]), st.floats(0.02, 1))
def test_never_empty_never_over_and_nearly_full(seed, duration_s, share):
    rng = np.random.default_rng(seed)
    cuts_s = np.unique(rng.integers(1, 7500, rng.integers(0, 90)) * 4 / 100)
    speech_cost = np.repeat(rng.random(300) < rng.random() * 1.3, 10)
    budget_s = min(duration_s, max(0.5, share * duration_s))
    video = footage(
        duration_s,
        cuts_s[cuts_s < duration_s],
        lambda t: rng.random(len(t)),
        speech_cost=speech_cost,
    )
    clips = select_clips(video, budget_s)
    assert 0.85 * budget_s - 1e-6 <= total_s(clips) <= budget_s + 1e-6
    assert (
        all(a < b for a, b in pairwise(np.ravel(clips)))
        and clips[0][0] >= 0
        and clips[-1][1] <= duration_s
    )


def test_the_best_parts_are_kept_in_clips_long_enough_to_follow():
    video = footage(200, values=lambda t: 1.0 * ((abs(t - 50) < 6) | (abs(t - 150) < 6)))
    clips = select_clips(video, 20)
    assert video.mean_value(*np.transpose(clips)).min() > 0.9
    assert np.ptp(clips, axis=1).min() >= 2 and clips[0][0] < 100 < clips[-1][0]


def test_equal_scores_spread_over_the_story():
    starts_s = np.array(select_clips(footage(600), 60))[:, 0]
    assert set(starts_s // 200) == {0, 1, 2}


def test_a_shot_that_comes_again_is_kept_once():
    cuts_s, shots = np.arange(4, 80, 4), [0 if n % 5 == 0 else n for n in range(20)]
    video = footage(80, cuts_s, lambda t: np.where(t // 4 % 5 == 0, 1, 0.6), shots=shots)
    assert sum(start_s // 4 % 5 == 0 for start_s, _ in select_clips(video, 16)) == 1


def test_black_frames_are_skipped_however_they_score():
    video = footage(60, values=lambda t: 1.0 * (t < 30), unusable=[(0, 30)])
    assert select_clips(video, 9)[0][0] >= 30
    assert total_s(select_clips(footage(60, unusable=[(0, 60)]), 9)) == pytest.approx(9)


def test_no_clip_splits_a_word_or_flashes_a_neighbour():
    speech_cost = np.tile([1] * 17 + [0] * 3, 50)  # A pause from 1.7 to 2 s, and so on.
    cuts_s = np.arange(3.08, 100, 4.4).round(2)
    clips = select_clips(footage(100, cuts_s, lambda t: np.sin(t), speech_cost=speech_cost), 30)
    for start_s, end_s in clips:
        assert all(t in (0, 100) or t % 2 > 1.69 for t in (start_s, end_s))
        inside_s = cuts_s[(cuts_s > start_s) & (cuts_s < end_s)]
        assert all(min(cut_s - start_s, end_s - cut_s) > 0.69 for cut_s in inside_s)


def test_top_keeps_one_moment_for_each_peak():
    def values(t):
        return 1.0 * (abs(t - 40) < 12) + 0.8 * (abs(t - 100) < 2) + 0.7 * (abs(t - 160) < 2)

    assert np.mean(select_moments(footage(200, values=values), 3), axis=1) == pytest.approx(
        [40, 100, 160], abs=11
    )


def test_fast_motion_at_a_low_frame_rate_is_no_cut(tmp_path):
    frames = [made.picture(2 * (n >= 15), n * 2.0) for n in range(30)]
    assert detect_shots(probe(made.write_video(tmp_path / "a.mp4", frames, fps=3))).cuts_s == [5]


def test_a_fade_is_a_boundary_and_is_neither_kept_nor_shown(quick, tmp_path):
    times_s = np.arange(250) / 25
    gains = np.clip(np.abs(times_s - 5) - 0.1, 0, 1)
    frames = [
        (made.picture(int(t > 5), t) * g).astype(np.uint8)
        for t, g in zip(times_s, gains, strict=True)
    ]
    path = made.write_video(tmp_path / "fade.mp4", frames)
    scenes = quick.caption(path).scenes
    assert [scene.end_s for scene in scenes] == pytest.approx([5, 10], abs=0.1)
    assert all(abs(scene.still_s - 5) > 0.7 for scene in scenes)
    assert all(b < 4.6 or a > 5.4 for a, b in quick.summarize(path, length="80%").clips)
