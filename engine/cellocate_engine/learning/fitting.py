"""Fitting a method to one training set. Settings, confidence and thresholds all come from inner folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from scipy.optimize import minimize

from cellocate_engine.learning import reducers
from cellocate_engine.learning.classifiers import FITTERS, Training
from cellocate_engine.learning.folds import grouped_folds
from cellocate_engine.learning.frozen import Calibration, Dense, Predictor, Step, run_steps, widened
from cellocate_engine.learning.methods import Method
from cellocate_engine.learning.metrics import hits
from cellocate_engine.residues import Array

NEVER = 2.0
_BENDING_COST = 5  # so that a small set keeps a plain softmax
_FEWEST_WITH_SEVERAL_LABELS = 5


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor
    inner_accuracy: float
    settings: dict[str, float]


def _settings(method: Method) -> tuple[float, ...]:
    choices = FITTERS[method.classifier].choices
    return choices[:1] if method.lda else choices  # LDA has already pulled the training classes apart


def _pipelines(method: Method, data: Training, settings: Sequence[float]) -> Iterator[Predictor]:
    """One uncalibrated predictor per setting; what settings share is fitted once."""
    learned: Array = data.labels.sum(axis=0) > 0
    classifier = FITTERS[method.classifier]

    def predictor(steps: Sequence[Step]) -> Predictor:
        return Predictor(tuple(steps), tuple(learned.tolist()), Calibration(), (NEVER,) * len(learned))

    if learned.sum() == 1:
        yield from (predictor([Dense(np.zeros((data.rows.shape[1], 1)), np.zeros(1))]) for _ in settings)
        return
    shared: list[Step] = [reducers.standardiser(data.rows)]
    rows = shared[0].apply(data.rows)
    if rows.shape[1] > reducers.WIDE and (classifier.on_components or method.lda):
        shared.append(reducers.principal_components(rows, reducers.COMPONENTS, data.seed))
        rows = shared[1].apply(rows)
    data = replace(data, rows=rows, labels=data.labels[:, learned])
    if method.lda:
        shared.append(reducers.discriminants(*data.samples()[:2]))
        data = replace(data, rows=shared[-1].apply(rows.astype(float)))
    yield from (predictor([*shared, *classifier.fit(data, setting)]) for setting in settings)


def _inner_scores(method: Method, data: Training, groups: Array) -> Array:
    """Settings x proteins x classes, each protein scored by a fit that saw none of its group."""
    count = 5 if len(groups) < 600 else 3
    if len(set(groups)) < 2:
        groups = np.arange(len(groups))
    folds = grouped_folds(data.labels, groups, count, data.seed)
    settings = _settings(method)
    scores = np.full((len(settings), *data.labels.shape), -np.inf)
    for fold in np.unique(folds):
        data.job.check()
        held = folds == fold
        pipelines = _pipelines(method, replace(data.take(~held), trial=True), settings)
        for setting_scores, predictor in zip(scores, pipelines, strict=True):
            setting_scores[np.ix_(held, predictor.learned)] = run_steps(widened(predictor.steps), data.rows[held])
    return scores


def _calibration(scores: Array, labels: Array, weights: Array) -> Calibration:
    """The one that makes the top probability the chance of being right."""
    # Platt's targets keep a small, perfectly separated set from claiming certainty.
    targets = (hits(scores, labels) * len(labels) + 1) / (len(labels) + 2)
    spread = max(float(np.median(np.ptp(np.where(np.isfinite(scores), scores, scores.max(1)[:, None]), axis=1))), 1e-6)

    def calibration(logs: Array) -> Calibration:
        return Calibration(float(np.exp(logs[0]) / spread), float(np.exp(logs[1])))

    def loss(logs: Array) -> float:
        confidence = calibration(logs).apply(scores).max(axis=1).clip(1e-6, 1 - 1e-6)
        surprise = -(targets * np.log(confidence) + (1 - targets) * np.log1p(-confidence))
        return float(weights @ surprise / weights.mean() + _BENDING_COST * logs[1] ** 2) / len(labels)

    return calibration(minimize(loss, [1, 0], bounds=[(-6, 6), (-1, 1)], method="L-BFGS-B").x)


def _thresholds(probabilities: Array, labels: Array) -> tuple[float, ...]:
    """Per class, the probability that gives the best F1. A class never seen beside another is never added."""
    top = probabilities.argmax(axis=1)
    in_company = labels[labels.sum(axis=1) > 1].sum(axis=0)
    levels = np.r_[NEVER, np.arange(0.45, 0.04, -0.025).round(3)]
    thresholds = []
    for number, truth in enumerate(labels.T):
        called = (probabilities[:, number] >= levels[:, None]) | (top == number)
        f1 = (called & truth).sum(axis=1) / np.maximum(called.sum(axis=1) + truth.sum(), 1)
        best = levels[f1 == f1.max()]
        helps = in_company[number] >= _FEWEST_WITH_SEVERAL_LABELS and best[0] != NEVER
        thresholds.append(float(best[len(best) // 2]) if helps else NEVER)
    return tuple(thresholds)


def fit(method: Method, data: Training, groups: Array) -> Fitted:
    """`groups` stay whole in the inner folds."""
    scores = _inner_scores(method, data, groups)
    weights = data.weights * (1 + data.focus) ** 2  # confidence matters most for proteins like those to come
    accuracies = [float(np.average(hits(one, data.labels), weights=weights)) for one in scores]
    best = int(np.argmax(accuracies))
    setting = _settings(method)[best]
    calibration = _calibration(scores[best], data.labels, weights)
    thresholds = _thresholds(calibration.apply(scores[best]), data.labels)
    data.job.check()
    [predictor] = _pipelines(method, data, [setting])
    name = FITTERS[method.classifier].setting
    return Fitted(
        msgspec.structs.replace(predictor, calibration=calibration, thresholds=thresholds),
        accuracies[best],
        {name: setting} if name else {},
    )
