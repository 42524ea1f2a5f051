"""Du et al. 2020: transition matrices (PTM, CTM) and the entropy between profile columns (AECA)."""

import numpy as np

from cellocate_engine.residues import ALPHABET, UNKNOWN, Array

_PAIRS = np.triu_indices(len(ALPHABET), 1)

TRANSITION_NAMES = [f"{kind}_{letter}" for kind in ("count", "entropy") for letter in ALPHABET]
AECA_NAMES = [ALPHABET[first] + ALPHABET[second] for first, second in zip(*_PAIRS, strict=True)]


def probabilities(scores: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-scores.astype(float)))
    return result


def consensus(scores: Array) -> Array:
    codes: Array = scores.argmax(axis=1)
    return codes


def transition_counts(codes: Array) -> Array:
    pairs = codes[:-1].astype(int) * (UNKNOWN + 1) + codes[1:]
    return np.bincount(pairs, minlength=(UNKNOWN + 1) ** 2).reshape(UNKNOWN + 1, -1)[:UNKNOWN, :UNKNOWN]


def transitions(codes: Array) -> Array:
    """CTM when given the consensus, PTM when given the sequence itself."""
    counts = transition_counts(codes)
    shares = counts / max(counts.sum(), 1)
    entropies = -(shares * np.log(np.where(counts > 0, shares, 1))).sum(axis=1)
    return np.concatenate([counts.sum(axis=1), entropies])


def aeca(scores: Array) -> Array:
    columns = probabilities(scores)
    columns /= columns.sum(axis=0)
    # The sum of (P - Q) ln(P / Q) expands to four entries of this one product.
    cross = columns.T @ np.log(columns)
    own = np.diag(cross)
    values: Array = ((own[:, None] + own - cross - cross.T) / 2)[_PAIRS]
    return values
