"""Scores from held-out predictions. A score that is undefined is None, never 0."""

import math

import msgspec
import numpy as np

from cellocate_engine.residues import Array

RESAMPLES = 2000

EXPLANATIONS = {
    "accuracy": "Share of proteins whose top location is a true one.",
    "95% interval": "Range of the accuracy when whole families are resampled (bootstrap).",
    "macro F1": "Mean of the classes' F scores, so that a rare class counts as much as a common one.",
    "MCC": "Matthews correlation between prediction and truth: 1 is perfect, 0 is chance.",
    "calibration error": "Mean gap between stated confidence and the share of calls that are right. Lower is better.",
    "exact match": "Share of proteins for which all locations, and no others, are called.",
    "micro F1 (all labels)": "F score over all protein-location pairs, further locations included.",
    "macro F1 (all labels)": "Mean of the classes' F scores, further locations included.",
    "sample accuracy": "Accuracy when a protein counts once under each of its labels, as Dehzangi et al. count.",
    "p against top": "Paired test against the top row, by families. Under 0.05, the gap is unlikely to be chance.",
    "sensitivity": "Of the proteins in this class, the share that is found (recall).",
    "specificity": "Of the proteins in other classes, the share that is not put in this one.",
    "precision": "Of the proteins put in this class, the share that belongs there.",
    "class accuracy": "Share of all proteins that are rightly put in or kept out of this class.",
    "F": "Harmonic mean of sensitivity and precision.",
    "AUC": "Area under the ROC curve: 1 is perfect, 0.5 is chance.",
    "families": "Groups of related proteins. A model's reach depends on these more than on the count of proteins.",
    "confidence": "The chance that the location is right, as measured on proteins held out in training.",
    "also_in": "Further locations that the protein is likely to have.",
}


class ClassScores(msgspec.Struct, frozen=True):
    n: int
    sensitivity: float | None
    specificity: float | None
    precision: float | None
    accuracy: float | None
    mcc: float | None
    f: float | None
    auc: float | None


class SeveralLabels(msgspec.Struct, frozen=True):
    exact_match: float
    micro_f1: float
    macro_f1: float


class Scores(msgspec.Struct, frozen=True):
    n: int
    accuracy: float
    interval: tuple[float, float]
    baseline: float
    macro_f1: float
    mcc: float | None
    calibration_error: float
    sample_accuracy: float
    multi_label: SeveralLabels | None
    classes: tuple[str, ...]
    per_class: dict[str, ClassScores]
    confusion: list[list[int]]  # rows are actual classes


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def hits(probabilities: Array, labels: Array) -> Array:
    right: Array = labels[np.arange(len(labels)), probabilities.argmax(axis=1)]
    return right


def actual_classes(probabilities: Array, labels: Array) -> Array:
    """One row of the confusion matrix per protein: the class called if that is true, else its first."""
    actual: Array = np.where(hits(probabilities, labels), probabilities.argmax(axis=1), labels.argmax(axis=1))
    return actual


def roc_curve(scores: Array, truth: Array) -> tuple[Array, Array] | None:
    """False and true positive rates."""
    if truth.all() or not truth.any():
        return None
    order = np.argsort(-scores)
    last_of_tie = np.r_[np.diff(scores[order]) != 0, True]
    false, true = (np.r_[0, np.cumsum(flags)[last_of_tie]] / flags.sum() for flags in (~truth[order], truth[order]))
    return false, true


def mean_roc_curve(probabilities: Array, labels: Array) -> tuple[Array, Array] | None:
    grid = np.linspace(0, 1, 501)
    curves = [np.interp(grid, *curve) for curve in map(roc_curve, probabilities.T, labels.T) if curve]
    return (np.r_[0, grid], np.r_[0, np.mean(curves, axis=0)]) if curves else None


def area(curve: tuple[Array, Array] | None) -> float | None:
    return float(np.trapezoid(curve[1], curve[0])) if curve else None


def calibration_error(confidence: Array, right: Array) -> float:
    """Expected calibration error, in ten bins of equal width."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def _by_family(values: Array, families: Array) -> Array:
    return np.bincount(np.unique(families, return_inverse=True)[1], values)


def bootstrap_interval(right: Array, families: Array, seed: int) -> tuple[float, float]:
    # Families with the same size and hits are interchangeable, so their counts can be drawn at once.
    pairs = np.column_stack([_by_family(right, families), _by_family(np.ones(len(right)), families)])
    kinds, counts = np.unique(pairs, axis=0, return_counts=True)
    totals = np.random.default_rng(seed).multinomial(len(pairs), counts / len(pairs), RESAMPLES) @ kinds
    low, high = np.quantile(totals[:, 0] / totals[:, 1], (0.025, 0.975))
    return float(low), float(high)


def paired_p_value(first: Array, second: Array, families: Array, seed: int) -> float:
    """Two-sided: how often swapping the two methods' results, family by family, gives as large a gap."""
    gaps = _by_family(first.astype(float) - second, families)
    sizes, counts = np.unique(np.abs(gaps), return_counts=True)
    swapped = (2 * np.random.default_rng(seed).binomial(counts, 0.5, (5 * RESAMPLES, len(counts))) - counts) @ sizes
    return float((np.sum(np.abs(swapped) >= abs(gaps.sum())) + 1) / (len(swapped) + 1))


def _mcc(confusion: Array) -> float | None:
    total, actual, called = float(confusion.sum()), confusion.sum(axis=1), confusion.sum(axis=0)
    spread = math.sqrt((total**2 - called @ called) * (total**2 - actual @ actual))
    return _ratio(np.trace(confusion) * total - actual @ called, spread)


def _class_scores(confusion: Array, number: int, auc: float | None) -> ClassScores:
    found, members, called = confusion[number, number], confusion[number].sum(), confusion[:, number].sum()
    total = confusion.sum()
    rejected = total - members - called + found
    return ClassScores(
        int(members),
        _ratio(found, members),
        _ratio(rejected, total - members),
        _ratio(found, called),
        _ratio(found + rejected, total),
        _mcc(np.array([[found, members - found], [called - found, rejected]])),
        _ratio(2 * found, members + called),
        auc,
    )


def _several_labels(called: Array, labels: Array) -> SeveralLabels:
    found, either = 2 * (called & labels).sum(axis=0), called.sum(axis=0) + labels.sum(axis=0)
    macro = np.mean(found[either > 0] / either[either > 0])
    return SeveralLabels(float((called == labels).all(axis=1).mean()), float(found.sum() / either.sum()), float(macro))


def score(
    classes: tuple[str, ...], probabilities: Array, called: Array, labels: Array, families: Array, seed: int
) -> Scores:
    right = hits(probabilities, labels)
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (actual_classes(probabilities, labels), probabilities.argmax(axis=1)), 1)
    per_class = {
        name: _class_scores(confusion, number, area(roc_curve(probabilities[:, number], labels[:, number])))
        for number, name in enumerate(classes)
    }
    return Scores(
        n=len(right),
        accuracy=float(right.mean()),
        interval=bootstrap_interval(right, families, seed),
        baseline=float(labels.mean(axis=0).max()),
        macro_f1=float(np.mean([scores.f for scores in per_class.values() if scores.f is not None])),
        mcc=_mcc(confusion),
        calibration_error=calibration_error(probabilities.max(axis=1), right),
        sample_accuracy=float(right.sum() / labels.sum()),
        multi_label=_several_labels(called, labels) if labels.sum() > len(labels) else None,
        classes=classes,
        per_class=per_class,
        confusion=confusion.tolist(),
    )
