"""Standardising, PCA and shrinkage LDA, each frozen to a step."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.extmath import randomized_svd

from cellocate_engine.learning.frozen import Dense, Standardise
from cellocate_engine.residues import Array

WIDE = 512  # the papers' feature sets are narrower, and are never reduced
COMPONENTS = 256
SHRINKAGES = (0.01, 0.03, 0.1, 0.3)
_PCA_SAMPLE = 8000
_FEW_ROWS = 700


def standardiser(rows: Array) -> Standardise:
    mean = rows.mean(axis=0, dtype=float)
    squares = sum(((part - mean) ** 2).sum(axis=0) for part in np.array_split(rows, len(rows) // 1000 + 1))
    spread = np.sqrt(squares / len(rows))
    return Standardise(mean.astype(np.float32), np.where(spread > 1e-6, spread, 1).astype(np.float32))


def principal_components(rows: Array, count: int, seed: int) -> Dense:
    """Of standardised rows."""
    if len(rows) <= min(_FEW_ROWS, rows.shape[1]):  # exact and quicker, through the rows' own products
        variances, mixes = np.linalg.eigh((rows @ rows.T).astype(float))
        kept = np.flatnonzero(variances >= 1e-5 * variances[-1])[::-1][:count]
        axes = (mixes[:, kept] / np.sqrt(variances[kept] + 1e-9)).T.astype(np.float32) @ rows
    else:
        sample = rows[np.random.default_rng(seed).permutation(len(rows))[:_PCA_SAMPLE]]
        axes = randomized_svd(sample, min(count, *sample.shape), n_iter=2, random_state=seed)[2]
    return Dense(axes.T.astype(np.float16), np.zeros(len(axes), np.float32))


def discriminants(rows: Array, classes: Array, shrinkages: Sequence[float] = SHRINKAGES) -> Dense:
    """LDA to one dimension fewer than there are classes, at each shrinkage, side by side and equally scaled.

    A few hundred proteins cannot tell the shrinkages apart, so choosing one does worse than keeping all."""
    centre = rows.mean(axis=0, dtype=float)
    rows = rows - centre
    sizes = np.bincount(classes)
    means = np.array([rows[classes == number].mean(axis=0) for number in range(len(sizes))])
    residuals = rows - means[classes]
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(rows))
    between = np.sqrt(sizes / len(rows))[:, None] * means
    parts = []
    for shrinkage in shrinkages:
        whitening = axes / np.sqrt((1 - shrinkage) * variances.clip(min=0) + shrinkage * max(variances.mean(), 1e-3))
        directions = whitening @ np.linalg.svd(between @ whitening, full_matrices=False).Vh[: len(sizes) - 1].T
        parts.append(directions / max((rows @ directions).std(), 1e-6))
    return Dense(np.hstack(parts), -centre @ np.hstack(parts))
