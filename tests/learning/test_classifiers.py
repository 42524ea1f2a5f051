"""Each frozen form against scikit-learn's own output."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from cellocate_engine import RotationForest
from cellocate_engine.learning import classifiers, perceptron, reducers
from cellocate_engine.learning.classifiers import Training
from cellocate_engine.learning.frozen import run_steps, softmax


@pytest.fixture(params=[2, 4])
def problem(request):
    rows, classes = make_classification(300, 10, n_informative=6, n_classes=request.param, random_state=0)
    return rows[:200], classes[:200], rows[200:]


def training(rows, classes):
    return Training(rows, np.eye(classes.max() + 1, dtype=bool)[classes], np.ones(len(rows)), np.zeros(len(rows)))


def test_svm(problem):
    rows, classes, new = problem
    svm = SVC(gamma=0.05, decision_function_shape="ovo").fit(rows, classes)
    steps = classifiers.freeze_svm(svm, 0.05)
    expected = svm.decision_function(new).reshape(len(new), -1) * (-1 if classes.max() == 1 else 1)
    assert run_steps(steps[:1], new) == pytest.approx(expected, abs=1e-5)
    scores = run_steps(steps, new)
    clear = scores.max(axis=1) > 0  # one class wins all its duels
    assert clear.mean() > 0.9 and (scores.argmax(axis=1) == svm.predict(new))[clear].all()


@pytest.mark.parametrize(
    ("model", "freeze"),
    [
        (LogisticRegression(), lambda model: [classifiers.freeze_logistic(model)]),
        (GaussianNB(), classifiers.freeze_naive_bayes),
    ],
)
def test_dense_forms(problem, model, freeze):
    rows, classes, new = problem
    assert softmax(run_steps(freeze(model.fit(rows, classes)), new)) == pytest.approx(model.predict_proba(new))


@pytest.mark.parametrize(
    ("model", "freeze"),
    [
        (RandomForestClassifier(20, random_state=0), classifiers.freeze_random_forest),
        (RotationForest(20, random_state=0), classifiers.freeze_rotation_forest),
    ],
)
def test_forests(problem, model, freeze):
    rows, classes, new = problem
    assert run_steps(freeze(model.fit(rows, classes)), new) == pytest.approx(model.predict_proba(new), abs=1e-6)


def test_adaboost(problem):
    rows, classes, new = problem
    model = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), random_state=0).fit(rows, classes)
    assert (run_steps(classifiers.freeze_adaboost(model), new).argmax(axis=1) == model.predict(new)).all()


def test_knn(problem):
    rows, classes, new = problem
    expected = KNeighborsClassifier(5, weights="distance").fit(rows, classes).predict_proba(new)
    assert run_steps(classifiers.knn(training(rows, classes), 5), new) == pytest.approx(expected, abs=1e-5)


def test_kernel_ridge_and_its_approximation_for_large_sets(problem, monkeypatch):
    rows, classes, new = problem
    data, weights = training(rows, classes), np.bincount(classes)[classes] ** -0.5
    expected = (
        KernelRidge(0.5, kernel="rbf", gamma=data.gamma / 2)
        .fit(rows, data.shares, weights / weights.mean())
        .predict(new)
    )
    assert run_steps(classifiers.kernel_ridge(data, 0.5, vote=0), new) == pytest.approx(expected, abs=2e-3)
    monkeypatch.setattr(classifiers, "EXACT_KERNEL_UP_TO", 180)
    assert np.abs(run_steps(classifiers.kernel_ridge(data, 0.5, vote=0), new) - expected).mean() < 0.01


def test_new_proteins_follow_the_labels_in_focus():
    rows = np.random.default_rng(0).normal(size=(120, 3))
    focus = np.arange(120) < 40
    labels = np.eye(2, dtype=bool)[((rows[:, 0] > 0) ^ focus).astype(int)]
    calls = [
        run_steps(
            classifiers.kernel_ridge(Training(rows, labels, np.ones(120), level * focus), 0.5, 0),
            np.array([[1.0, 0, 0]]),
        )
        for level in (0, 2)
    ]
    assert [call.argmax() for call in calls] == [1, 0]


def test_the_perceptrons_gradients_are_those_of_its_loss():
    random = np.random.default_rng(0)
    layers = [random.normal(size=shape) for shape in ((3, 5), 5, (5, 2), 2)]
    rows, targets, weights, kept = (
        random.normal(size=(6, 3)),
        np.eye(2)[[0, 1] * 3],
        random.random(6),
        random.random((6, 5)),
    )

    def loss():
        scores = (np.maximum(rows @ layers[0] + layers[1], 0) * kept) @ layers[2] + layers[3]
        return -weights @ (targets * np.log(softmax(scores))).sum(axis=1)

    for layer, gradient in zip(layers, perceptron.gradients(layers, rows, targets, weights, kept), strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-4)


def test_lda(problem):
    rows, classes, new = problem
    ours = run_steps([reducers.discriminants(rows, classes, [1e-9])], new)
    theirs = LinearDiscriminantAnalysis().fit(rows, classes).transform(new)
    assert ours.shape == theirs.shape
    assert [abs(np.corrcoef(a, b)[0, 1]) for a, b in zip(ours.T, theirs.T, strict=True)] == pytest.approx(
        [1] * ours.shape[1]
    )


@pytest.mark.parametrize("shape", [(30, 60), (200, 20)])
def test_pca(shape):
    rows = np.random.default_rng(0).normal(size=shape) * 0.7 ** np.arange(shape[1])
    rows -= rows.mean(axis=0)
    ours = run_steps([reducers.principal_components(rows, 3, 0)], rows)
    assert np.abs(ours) == pytest.approx(np.abs(PCA(3).fit_transform(rows)), abs=5e-3)


@parametrize_with_checks([RotationForest(n_estimators=5)])
def test_rotation_forest_is_a_proper_estimator(estimator, check):
    check(estimator)


def test_rotation_helps_where_the_boundary_is_oblique():
    random = np.random.default_rng(0)
    rows = random.normal(size=(900, 1)) * 3 + random.normal(size=(900, 3)) * [0.1, 0.5, 0.3]
    classes = rows[:, 0] > rows[:, 1]
    rotated, plain = (
        forest.fit(rows[:150], classes[:150]).score(rows[150:], classes[150:])
        for forest in (RotationForest(30, random_state=0), RandomForestClassifier(30, random_state=0))
    )
    assert rotated > plain + 0.05
