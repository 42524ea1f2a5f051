"""The commands that read proteins: predict, train, evaluate, profile and features."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cellocate_engine import exports, library, locations, recent
from cellocate_engine.cli.console import Console
from cellocate_engine.dataset import Dataset, Example
from cellocate_engine.errors import CellocateError, counted
from cellocate_engine.files import check_target, write_text
from cellocate_engine.formats.labels import Incomplete, read_dataset
from cellocate_engine.formats.proteins import Protein, named_files, read_proteins
from cellocate_engine.formats.sheets import AmbiguousColumns, Columns
from cellocate_engine.formats.tables import check_ending, write_table
from cellocate_engine.job import Job
from cellocate_engine.learning import training
from cellocate_engine.learning.evaluation import Evaluation
from cellocate_engine.learning.folds import Validation
from cellocate_engine.learning.methods import DEFAULT_METHOD, Method, study, variations
from cellocate_engine.learning.model import save_model
from cellocate_engine.predicting import predict
from cellocate_engine.predictions import Predictions, top_classes
from cellocate_engine.report import write_report
from cellocate_engine.search.profiles import Profiles


def _columns(options: Namespace) -> Columns:
    return Columns(options.id_column, options.location_column, options.sequence_column)


def _profiles(options: Namespace) -> Profiles:
    return Profiles(options.db, options.search, options.pssm, options.pssm_from)


def _inputs(options: Namespace) -> list[Path]:
    given = [*options.inputs, *(getattr(options, "test", None) or [])]
    return [*named_files(given), *([Path(options.pssm)] if options.pssm else [])]


def _check_outputs(options: Namespace, tables: Sequence[Path | None], others: Sequence[Path | None] = ()) -> None:
    """Before the work, not after it."""
    targets = [path for path in (*tables, *others) if path]
    if len({path.resolve() for path in targets}) < len(targets):
        raise CellocateError("Two outputs have the same name. Give each its own.")
    for path in targets:
        check_target(path, _inputs(options))
        if path in tables:
            check_ending(path)


def _methods(options: Namespace) -> list[Method]:
    named = study(options.study) if getattr(options, "study", None) else []
    features = [group.strip().lower() for group in options.features.split(",")] if options.features else None
    return named + [
        method
        for base in options.method or ([] if named else [DEFAULT_METHOD])
        for method in variations(base, features, options.classifier, options.attribute, options.lda, options.size)
    ]


def _class_numbers(names: Sequence[str], classes: Sequence[str]) -> list[int]:
    keys = list(map(locations.spelling_key, classes))
    for name in names:
        if locations.spelling_key(name) not in keys:
            raise CellocateError(f"This model has no location {name!r}. It has: {', '.join(classes)}.")
    return [keys.index(locations.spelling_key(name)) for name in names]


def write_predictions(result: Predictions, options: Namespace, job: Job) -> None:
    wanted = np.ones(len(result.proteins), bool)
    if options.only:
        wanted &= np.isin(top_classes(result.probabilities), _class_numbers(options.only, result.classes))
    rows = np.flatnonzero(wanted & result.confident if options.confident else wanted)
    if options.output:
        table = result.psortb_table() if options.format == "psortb" else result.table()
        write_table(table.take(rows), options.output, job)
    if options.fasta:
        result.write_fasta(options.fasta, rows)


def write_evaluation(evaluation: Evaluation, options: Namespace, job: Job, console: Console) -> None:
    best = evaluation.best
    console.show(
        f"{best.name}: {evaluation.headline(best)} {evaluation.remark(best)}".strip(),
        evaluation.summary_table(),
        evaluation.class_table(best),
        evaluation.confusion_table(best),
        "\n".join(evaluation.notes),
    )
    if options.json:
        write_text(options.json, [evaluation.as_json()], evaluation.record.inputs)
    if options.report:
        write_report(evaluation, options.report)
    if options.predictions:
        write_table(evaluation.predictions_table(best), options.predictions, job)


def _predict(options: Namespace, job: Job, console: Console) -> None:
    _check_outputs(options, [options.output])
    profiles = _profiles(options)
    if options.only:
        _class_numbers(options.only, library.open_model(options.model).classes)
    proteins = read_proteins(options.inputs, _columns(options), job)
    result = predict(proteins, options.model, profiles, inputs=_inputs(options), job=job)
    if not options.no_recent:
        recent.remember(result, job)
    write_predictions(result, options, job)
    console.show(result.counts())
    if noted := sum(map(bool, result.notes)):
        console.tell(f"See the note column for {counted(noted, 'protein')}.")


def _datasets(options: Namespace, job: Job) -> tuple[Dataset, Dataset | None]:
    new_names: dict[str, str | None] = dict.fromkeys(options.leave_out)
    for pair in options.rename:
        old, _, new = pair.partition("=")
        if not new.strip():
            raise CellocateError(f"--rename takes OLD=NEW, not {pair!r}.")
        new_names[old] = new
    dataset = read_dataset(options.inputs, _columns(options), job).relabelled(new_names)
    if not options.test:
        return dataset, None
    return dataset, read_dataset(options.test, _columns(options), job).relabelled(new_names, where_present=True)


def _evaluate(options: Namespace, job: Job, console: Console) -> None:
    output = getattr(options, "output", None)
    _check_outputs(options, [options.predictions], [output, options.json, options.report])
    methods = _methods(options)
    dataset, test = _datasets(options, job)
    sizes = ", ".join(f"{name} {size:,}" for name, size in dataset.class_sizes.items())
    console.tell("\n".join([f"{counted(len(dataset.examples), 'protein')}: {sizes}", *dataset.notes()]))
    validation = Validation(options.cv, options.folds, options.identity / 100, options.coverage / 100, options.seed)
    evaluation = training.evaluate(
        dataset, methods, validation, _profiles(options),
        test=test, pick_best=options.pick_best, with_models=bool(output), job=job,
    )  # fmt: skip
    if not options.no_recent:
        recent.remember(evaluation, job)
    if output and evaluation.model:
        save_model(evaluation.model, output)
    write_evaluation(evaluation, options, job, console)


def _profile(options: Namespace, job: Job, console: Console) -> None:
    proteins = read_proteins(options.inputs, _columns(options), job)
    written = exports.write_profiles(proteins, options.output, _profiles(options), job)
    console.show(
        f"Wrote {counted(len(written), 'profile')} for {counted(len(proteins), 'protein')} to {options.output}"
    )


def _features(options: Namespace, job: Job, _: Console) -> None:
    [method, *others] = _methods(options)
    if others:
        raise CellocateError("A feature file holds one method's features. Give one method.")
    proteins: Sequence[Protein | Example]
    try:
        dataset = read_dataset(options.inputs, _columns(options), job)
        proteins = dataset.examples
        for note in dataset.notes():
            job.tell(note)
    except (Incomplete, AmbiguousColumns):
        proteins = read_proteins(options.inputs, _columns(options), job)
    exports.write_features(proteins, method, options.output, _profiles(options), _inputs(options), job)


COMMANDS = {
    "predict": _predict,
    "train": _evaluate,
    "evaluate": _evaluate,
    "profile": _profile,
    "features": _features,
}
