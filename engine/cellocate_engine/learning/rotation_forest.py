"""Rotation Forest (Rodriguez, Kuncheva and Alonso 2006) as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from cellocate_engine.residues import Array

# Trees see each rotated feature in steps of this many to a standard deviation. With few distinct values
# to sort and try they grow more than twice as fast, and a forest of them is as accurate.
_STEPS = 4


class RotationForest(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Entropy trees that vote, each grown on features rotated by PCA in small random groups."""

    def __init__(
        self,
        n_estimators: int = 100,
        group_size: int = 3,
        sample_fraction: float = 0.5,
        n_jobs: int | None = -1,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.group_size = group_size
        self.sample_fraction = sample_fraction
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.mean_ = X.mean(axis=0)
        self.scale_ = np.where(X.std(axis=0) > 1e-12, X.std(axis=0), 1)
        columns = np.ascontiguousarray(((X - self.mean_) / self.scale_).T)
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_estimators)
        members = Parallel(self.n_jobs, prefer="threads")(delayed(self._grow)(columns, codes, seed) for seed in seeds)
        self.estimators_, self.groups_, self.rotations_ = map(list, zip(*members, strict=True))
        return self

    def _grow(self, columns: Array, codes: Array, seed: int) -> tuple[Any, Array, Array]:
        random = np.random.default_rng(seed)
        count = -(-len(columns) // self.group_size)
        # The last group is filled up with features drawn again, as WEKA does.
        groups = np.resize(random.permutation(len(columns)), (count, self.group_size))
        values = columns[groups]
        classes = random.random((count, len(self.classes_))) < 0.5
        classes[np.arange(count), random.integers(len(self.classes_), size=count)] |= ~classes.any(axis=1)
        drawn = (classes[:, codes] & (random.random((count, len(codes))) < self.sample_fraction))[:, None]
        sample = values * drawn
        sums = sample.sum(axis=2, keepdims=True)
        scatter = sample @ values.mT - sums * sums.mT / np.maximum(drawn.sum(axis=2, keepdims=True), 1)
        rotations = np.linalg.eigh(scatter).eigenvectors.mT
        variances = np.einsum("gij,gjk,gik->gi", rotations, values @ values.mT / len(codes), rotations)
        rotations = rotations * _STEPS / np.sqrt(np.maximum(variances, 1e-6))[..., None]
        tree = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=seed)
        return tree.fit(_rotated(values, rotations), codes), groups, rotations

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        columns = ((validate_data(self, X, dtype=np.float64, reset=False) - self.mean_) / self.scale_).T
        members = zip(self.estimators_, self.groups_, self.rotations_, strict=True)
        votes = [tree.predict_proba(_rotated(columns[groups], rotations)) for tree, groups, rotations in members]
        shares: Array = np.mean(votes, axis=0)
        return shares

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        labels: Array = self.classes_[best]
        return labels


def _rotated(values: Array, rotations: Array) -> Array:
    """Rounded down to whole steps; a sample a row."""
    rotated: Array = np.floor(rotations @ values).astype(np.float32).reshape(-1, values.shape[2]).T
    return rotated
