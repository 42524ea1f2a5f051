"""Each classifier: fitted with scikit-learn where it has one, then frozen to steps."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.linalg import cho_solve
from sklearn.cluster import KMeans
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from cellocate_engine.job import Job
from cellocate_engine.learning.frozen import Dense, Duels, Kernel, Neighbours, Step, Trees, squared_distances
from cellocate_engine.learning.methods import EXACT_KERNEL_UP_TO
from cellocate_engine.learning.perceptron import fit_perceptron
from cellocate_engine.learning.rotation_forest import RotationForest
from cellocate_engine.residues import Array


@dataclass(frozen=True)
class Training:
    rows: Array
    labels: Array  # a row of flags per protein
    weights: Array
    focus: Array
    seed: int = 0
    job: Job = field(default_factory=Job)
    trial: bool = False  # an inner fit, for tuning and calibration only

    def take(self, rows: Array) -> "Training":
        parts = {name: getattr(self, name)[rows] for name in ("rows", "labels", "weights", "focus")}
        return replace(self, **parts)

    @property
    def shares(self) -> Array:
        result: Array = self.labels / self.labels.sum(axis=1, keepdims=True)
        return result

    def samples(self) -> tuple[Array, Array, Array]:
        """Rows, classes and weights, with a protein once under each of its labels."""
        proteins, classes = np.nonzero(self.labels)
        weights = (self.weights[:, None] * self.shares)[proteins, classes]
        return self.rows[proteins], classes, weights / weights.mean()

    @property
    def gamma(self) -> float:
        """One over the total variance: typical pairs of proteins get a similarity near exp(-2)."""
        return 1 / max(float(self.rows.var(axis=0).sum()), 1e-6)

    @property
    def trees(self) -> int:
        return 30 if self.trial else 100


def _half(values: Array) -> Array:
    """Large arrays are kept as float16, which halves a model file and changes no score."""
    return values.astype(np.float16)


def _similarities(rows: Array, centres: Array, gamma: float) -> Array:
    values = squared_distances(rows, centres)
    values *= -gamma
    np.exp(values, out=values)
    return values


def kernel_ridge(data: Training, ridge: float, vote: float = 0.5) -> list[Step]:
    """Least squares on RBF similarities. Proteins in focus share an extra kernel, which learns how their
    labels differ from the rest's; new proteins are taken to be like them."""
    chosen = np.argsort(np.random.default_rng(data.seed).random(len(data.rows)) - data.focus)[:EXACT_KERNEL_UP_TO]
    centres = data.take(np.sort(chosen))
    points, gamma = _half(centres.rows), data.gamma / 2
    weights = data.weights * (data.shares @ (data.weights @ data.shares) ** -0.5)  # half-way to balanced classes
    weights /= weights.mean()

    def kernel(rows: Array, focus: Array) -> Array:
        values = _similarities(rows.astype(float), points, gamma)
        focused = np.ix_(focus > 0, centres.focus > 0)
        values[focused] *= 1 + np.minimum.outer(focus[focus > 0], centres.focus[centres.focus > 0])
        return values

    system = kernel(points, centres.focus)
    if len(points) == len(data.rows):
        system[np.diag_indices_from(system)] += ridge / weights
        targets = data.shares
    else:  # Nyström: every protein is fitted, through a sample of centres
        system *= ridge
        system[np.diag_indices_from(system)] += 1e-6
        targets = np.zeros(centres.labels.shape)
        for part in np.array_split(np.arange(len(data.rows)), len(data.rows) // 3000 + 1):
            root = np.sqrt(weights[part, None])
            block = kernel(data.rows[part], data.focus[part]) * root
            system += block.T @ block
            targets += block.T @ (data.shares[part] * root)
    # NumPy's factorisation lets other threads run; SciPy's would hold up the window and the other folds.
    solution = cho_solve((np.linalg.cholesky(system).T, False), targets, check_finite=False)
    coefficients = (solution * (1 + centres.focus[:, None])).astype(np.float32)
    return [Kernel(points, gamma, coefficients, np.zeros(targets.shape[1]), _half(vote * centres.shares))]


def freeze_svm(svm: Any, gamma: float) -> list[Step]:
    classes = len(svm.classes_)
    owner = np.repeat(np.arange(classes), svm.n_support_)
    duels = [
        svm.dual_coef_[second - 1] * (owner == first) + svm.dual_coef_[first] * (owner == second)
        for first, second in zip(*np.triu_indices(classes, 1), strict=True)
    ]
    sign = -1 if classes == 2 else 1  # scikit-learn flips the one duel of two classes
    centres = svm.support_vectors_.astype(np.float32)
    return [Kernel(centres, gamma, sign * np.column_stack(duels), sign * svm.intercept_), Duels(classes)]


def svm(data: Training, cost: float) -> list[Step]:
    return freeze_svm(SVC(C=cost, gamma=data.gamma).fit(*data.samples()), data.gamma)


def knn(data: Training, neighbours: float) -> list[Step]:
    return [Neighbours(data.rows.astype(np.float32), data.shares, min(int(neighbours), len(data.rows)))]


def freeze_logistic(model: Any) -> Dense:
    weights, bias = model.coef_.T, model.intercept_
    if len(bias) == 1:  # scikit-learn scores only the second of two classes
        weights, bias = np.hstack([0 * weights, weights]), np.r_[0, bias]
    return Dense(weights, bias)


def logistic(data: Training, cost: float) -> list[Step]:
    return [freeze_logistic(LogisticRegression(C=cost, max_iter=150).fit(*data.samples()))]


def elm(data: Training, ridge: float) -> list[Step]:
    """An extreme learning machine: a random hidden layer, then least squares."""
    random, units = np.random.default_rng(data.seed), 1000
    weights = random.normal(0, data.gamma**0.5, (data.rows.shape[1], units))
    hidden = Dense(_half(weights), random.normal(0, 0.5, units), "tanh")
    output = Ridge(ridge).fit(hidden.apply(data.rows.astype(float)), data.shares, data.weights)
    return [hidden, Dense(output.coef_.T, output.intercept_)]


def rbf_network(data: Training, per_class: float) -> list[Step]:
    """As WEKA's: k-means centres in each class, then logistic regression on the similarities to them."""
    rows, classes, weights = data.samples()
    members = [rows[classes == number] for number in range(data.labels.shape[1])]
    clusters = [KMeans(min(int(per_class), len(part)), random_state=data.seed).fit(part) for part in members]
    centres = np.vstack([found.cluster_centers_ for found in clusters])
    similarities = _similarities(rows.astype(float), centres, data.gamma)
    output = freeze_logistic(LogisticRegression(C=100, max_iter=300).fit(similarities, classes, weights))
    return [Kernel(centres, data.gamma, output.weights, output.bias)]


def mlp(data: Training, most_dropout: float) -> list[Step]:
    dropout = most_dropout * min(1, (data.rows.shape[1] / 2400) ** 0.5)  # few features have little to spare
    hidden, bias, *output = fit_perceptron(data.rows, data.shares, data.weights, dropout, data.seed, data.job.check)
    return [Dense(_half(hidden), bias, "relu"), Dense(output[0], output[1])]


def freeze_naive_bayes(model: Any) -> list[Step]:
    width, means, variances = model.n_features_in_, model.theta_, model.var_
    bias = np.log(model.class_prior_) - (means**2 / variances + np.log(variances)).sum(axis=1) / 2
    squares = Dense(np.eye(width, dtype=np.float16), np.zeros(width), "square")
    return [squares, Dense(np.vstack([(means / variances).T, -0.5 / variances.T]), bias)]


def naive_bayes(data: Training, smoothing: float) -> list[Step]:
    if not data.rows.any():
        return logistic(data, 1)  # identical proteins have no variance to divide by
    return freeze_naive_bayes(GaussianNB(var_smoothing=smoothing).fit(*data.samples()))


def _tree(tree: Any, values: Array) -> Trees:
    leaves = tree.children_left < 0
    own = np.arange(tree.node_count)[:, None]
    children = np.where(leaves[:, None], own, np.column_stack([tree.children_left, tree.children_right]))
    features = np.maximum(tree.feature, 0)[:, None]
    return Trees(
        np.zeros(1, int),
        children,
        features,
        np.ones(features.shape),
        tree.threshold,
        values * leaves[:, None],
    )


def _forest(trees: Sequence[Trees]) -> Trees:
    roots = np.cumsum([0, *(len(tree.thresholds) for tree in trees[:-1])])
    return Trees(
        roots,
        np.vstack([tree.children + root for tree, root in zip(trees, roots, strict=True)], dtype=np.int32),
        np.vstack([tree.features for tree in trees], dtype=np.int32),
        np.vstack([tree.weights for tree in trees], dtype=np.float32),
        np.concatenate([tree.thresholds for tree in trees]),
        np.vstack([tree.values for tree in trees], dtype=np.float32),
    )


def freeze_random_forest(forest: Any) -> list[Step]:
    return [_forest([_tree(member.tree_, member.tree_.value[:, 0]) for member in forest.estimators_])]


def random_forest(data: Training, _: float) -> list[Step]:
    forest = RandomForestClassifier(data.trees, n_jobs=data.job.threads, random_state=data.seed)
    return freeze_random_forest(forest.fit(*data.samples()))


def freeze_adaboost(model: Any) -> list[Step]:
    one_hot = np.eye(model.n_classes_)
    members = zip(model.estimators_, model.estimator_weights_, strict=False)
    return [_forest([_tree(m.tree_, say * one_hot[m.tree_.value[:, 0].argmax(axis=1)]) for m, say in members])]


def adaboost(data: Training, depth: float) -> list[Step]:
    if not data.rows.any():
        return logistic(data, 1)  # scikit-learn refuses to boost a tree that is no better than chance
    tree = DecisionTreeClassifier(max_depth=int(depth), max_features="sqrt")
    return freeze_adaboost(AdaBoostClassifier(tree, n_estimators=100, random_state=data.seed).fit(*data.samples()))


def freeze_rotation_forest(forest: RotationForest) -> list[Step]:
    trees = []
    for member, groups, rotations in zip(forest.estimators_, forest.groups_, forest.rotations_, strict=True):
        plain = _tree(member.tree_, member.tree_.value[:, 0])
        group, axis = np.divmod(plain.features[:, 0], groups.shape[1])
        features = groups[group]
        weights = rotations[group, axis] / forest.scale_[features]
        # The tree saw values rounded down, so it splits at the next whole step.
        thresholds = np.floor(plain.thresholds) + 1 + (weights * forest.mean_[features]).sum(axis=1)
        trees.append(Trees(plain.roots, plain.children, features, weights, thresholds, plain.values))
    return [_forest(trees)]


def rotation_forest(data: Training, _: float) -> list[Step]:
    forest = RotationForest(data.trees, n_jobs=data.job.threads, random_state=data.seed)
    return freeze_rotation_forest(forest.fit(*data.samples()[:2]))


@dataclass(frozen=True)
class Classifier:
    fit: Callable[[Training, float], list[Step]]
    setting: str = ""
    choices: tuple[float, ...] = (0,)  # inner folds choose; after LDA, the first is used
    on_components: bool = False  # wide features are first reduced by PCA


FITTERS = {
    "kernel-ridge": Classifier(kernel_ridge, "ridge", (0.5,), on_components=True),
    "svm": Classifier(svm, "C", (1, 10), on_components=True),
    "knn": Classifier(knn, "k", (5, 1, 15), on_components=True),
    "logistic": Classifier(logistic, "C", (0.3, 0.01), on_components=True),
    "elm": Classifier(elm, "ridge", (10, 100)),
    "rbf-network": Classifier(rbf_network, "centres per class", (2, 10), on_components=True),
    "mlp": Classifier(mlp, choices=(0.65,)),
    "naive-bayes": Classifier(naive_bayes, "smoothing", (1e-3,), on_components=True),
    "adaboost": Classifier(adaboost, "depth", (6,)),
    "random-forest": Classifier(random_forest),
    "rotation-forest": Classifier(rotation_forest, on_components=True),
}


def ignore_early_stops() -> None:
    """Iteration limits are part of these recipes. Filters are global, so call this before starting threads."""
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%")
