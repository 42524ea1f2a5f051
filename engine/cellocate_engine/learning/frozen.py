"""Fitted steps as plain arrays. Validation and prediction both run these, so a score belongs to what ships.

Each step maps a matrix to a matrix, and `width` checks its arrays against the width that comes in."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from cellocate_engine.formats.archive import require
from cellocate_engine.residues import Array

Positive = Annotated[float, msgspec.Meta(gt=1e-12, lt=1e12)]

STANDARD_LIMIT = 5  # a rare motif would otherwise outweigh all other features
MAX_WIDTH = 100_000
_ROWS_AT_ONCE = 256


def check_array(array: Array, *shape: int | None, kind: str = "f") -> None:
    fits = array.ndim == len(shape) and all(want in (None, size) for size, want in zip(array.shape, shape, strict=True))
    require(fits and array.size and array.dtype.kind == kind, "an array has the wrong shape or type")
    require(kind != "f" or max(float(array.max()), -float(array.min())) < 1e12, "an array holds impossible values")


def squared_distances(rows: Array, centres: Array) -> Array:
    centres = centres.astype(rows.dtype, copy=False)
    distances: Array = (-2 * rows) @ centres.T
    distances += np.einsum("ij,ij->i", rows, rows)[:, None]
    distances += np.einsum("ij,ij->i", centres, centres)
    return np.maximum(distances, 0, out=distances)


class _Step(msgspec.Struct, frozen=True, forbid_unknown_fields=True, tag_field="step", tag=str.lower):
    pass


class Standardise(_Step, frozen=True):
    mean: Array
    spread: Array

    def width(self, inputs: int) -> int:
        check_array(self.mean, inputs)
        check_array(self.spread, inputs)
        require(self.spread.min() > 1e-12, "a spread is not positive")
        return inputs

    def apply(self, rows: Array) -> Array:
        scores: Array = rows - self.mean
        scores /= self.spread
        return scores.clip(-STANDARD_LIMIT, STANDARD_LIMIT, out=scores)


class Dense(_Step, frozen=True):
    weights: Array
    bias: Array
    activation: Literal["none", "relu", "tanh", "square"] = "none"  # "square" appends each value's square

    def width(self, inputs: int) -> int:
        check_array(self.weights, inputs, None)
        check_array(self.bias, self.weights.shape[1])
        return len(self.bias) * (2 if self.activation == "square" else 1)

    def apply(self, rows: Array) -> Array:
        values: Array = rows @ self.weights.astype(rows.dtype, copy=False) + self.bias
        if self.activation == "square":
            return np.hstack([values, values**2])
        if self.activation == "tanh":
            np.tanh(values, out=values)
        return values.clip(min=0) if self.activation == "relu" else values


class Kernel(_Step, frozen=True):
    """A weighted sum of RBF similarities, plus an optional vote of the centres that lie very close."""

    centres: Array
    gamma: Positive
    weights: Array
    bias: Array
    votes: Array | None = None

    def width(self, inputs: int) -> int:
        check_array(self.centres, None, inputs)
        check_array(self.weights, len(self.centres), None)
        check_array(self.bias, self.weights.shape[1])
        require(len(self.centres) <= MAX_WIDTH, "too many centres")
        if self.votes is not None:
            check_array(self.votes, *self.weights.shape)
        return len(self.bias)

    def apply(self, rows: Array) -> Array:
        exponents = squared_distances(rows, self.centres)
        exponents *= -self.gamma
        scores: Array = np.exp(exponents) @ self.weights + self.bias
        if self.votes is not None:
            # Falls off so steeply that only close relatives have a say.
            np.square(exponents, out=exponents)
            exponents *= -16
            closeness = np.exp(exponents.clip(min=-50, out=exponents), out=exponents)
            scores += closeness @ self.votes / (1 + closeness.sum(axis=1, keepdims=True))
        return scores


class Duels(_Step, frozen=True):
    """From one-against-one margins to each class's worst margin: a class that wins every duel is on top."""

    classes: Annotated[int, msgspec.Meta(ge=2)]

    def width(self, inputs: int) -> int:
        require(inputs == self.classes * (self.classes - 1) // 2, "the duels do not match the classes")
        return self.classes

    def apply(self, rows: Array) -> Array:
        first, second = np.triu_indices(self.classes, 1)
        margins = np.full((len(rows), self.classes, self.classes), np.inf)
        margins[:, first, second], margins[:, second, first] = rows, -rows
        worst: Array = margins.min(axis=2)
        return worst


class Neighbours(_Step, frozen=True):
    centres: Array
    votes: Array
    count: Annotated[int, msgspec.Meta(ge=1, le=100)]

    def width(self, inputs: int) -> int:
        check_array(self.centres, None, inputs)
        check_array(self.votes, len(self.centres), None)
        require(self.count <= len(self.centres) <= 10 * MAX_WIDTH, "the neighbours do not match the centres")
        return int(self.votes.shape[1])

    def apply(self, rows: Array) -> Array:
        distances = squared_distances(rows, self.centres)
        nearest = np.argpartition(distances, self.count - 1, axis=1)[:, : self.count]
        say = 1 / np.sqrt(np.take_along_axis(distances, nearest, axis=1) + 1e-9)
        shares: Array = np.einsum("ij,ijk->ik", say / say.sum(axis=1, keepdims=True), self.votes[nearest])
        return shares


class Trees(_Step, frozen=True):
    """The mean of the leaves reached. A node tests a weighted sum of a few features, which covers rotation.

    A node's children are numbered after it; a leaf is its own child."""

    roots: Array
    children: Array
    features: Array
    weights: Array
    thresholds: Array
    values: Array

    def width(self, inputs: int) -> int:
        check_array(self.thresholds, None)
        nodes = len(self.thresholds)
        check_array(self.roots, None, kind="i")
        check_array(self.children, nodes, 2, kind="i")
        check_array(self.features, nodes, None, kind="i")
        check_array(self.weights, *self.features.shape)
        check_array(self.values, nodes, None)
        own = np.arange(nodes)[:, None]
        require(len(self.roots) * (self.features.shape[1] + self.values.shape[1]) <= MAX_WIDTH, "too many trees")
        require(self.roots.min() >= 0 and max(self.roots.max(), self.children.max()) < nodes, "a node is missing")
        require((self.children >= own).all(), "a tree has a loop")
        require(self.features.min() >= 0 and self.features.max() < inputs, "a tree tests a missing feature")
        return int(self.values.shape[1])

    def apply(self, rows: Array) -> Array:
        nodes = np.tile(self.roots.astype(np.int64), len(rows))
        moving = np.arange(len(nodes))
        while len(moving):
            here = nodes[moving]
            tested = (rows[moving[:, None] // len(self.roots), self.features[here]] * self.weights[here]).sum(axis=1)
            nodes[moving] = self.children[here, (tested > self.thresholds[here]).astype(int)]
            moving = moving[nodes[moving] != here]
        means: Array = self.values[nodes].reshape(len(rows), len(self.roots), -1).mean(axis=1, dtype=float)
        return means


Step = Standardise | Dense | Kernel | Duels | Neighbours | Trees


def run_steps(steps: Sequence[Step], matrix: Array) -> Array:
    """In float64, so that a protein's result does not depend on which others share its batch."""
    parts = []
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = matrix[start : start + _ROWS_AT_ONCE].astype(float)
        for step in steps:
            rows = step.apply(rows)
        parts.append(rows)
    return np.vstack(parts)


def widened(steps: Sequence[Step]) -> tuple[Step, ...]:
    """The same steps with their large float16 arrays converted once, not once a batch."""

    def wide(step: Step) -> Step:
        arrays = {name: value for name, value in msgspec.structs.asdict(step).items() if isinstance(value, np.ndarray)}
        return msgspec.structs.replace(step, **{n: a.astype(float) for n, a in arrays.items() if a.dtype == np.float16})

    return tuple(map(wide, steps))


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Array = powers / powers.sum(axis=1, keepdims=True)
    return shares


class Calibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """From scores to probabilities, keeping their order: a softmax of each gap to the top score, bent by a power."""

    sharpness: Positive = 1
    power: Annotated[float, msgspec.Meta(ge=0.1, le=4)] = 1

    def apply(self, scores: Array) -> Array:
        return softmax(-((self.sharpness * (scores.max(axis=1, keepdims=True) - scores)) ** self.power))


class Predictor(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    steps: tuple[Step, ...]
    learned: tuple[bool, ...]  # per class: whether the training data had it, and the steps score it
    calibration: Calibration
    thresholds: tuple[float, ...]  # per class: the probability from which it is listed as a further location

    def check(self, inputs: int, classes: int) -> None:
        for step in self.steps:
            inputs = step.width(inputs)
            require(inputs <= MAX_WIDTH, "a step is too wide")
        require(len(self.learned) == len(self.thresholds) == classes, "the classes do not match")
        require(0 < inputs == sum(self.learned), "the outputs do not match the classes")

    def probabilities(self, matrix: Array) -> Array:
        result = np.zeros((len(matrix), len(self.learned)), np.float32)
        result[:, self.learned] = self.calibration.apply(run_steps(self.steps, matrix))
        return result

    def called(self, probabilities: Array) -> Array:
        """Per class, whether it is the top location or a further one."""
        flags: Array = probabilities >= self.thresholds
        flags[np.arange(len(flags)), probabilities.argmax(axis=1)] = True
        return flags
