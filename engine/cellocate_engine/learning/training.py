"""Validating methods on shared folds and features, and training them on all the data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from cellocate_engine import locations
from cellocate_engine.dataset import Dataset, label_matrix
from cellocate_engine.errors import CellocateError, counted, some
from cellocate_engine.features.groups import Features, compute_features
from cellocate_engine.job import Job
from cellocate_engine.learning import metrics
from cellocate_engine.learning.evaluation import PICKED, Evaluation, Outcome, selection_remark
from cellocate_engine.learning.families import find_families
from cellocate_engine.learning.folds import NOT_TESTED, Validation, assign_folds, check_classes, small_class_notes
from cellocate_engine.learning.frozen import Predictor, run_steps, widened
from cellocate_engine.learning.methods import DEFAULT_METHOD, Method, as_method
from cellocate_engine.learning.model import Card, Model, revision
from cellocate_engine.record import new_record
from cellocate_engine.residues import Array
from cellocate_engine.search.profiles import Profiles, Source, choose_source

_ALL = -2  # the "fold" that holds nothing out
_MEMORY_FOR_FOLDS = 3_000_000_000
_BYTES_PER_VALUE = 10  # a fold holds its matrix, an inner part of it, and that part standardised


@dataclass(frozen=True)
class _Study:
    """Everything that the methods share. Arrays have a row per protein, a test file's included."""

    dataset: Dataset
    validation: Validation
    classes: tuple[str, ...]
    features: Features
    source: Source | None
    labels: Array
    families: Array
    folds: Array
    usable: Array
    trainable: Array

    @property
    def tested(self) -> Array:
        return np.flatnonzero(self.usable & (self.folds != NOT_TESTED))


@dataclass(frozen=True)
class _Run:
    """One method's results over all folds."""

    method: Method
    probabilities: Array
    called: Array
    inner_accuracy: dict[int, float]
    final: list[tuple[Predictor, dict[str, float]]]


def _with_test(dataset: Dataset, test: Dataset) -> Dataset:
    own = {locations.spelling_key(name): name for name in dataset.class_sizes}
    if unknown := [name for name in test.class_sizes if locations.spelling_key(name) not in own]:
        raise CellocateError(
            f"The test file has classes that the training data lacks: {some(unknown)}. Rename or leave them out."
        )
    if not test.examples:
        raise CellocateError("The test file has no labelled protein that can be predicted.")
    examples = tuple(
        msgspec.structs.replace(example, labels=tuple(own[locations.spelling_key(name)] for name in example.labels))
        for example in test.examples
    )
    return replace(dataset, examples=dataset.examples + examples, inputs=dataset.inputs + test.inputs)


def _prepare(
    dataset: Dataset,
    test: Dataset | None,
    methods: list[Method],
    validation: Validation,
    profiles: Profiles,
    job: Job,
) -> _Study:
    check_classes(dataset, validation)
    classes = tuple(dataset.class_sizes)
    joined = _with_test(dataset, test) if test else dataset
    in_training = np.arange(len(joined.examples)) < len(dataset.examples)
    blocks = list(dict.fromkeys(block for method in methods for block in method.blocks))
    needed = any(block.needs_profiles for block in blocks)
    source = choose_source(profiles, joined.sequences, None, job) if needed else None
    labels = label_matrix(joined.examples, classes)
    families = find_families(joined.sequences, validation.identity, validation.coverage, job)
    given = [example.fold for example in joined.examples]
    folds = np.where(in_training, NOT_TESTED, 0) if test else assign_folds(validation, labels, families, given)
    folds[[example.decoy for example in joined.examples]] = NOT_TESTED
    features = compute_features([example.protein for example in joined.examples], blocks, source, job)
    usable = ~features.failed
    return _Study(joined, validation, classes, features, source, labels, families, folds, usable, usable & in_training)


def _run_folds(study: _Study, methods: list[Method], with_models: bool, job: Job) -> list[_Run]:
    from cellocate_engine.learning.classifiers import Training, ignore_early_stops
    from cellocate_engine.learning.fitting import fit

    shape = study.labels.shape
    runs = [_Run(method, np.zeros(shape, np.float32), np.zeros(shape, bool), {}, []) for method in methods]
    weights, focus = np.array([(example.weight, example.focus) for example in study.dataset.examples]).T
    # Inner folds mimic the outer ones, so that settings and confidence suit what is being scored.
    groups = np.arange(shape[0]) if study.validation.mixes_relatives else study.families

    def run_fold(task: tuple[_Run, int]) -> None:
        run, fold = task
        rows, held = (
            np.flatnonzero(study.trainable & (study.folds != fold)),
            study.usable & (study.folds == fold),
        )
        matrix = study.features.matrix(run.method.blocks, rows)
        data = Training(matrix, study.labels[rows], weights[rows], focus[rows], study.validation.seed, job)
        fitted = fit(run.method, data, groups[rows])
        run.inner_accuracy[fold] = fitted.inner_accuracy
        if fold == _ALL:
            run.final.append((fitted.predictor, fitted.settings))
        else:
            predictor = msgspec.structs.replace(fitted.predictor, steps=widened(fitted.predictor.steps))
            run.probabilities[held] = predictor.probabilities(study.features.matrix(run.method.blocks, held))
            run.called[held] = predictor.called(run.probabilities[held])

    folds = [_ALL] * with_models + np.unique(study.folds[study.tested]).tolist()
    job.stage("Training and validating", len(runs) * len(folds))
    ignore_early_stops()
    widest = max(sum(len(block.names()) for block in method.blocks) for method in methods)
    at_once = _MEMORY_FOR_FOLDS // (_BYTES_PER_VALUE * shape[0] * widest)
    for _ in job.map(run_fold, [(run, fold) for run in runs for fold in folds], max(at_once, 2)):
        job.advance()
    return runs


def _nested_pick(study: _Study, runs: list[_Run]) -> _Run:
    """In each fold, the method that did best in that fold's inner folds."""
    winners = {fold: max(runs, key=lambda run: run.inner_accuracy[fold]) for fold in runs[0].inner_accuracy}
    picked = replace(winners[_ALL], probabilities=runs[0].probabilities.copy(), called=runs[0].called.copy())
    for fold, winner in winners.items():
        held = study.folds == fold
        picked.probabilities[held], picked.called[held] = winner.probabilities[held], winner.called[held]
    return picked


def _projection(study: _Study, method: Method) -> Array:
    """For the eye only: it sees no labels, and no score depends on it."""
    from cellocate_engine.learning.reducers import principal_components, standardiser

    matrix = study.features.matrix(method.blocks, study.tested)
    standard = standardiser(matrix)
    sample = standard.apply(matrix[:: len(matrix) // 2000 + 1])
    points = run_steps([standard, principal_components(sample, 2, 0)], matrix)
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1]))).astype(np.float32)


def _outcome(study: _Study, name: str, run: _Run, compared: int) -> Outcome:
    tested, method = study.tested, run.method
    probabilities, called = run.probabilities[tested], run.called[tested]
    seed = study.validation.seed
    scores = metrics.score(study.classes, probabilities, called, study.labels[tested], study.families[tested], seed)
    model = None
    for predictor, settings in run.final:
        card = Card(
            study.dataset.name,
            dict(zip(study.classes, study.labels[study.trainable].sum(axis=0).tolist(), strict=True)),
            int(study.trainable.sum()),
            len(np.unique(study.families[study.trainable])),
            study.validation,
            scores,
            settings,
            selection_remark(name, method, compared),
        )
        origin = study.source.origin if study.source and method.needs_profiles else None
        model = Model(method.name, study.classes, method, origin, revision(method), predictor, card)
    return Outcome(name, method, probabilities, called, _projection(study, method), scores, model=model)


def _with_paired_tests(study: _Study, outcomes: list[Outcome]) -> tuple[Outcome, ...]:
    """The most accurate first, and each other one tested against it."""
    top, *rest = sorted(outcomes, key=lambda outcome: -outcome.scores.accuracy)
    labels, families = study.labels[study.tested], study.families[study.tested]

    def p_value(outcome: Outcome) -> float:
        right = [metrics.hits(one.probabilities, labels) for one in (top, outcome)]
        return metrics.paired_p_value(right[0], right[1], families, study.validation.seed)

    return (top, *(msgspec.structs.replace(outcome, p_against_top=p_value(outcome)) for outcome in rest))


def family_notes(classes: Sequence[str], labels: Array, families: Array) -> list[str]:
    return [
        f"{name} is a single family: a model cannot be checked on new proteins of it, and by families it scores 0."
        for name, members in zip(classes, labels.T, strict=True)
        if len(np.unique(families[members])) == 1
    ]


def _notes(study: _Study) -> list[str]:
    notes = small_class_notes(study.dataset.class_sizes, study.validation)
    notes += family_notes(study.classes, study.labels[study.trainable], study.families[study.trainable])
    folds_of: dict[int, set[int]] = {}
    for family, fold in zip(study.families.tolist(), study.folds.tolist(), strict=True):
        folds_of.setdefault(family, set()).add(fold)
    if related := sum(len(folds_of[family]) > 1 for family in study.families[study.tested].tolist()):
        notes.append(f"{related:,} of the {len(study.tested):,} tested proteins had family members in training.")
    for note in filter(None, dict.fromkeys(study.features.notes)):
        rows = [row for row, own in enumerate(study.features.notes) if own == note]
        ids = some([study.dataset.examples[row].protein.id for row in rows], 3)
        notes.append(f"{counted(len(rows), 'protein')} ({ids}){'' if study.usable[rows[0]] else ', left out'}: {note}")
    return notes


def evaluate(
    dataset: Dataset,
    methods: str | Method | Sequence[str | Method] = DEFAULT_METHOD,
    validation: Validation | None = None,
    profiles: Profiles | None = None,
    *,
    test: Dataset | None = None,
    pick_best: bool = False,
    with_models: bool = False,
    job: Job | None = None,
) -> Evaluation:
    """Scores each method on held-out proteins; `with_models` also fits each to all the training data."""
    job, validation = job or Job(), validation or Validation()
    chosen = list(dict.fromkeys(map(as_method, [methods] if isinstance(methods, str | Method) else methods)))
    if not chosen:
        raise CellocateError("Choose at least one method.")
    if test:
        validation = msgspec.structs.replace(validation, scheme="test")
    elif validation.scheme == "test":
        raise CellocateError("Choose the test file.")
    chosen = [method.for_set_of(len(dataset.examples)) for method in chosen]
    pick_best = pick_best and len(chosen) > 1
    import sklearn.svm  # noqa: F401  (its thread pools must be loaded before they can be limited)

    # Folds share the cores. One BLAS thread each also makes the sums the same at any thread count.
    with threadpool_limits(1):
        study = _prepare(dataset, test, chosen, validation, profiles or Profiles(), job)
        runs = _run_folds(study, chosen, with_models or pick_best, job)
        named = [(run.method.name, run) for run in runs] + ([(PICKED, _nested_pick(study, runs))] if pick_best else [])
        job.stage("Scoring")
        outcomes = job.run(lambda: [_outcome(study, name, run, len(runs)) for name, run in named])
    settings = {"Validation": str(validation), "Seed": str(validation.seed)}
    settings["Methods"] = "; ".join(method.recipe for method in chosen)
    test_notes = [f"Test file: {note}" for note in test.notes()] if test else []
    return Evaluation(
        dataset.name,
        study.classes,
        tuple(study.dataset.examples[row] for row in study.tested),
        study.folds[study.tested].astype(np.int32),
        study.families[study.tested],
        validation,
        _with_paired_tests(study, outcomes),
        (*_notes(study), *dataset.notes(), *test_notes),
        new_record(study.dataset.inputs, settings, study.source),
    )


def train(
    dataset: Dataset,
    method: str | Method = DEFAULT_METHOD,
    validation: Validation | None = None,
    profiles: Profiles | None = None,
    job: Job | None = None,
) -> Model:
    """A model whose card holds its validation scores."""
    model = evaluate(dataset, method, validation, profiles, with_models=True, job=job).model
    assert model
    return model
