import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gatcaru.data.labels import Highlight, Labels
from gatcaru.evaluation.captions import caption_metrics, recall_at_1
from gatcaru.evaluation.evaluator import Evaluator
from gatcaru.evaluation.ranking import average_precision, spearman_rho
from gatcaru.evaluation.statistics import estimate


@given(st.integers(0, 10**6))
def test_rho_agrees_with_scipy(seed):
    scores, *ratings = np.random.default_rng(seed).integers(0, 5, (4, 30))
    expected = np.mean([stats.spearmanr(scores, row)[0] for row in ratings])
    assert spearman_rho(scores, np.array(ratings)) == pytest.approx(expected)


def test_average_precision_by_hand():
    relevant = np.array([True, False, True, False])
    assert average_precision(np.array([4, 3, 2, 1]), relevant) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision(np.ones(4), relevant) == 0.5


def test_sparse_highlights_by_hand():
    evaluator = Evaluator(
        Labels(highlights=(Highlight(10, 15), Highlight(50, 55))), np.arange(0, 101, 5.0)
    )
    scores = np.linspace(0.1, 0.2, 20)
    scores[2] = 1
    result = evaluator.measure(scores)
    assert result["event_recall"] == 0.5
    assert result["average_precision"] == result["map_15"] == pytest.approx((1 + 2 / 11) / 2)


def test_the_interval_is_students():
    assert estimate([1, 2, 3]).interval == pytest.approx((2 - 2.4841, 2 + 2.4841), abs=1e-3)


def test_caption_metrics_by_hand():
    references = [["a dog runs in the park"], ["two cats sleep on one bed"]]
    perfect = caption_metrics(["A dog runs in the park.", "Two cats sleep on one bed."], references)
    assert perfect == pytest.approx(
        {"cider": 1000, "bleu_4": 100, "rouge_l": 100, "word_f_score": 100}
    )
    assert caption_metrics(["a dog", "birds"], references)["word_f_score"] == pytest.approx(25)


def test_recall_counts_captions_that_are_nearest_to_their_own_clip():
    def embed(texts):
        return np.eye(3)[[int(text) for text in texts]]

    assert recall_at_1(
        ["0", "0", "2"], [["0", "0"], ["1"], ["2", "2", "1"]], embed
    ) == pytest.approx(200 / 3)
