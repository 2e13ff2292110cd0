import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatcaru.selection import scene_spans
from tests.selection.timelines import cut, footage, overlap_s, said, total_s, unit


def splits(times_s, sentences):
    return [t for t in np.ravel(times_s) if any(a < t < b for a, b in sentences)]


@given(st.integers(0, 10**6), st.sampled_from([None, "auto", "10s", "50%", "top"]))
def test_clips_hold_whole_sentences_whatever_the_picture_does(seed, length):
    rng = np.random.default_rng(seed)
    sentences = said(200, rng)
    video = footage(
        200,
        lambda t: rng.random(len(t)),
        cuts_s=np.unique(rng.integers(1, 5000, rng.integers(0, 150)) * 4 / 100),
        unusable=[(50, 51.4)],
        sentences=sentences,
    )
    hits = [((t, t + 2), 1) for t in rng.uniform(0, 198, rng.integers(0, 3))]
    clips = cut(video, top=4, hits=hits) if length == "top" else cut(video, length, hits=hits)
    assert not splits(clips, sentences)
    assert np.diff(clips).min() >= 2 - 1e-6


def test_a_sentence_is_split_only_if_it_exceeds_the_budget():
    video = footage(40, sentences=[(0, 20), (20, 40)])
    assert 4 <= total_s(cut(video, 8)) <= 8
    assert cut(video, 30) in ([(0, 20)], [(20, 40)])


def test_the_best_scored_sentences_are_kept_even_close_together_under_a_black_picture():
    sentences, best = np.arange(0, 400, 4)[:, None] + [0, 4], [10, 12, 13, 15, 70]
    video = footage(400, lambda t: np.isin(t // 4, best), sentences=sentences, unusable=[(0, 400)])
    assert cut(video, 20) == [(40, 44), (48, 56), (60, 64), (280, 284)]


def test_what_is_said_twice_is_kept_once():
    embeddings = unit(np.random.default_rng(0).normal(size=(20, 64)))
    embeddings[12] = embeddings[3]
    video = footage(
        80,
        lambda t: np.select([t // 4 == 3, t // 4 == 12, t // 4 == 17], [1, 0.9, 0.7]),
        sentences=np.arange(0, 80, 4)[:, None] + [0, 4],
        sentence_embeddings=embeddings,
    )
    assert cut(video, 8) == [(12, 16), (68, 72)]


def test_a_clip_stops_in_the_pause_that_the_word_times_just_miss():
    speech_cost = np.ones(400)
    speech_cost[[98, 201]] = 0.05
    video = footage(
        40,
        lambda t: (t > 10) & (t < 20),
        sentences=[(0, 10), (10, 20), (20, 40)],
        speech_cost=speech_cost,
        speech_step_s=0.1,
    )
    assert cut(video, 12)[0] == pytest.approx((9.85, 20.15), abs=0.051)


def test_a_hit_is_kept_with_its_sentence():
    video = footage(100, lambda t: t < 30, sentences=np.arange(0, 100, 10)[:, None] + [0, 10])
    assert overlap_s(cut(video, 20, hits=[((74, 76), 1)]), (70, 80)) == 10


def test_a_long_talk_is_split_into_scenes_between_sentences():
    sentences = said(600, np.random.default_rng(0))
    spans = scene_spans(footage(600, sentences=sentences), [])
    assert not splits(spans, sentences)
    assert np.diff(spans).min() > 7 and np.diff(spans).max() < 35
