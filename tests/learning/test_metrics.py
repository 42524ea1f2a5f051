import numpy as np
import pytest
from sklearn import metrics as reference

from cellocate_engine.learning import metrics


@pytest.mark.parametrize("seed", range(6))
def test_scores_match_scikit_learns(seed):
    random = np.random.default_rng(seed)
    actual = np.arange(90) % 3
    probabilities = (random.dirichlet([1, 1, 1], 90) + 0.3 * np.eye(3)[actual]).round(1)
    called, labels = probabilities.argmax(axis=1), np.eye(3, dtype=bool)[actual]
    scores = metrics.score(("a", "b", "c"), probabilities, np.eye(3, dtype=bool)[called], labels, np.arange(90), 0)
    assert scores.confusion == reference.confusion_matrix(actual, called).tolist()
    assert scores.accuracy == pytest.approx(reference.accuracy_score(actual, called))
    assert scores.macro_f1 == pytest.approx(reference.f1_score(actual, called, average="macro"))
    assert scores.mcc == pytest.approx(reference.matthews_corrcoef(actual, called))
    one, pair = scores.per_class["b"], (actual == 1, called == 1)
    assert (one.sensitivity, one.precision, one.f, one.mcc, one.accuracy, one.specificity, one.auc) == pytest.approx(
        [
            *(f(*pair) for f in (reference.recall_score, reference.precision_score, reference.f1_score)),
            reference.matthews_corrcoef(*pair),
            reference.accuracy_score(*pair),
            reference.recall_score(*pair, pos_label=False),
            reference.roc_auc_score(actual == 1, probabilities[:, 1]),
        ]
    )


def test_several_labels_and_undefined_scores():
    labels = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1]], bool)
    called = np.array([[1, 1, 0], [1, 1, 0], [1, 0, 0]], bool)
    scores = metrics.score(("a", "b", "c"), np.array([[0.6, 0.3, 0.1]] * 3), called, labels, np.arange(3), 0)
    assert (scores.accuracy, scores.sample_accuracy, scores.baseline) == pytest.approx((2 / 3, 2 / 4, 2 / 3))
    assert scores.multi_label.exact_match == pytest.approx(1 / 3)
    assert scores.multi_label.micro_f1 == pytest.approx(reference.f1_score(labels, called, average="micro"))
    assert scores.multi_label.macro_f1 == pytest.approx(reference.f1_score(labels, called, average="macro"))
    assert scores.mcc is None and scores.per_class["c"].precision is None


def test_calibration_error():
    confidence = np.array([0.95] * 10 + [0.55] * 10)
    assert metrics.calibration_error(confidence, np.arange(20) < 15) == pytest.approx(0.05)


def test_intervals_and_tests_count_families_not_proteins():
    right, alone, related = np.arange(400) < 200, np.arange(400), np.arange(400) // 100
    assert metrics.bootstrap_interval(right, alone, 0) == pytest.approx((0.451, 0.549), abs=0.006)
    assert metrics.bootstrap_interval(right, related, 0) == (0, 1)
    assert metrics.paired_p_value(right, right & False, alone, 0) < 0.001
    assert metrics.paired_p_value(right, right & False, related, 0) == pytest.approx(0.5, abs=0.02)
    assert metrics.paired_p_value(right, right, alone, 0) == 1
