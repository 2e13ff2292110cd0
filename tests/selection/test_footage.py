"""From made measurements, through `footage_of`, to clips."""

from types import SimpleNamespace

import numpy as np
import pytest

from gatcaru.analysis.footage import footage_of
from gatcaru.features.loudness import BANDS, STEP_S, Loudness
from gatcaru.scenes.statistics import FrameMeter
from gatcaru.speech.voice import Voice
from gatcaru.times import Cue
from tests.scenes.test_activity import TIMES_S, empty_room, with_a_visit
from tests.selection.timelines import cut, overlap_s, total_s

SCORES = np.linspace(0, 1, 90)  # The model prefers the end, where nothing happens.
TALK = [Cue(t, t + 3.5, "A sentence.") for t in range(0, 180, 4)]


def analysis_of(frames, loud=()):
    meter, bands_db = FrameMeter(), np.full((round(180 / STEP_S), BANDS), -55, np.float16)
    for time_s, frame in zip(TIMES_S, frames.astype(np.uint8), strict=True):
        meter.feed(time_s, frame)
    for start_s, end_s in loud:
        bands_db[round(start_s / STEP_S) : round(end_s / STEP_S)] = -25
    return SimpleNamespace(
        statistics=meter.statistics(),
        loudness=Loudness(bands_db),
        embeddings=np.full((90, 4), 0.5),
        frame_times_s=TIMES_S,
        cuts_s=np.zeros(0),
        scene_edges_s=np.array([0, 180.0]),
        unusable=np.zeros((0, 2)),
    )


def laid(analyses, sentences=(), weight=0.5):
    voices = [Voice(np.zeros(0), np.zeros(0))] * len(analyses)
    edges_s = np.arange(90 * len(analyses) + 1) * 2.0
    scores = np.tile(SCORES, len(analyses))
    return footage_of(analyses, voices, sentences, None, edges_s, scores, weight)


@pytest.fixture(scope="module")
def visit():
    return analysis_of(with_a_visit(empty_room()))


def test_an_event_is_kept_with_a_lead_in_and_outscores_idle_footage(visit):
    footage = laid([visit])
    ((start_s, end_s),) = cut(footage)
    assert 58.9 < start_s < 59.7 and end_s == pytest.approx(84, abs=0.3)
    assert footage.scores[31:41].min() > footage.scores[45:].max() and footage.scores.max() == 1


def test_without_a_weight_the_scores_are_the_models_and_it_decides(visit):
    footage = laid([visit], weight=0)
    assert footage.scores.tolist() == SCORES.tolist()
    assert overlap_s(cut(footage), (120, 180)) > 25


def test_a_sound_alone_is_an_event():
    ((start_s, end_s),) = cut(laid([analysis_of(empty_room(), loud=[(30, 33)])]), "auto")
    assert 29 < start_s < 29.8 and end_s == pytest.approx(33, abs=0.2)


def test_a_talk_under_a_still_picture_is_not_idle():
    assert total_s(cut(laid([analysis_of(empty_room())], TALK))) > 0.85 * 27


def test_in_a_talk_neither_movement_nor_a_loud_word_changes_the_scores():
    talk = analysis_of(with_a_visit(empty_room()), loud=[(21, 23)])
    assert laid([talk], TALK).scores.tolist() == SCORES.tolist()


def test_a_few_words_in_an_empty_room_are_an_event():
    clips = cut(laid([analysis_of(empty_room())], [Cue(40, 43, "Anybody home?")]), "auto")
    assert overlap_s(clips, (40, 43)) == 3 and total_s(clips) < 4


def test_each_files_events_are_on_the_timelines_clock(visit):
    first, second = cut(laid([visit, visit]), "auto")
    assert np.subtract(second, first) == pytest.approx([180, 180])


def test_where_action_never_stops_the_model_decides():
    frames = empty_room()
    frames[:, 14:22, 28:36] = np.random.default_rng(0).integers(0, 256, (len(TIMES_S), 1, 1, 3))
    footage = laid([analysis_of(frames)])
    assert footage.scores.tolist() == SCORES.tolist()
    assert overlap_s(cut(footage), (120, 180)) > 25
