"""How well the built-in models' recipes do on held-out proteins, and how honest their confidence is."""

from argparse import Namespace

import numpy as np
from msgspec.structs import replace

from benchmarks.common import EUKARYOTES, percent, print_header, print_row, run_parts
from benchmarks.training_sets import GROUP_OF_MODEL, group, older_examples, prokaryote_set, recent_examples
from cellocate_engine.dataset import Dataset, Example
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.job import Job
from cellocate_engine.learning import metrics
from cellocate_engine.learning.folds import Validation
from cellocate_engine.learning.training import evaluate
from cellocate_engine.residues import Array

METHODS = ("language-model", "sequence")


def _held_out(model: str, older: list[Example], recent: tuple[Example, ...]) -> dict[str, Array]:
    """By method: for each recent protein of the model's group, whether it is right and the confidence."""
    results: dict[str, list[Array]] = {method: [] for method in METHODS}
    for fold in "01":
        tested = [e for e in recent if e.fold == fold and GROUP_OF_MODEL[model] in ("", group(e))]
        training = prokaryote_set(model, older, [e for e in recent if e.fold != fold])
        # The fold's other proteins ride along unscored, so that every run shares one search for families.
        others = [replace(e, labels=("Cytoplasm",), decoy=True) for e in recent if e.fold == fold and e not in tested]
        evaluation = evaluate(training, METHODS, test=Dataset((*tested, *others)))
        for outcome in evaluation.outcomes:
            right = metrics.hits(outcome.probabilities, evaluation.labels)
            results[outcome.name].append(np.column_stack([right, outcome.probabilities.max(axis=1)]))
    return {method: np.vstack(parts) for method, parts in results.items()}


def prokaryotes(options: Namespace) -> None:
    older, recent = older_examples(options.data, Job()), recent_examples(options.data)
    results = {model: _held_out(model, older, recent) for model in GROUP_OF_MODEL}
    own_models = [results[model] for model, own in GROUP_OF_MODEL.items() if own]
    results["all, each by its group's model"] = {m: np.vstack([one[m] for one in own_models]) for m in METHODS}
    print_header(
        "recent.fasta", "proteins", "accuracy, %", "calibration error", "offline: accuracy, %", "calibration error"
    )
    for name, by_method in results.items():
        cells = []
        for right, confidence in (by_method[method].T for method in METHODS):
            cells += [percent(right.mean()), f"{metrics.calibration_error(confidence, right):.3f}"]
        print_row(name, len(by_method[METHODS[0]]), *cells)


def eukaryotes(options: Namespace) -> None:
    evaluation = evaluate(read_dataset(options.data / EUKARYOTES), METHODS, Validation("given"))
    print_header(
        "Given folds",
        "top location true, %",
        "without fold 0",
        "calibration error",
        "exact match",
        "micro F1",
        "macro F1",
    )
    for outcome in evaluation.outcomes:
        scores, right = outcome.scores, metrics.hits(outcome.probabilities, evaluation.labels)
        assert scores.multi_label
        several = (scores.multi_label.exact_match, scores.multi_label.micro_f1, scores.multi_label.macro_f1)
        others = (f"{value:.3f}" for value in (scores.calibration_error, *several))
        print_row(outcome.name, percent(scores.accuracy), percent(right[evaluation.folds != 0].mean()), *others)


if __name__ == "__main__":
    run_parts(__doc__, prokaryotes, eukaryotes)
