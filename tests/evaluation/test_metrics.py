import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gatcaru.data.labels import Highlight, Labels, Ratings
from gatcaru.evaluation.captions import caption_metrics, recall_at_1
from gatcaru.evaluation.evaluator import Evaluator
from gatcaru.evaluation.ranking import (
    average_precision,
    chosen_share,
    spearman_rho,
    trapezoid_precision,
)
from gatcaru.evaluation.report import Report
from gatcaru.evaluation.statistics import estimate, paired_p_value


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


def test_caption_metrics_agree_with_pycocoevalcap():
    """The expected values are those of its release 1.2."""
    references = {
        "a dog runs in the green park": ["a dog runs in the park", "the brown dog is running"],
        "two cats": ["two cats sleep on one bed", "cats are sleeping"],
        "a man is cooking a a meal in a small kitchen": [
            "a man is cooking",
            "someone is cooking a meal in a kitchen",
        ],
    }
    found = caption_metrics(list(references), list(references.values()))
    assert [found[name] for name in ("cider", "bleu_4", "rouge_l")] == pytest.approx(
        [292.967167, 57.268493, 73.498489]
    )
    assert set(caption_metrics(["", "..."], [["a dog"], ["!"]]).values()) == {0}


def test_bleu_punishes_a_short_caption():
    assert caption_metrics(["a b c d"], [["a b c d e f"]])["bleu_4"] == pytest.approx(
        100 / np.e**0.5
    )


@given(st.integers(0, 10**6))
def test_the_chosen_share_agrees_with_counting_tenths_of_a_second(seed):
    rng = np.random.default_rng(seed)
    edges_s = np.unique([0, *rng.integers(1, 100, 20), 100])
    scores, spans_s = rng.random(len(edges_s) - 1), np.sort(rng.integers(0, 1020, (6, 2))) / 10
    times_s = np.arange(1000) / 10 + 0.05
    chosen = ((spans_s[:, :1] < times_s) & (times_s < spans_s[:, 1:])).any(0)
    step = np.searchsorted(edges_s, times_s) - 1
    by_step = np.array([chosen[step == index].mean() for index in step])
    kept = np.argsort(-scores[step])[:150]
    assert chosen_share(scores, edges_s, spans_s) == pytest.approx(by_step[kept].mean())
    assert chosen_share(scores * 0, edges_s, spans_s) == pytest.approx(chosen.mean())


@given(st.integers(0, 10**6))
def test_the_trapezoid_precision_is_the_area_under_the_curve(seed):
    rng = np.random.default_rng(seed)
    relevant = rng.permutation([True, *(rng.random(12) < 0.4)])
    hits = np.cumsum(relevant)
    area = np.trapezoid([1, *(hits / np.arange(1, 14))], [0, *(hits / hits[-1])])
    order = rng.permutation(13)
    assert trapezoid_precision(-order, relevant[order]) == pytest.approx(area)


def test_a_manifests_measure_reads_the_highlights_even_beside_ratings():
    ratings, scores = Ratings(np.array([[0, 1, 2, 3.0]]), np.arange(5.0)), np.array([4, 3, 2, 1.0])
    labels = Labels(ratings, (Highlight(0, 1), Highlight(2, 3.01)), measure="trapezoid_map")
    found = Evaluator(labels, np.arange(5.0)).measure(scores)
    assert found["trapezoid_map"] == pytest.approx(100 * (1 + (1 / 2 + 2 / 3) / 2) / 2)
    assert found["kendall_tau"] == pytest.approx(-1)


def test_domains_count_equally():
    values = {"a": 1.0, "b": 3.0, "c": 2.0, "d": 10.0, "e": 14.0}
    domains = dict.fromkeys("abc", "dog") | dict.fromkeys("de", "surfing")
    report = Report("", "", {id: {"m": m} for id, m in values.items()}, video_domains=domains)
    assert report["m"] == 7 and report.domains == {"dog": {"m": 2}, "surfing": {"m": 12}}
    # Half the sum of two means has the interval of half their difference, which is Welch's.
    welch = stats.ttest_ind([1, 3, 2], [-10, -14], equal_var=False).confidence_interval()
    assert report.intervals["m"] == pytest.approx((welch.low / 2, welch.high / 2))


def test_the_p_value_is_scipys():
    gaps = [0.1, 0.3, -0.1, 0.2]
    assert paired_p_value(gaps) == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)
    assert paired_p_value([0.1] * 4) is None
