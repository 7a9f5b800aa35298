import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from marsight.evaluation.metrics import Confusion, calibration_error, wilson_interval

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
CLASSES = [0, 1, 2, 3]
# Answer 4 is "not terrain", which is never the truth.
pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=40)


@given(pairs)
def test_the_metrics_are_scikit_learns(pairs):
    truth, answers = zip(*pairs, strict=True)
    ours, present = Confusion.of(truth, answers, 4, extra_answers=1), sorted(set(truth))
    per_class = metrics.precision_recall_fscore_support(truth, answers, labels=CLASSES, zero_division=np.nan)
    np.testing.assert_allclose(np.array([ours.precision, ours.recall, ours.f1, ours.support], float), per_class)
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(truth, answers))
    assert ours.class_mean(ours.recall) == pytest.approx(metrics.balanced_accuracy_score(truth, answers))
    for figure, average in ((ours.class_mean(ours.iou), "macro"), (ours.frequency_weighted_iou, "weighted")):
        assert figure == pytest.approx(metrics.jaccard_score(truth, answers, labels=present, average=average))


@given(pairs)
def test_kappa_is_scikit_learns(pairs):
    first, second = zip(*pairs, strict=True)
    np.testing.assert_allclose(
        np.array(Confusion.of(first, second, 5).kappa, float), metrics.cohen_kappa_score(first, second), atol=1e-12
    )


@given(st.integers(0, 1000))
def test_calibration_error_weighs_scikit_learns_curve(seed):
    generator = np.random.default_rng(seed)
    confidence, right = generator.random(50), generator.random(50) < 0.7
    accuracy, stated = calibration_curve(right, confidence, n_bins=10)
    sizes = np.histogram(confidence, 10, (0, 1))[0]
    expected = np.average(np.abs(accuracy - stated), weights=sizes[sizes > 0])
    assert calibration_error(confidence, right) == pytest.approx(expected)


@given(st.integers(0, 200), st.integers(1, 200))
def test_the_interval_is_scipys(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert wilson_interval(hits, hits + misses) == pytest.approx(tuple(expected), abs=1e-6)


def test_no_data_gives_none_not_nan():
    empty = Confusion.of([], [], 4)
    assert {empty.accuracy, empty.kappa, empty.class_mean(empty.iou), empty.frequency_weighted_iou} == {None}
