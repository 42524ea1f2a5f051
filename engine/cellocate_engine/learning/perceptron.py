"""A perceptron with one hidden layer, trained with dropout. scikit-learn's has none, and on
embeddings it overfits for lack of it."""

from collections.abc import Callable

import numpy as np

from cellocate_engine.learning.frozen import softmax
from cellocate_engine.residues import Array

_UNITS = 384
_BATCH = 512
_HIDDEN_DROPOUT = 0.4
_RATE = 1e-3


def gradients(layers: list[Array], rows: Array, targets: Array, weights: Array, kept: Array) -> list[Array]:
    """Of the weighted cross-entropy. `kept` scales each hidden unit, and is 0 where one is dropped."""
    hidden = rows @ layers[0] + layers[1]
    gates = (hidden > 0) * kept
    hidden *= gates
    errors = (softmax(hidden @ layers[2] + layers[3]) - targets) * weights[:, None]
    hidden_errors = errors @ layers[2].T * gates
    return [rows.T @ hidden_errors, hidden_errors.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)]


def fit_perceptron(
    rows: Array, targets: Array, weights: Array, dropout: float, seed: int, check: Callable[[], None]
) -> list[Array]:
    """Hidden weights and bias, then output weights and bias. Adam, with a rate that falls to zero."""
    random = np.random.default_rng(seed)
    rows, targets, weights = (part.astype(np.float32, copy=False) for part in (rows, targets, weights / weights.sum()))
    layers = []
    for inputs, outputs in ((rows.shape[1], _UNITS), (_UNITS, targets.shape[1])):
        layers += [random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32)]
    means, squares = [np.zeros_like(layer) for layer in layers], [np.zeros_like(layer) for layer in layers]

    def mask(shape: tuple[int, ...], share: float) -> Array:
        draws = np.frombuffer(random.bytes(shape[0] * shape[1]), np.uint8).reshape(shape)
        return (draws >= int(256 * share)) * np.float32(1 / (1 - share))

    parts = -(-len(rows) // _BATCH)
    passes = max(22, 200 // parts)
    batches = (part for _ in range(passes) for part in np.array_split(random.permutation(len(rows)), parts))
    for step, part in enumerate(batches, 1):
        check()
        seen = rows[part]
        seen *= mask(seen.shape, dropout)
        changes = gradients(
            layers, seen, targets[part], weights[part] * parts, mask((len(part), _UNITS), _HIDDEN_DROPOUT)
        )
        rate = _RATE * min(step / 20, 1) * (1 - step / (passes * parts)) * (1 - 0.99**step) ** 0.5
        for layer, mean, square, change in zip(layers, means, squares, changes, strict=True):
            mean += 0.1 * (change - mean)
            square += 0.01 * (change * change - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-8)
    return layers
