"""How well the built-in models' recipes do on held-out proteins, and how honest their confidence is."""

from argparse import Namespace

import numpy as np
from msgspec.structs import replace

from benchmarks.common import CELLOCATE, EUKARYOTES, percent, print_header, print_row, run_parts, timed_command
from benchmarks.training_sets import GROUP_OF_MODEL, group, older_examples, prokaryote_set, recent_examples
from cellocate_engine.dataset import Dataset, Example
from cellocate_engine.features.embeddings import embeddings
from cellocate_engine.files import scratch
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.job import Job
from cellocate_engine.learning import metrics
from cellocate_engine.learning.evaluation import Evaluation
from cellocate_engine.learning.training import evaluate
from cellocate_engine.library import OFFLINE
from cellocate_engine.recent import delete_result, open_result, saved_results
from cellocate_engine.residues import Array

METHODS = ("language-model", "sequence")


def _held_out(model: str, older: list[Example], recent: tuple[Example, ...]) -> Array:
    """For each recent protein of the model's group: whether it is right, and the confidence."""
    own, parts = GROUP_OF_MODEL[model.removesuffix(OFFLINE)], []
    for fold in "01":
        training = prokaryote_set(model, older, [e for e in recent if e.fold != fold])
        # The other groups' proteins ride along unscored, so that runs share their search for families.
        test = [
            e if own in ("", group(e)) else replace(e, labels=("Cytoplasm",), decoy=True)
            for e in recent
            if e.fold == fold
        ]
        evaluation = evaluate(training, METHODS[model.endswith(OFFLINE)], test=Dataset(tuple(test)))
        found = evaluation.best.probabilities
        parts.append(np.column_stack([metrics.hits(found, evaluation.labels), found.max(axis=1)]))
    return np.vstack(parts)


def prokaryotes(options: Namespace) -> None:
    older, recent = older_examples(options.data, Job()), recent_examples(options.data)
    print_header("recent.fasta", "proteins", "accuracy, %", "calibration error")
    for ending in ("", OFFLINE):
        results = {model + ending: _held_out(model + ending, older, recent) for model in GROUP_OF_MODEL}
        results[f"the three groups' models{ending}"] = np.vstack(list(results.values())[:3])
        for name, (right, confidence) in zip(results, map(np.transpose, results.values()), strict=True):
            print_row(name, len(right), percent(right.mean()), f"{metrics.calibration_error(confidence, right):.3f}")


def eukaryotes(options: Namespace) -> None:
    """Through the command line, so that it also times training on a large set. Families are found in the first run."""
    source = options.data / EUKARYOTES
    dict(embeddings("35M", read_dataset(source).sequences, Job()))
    print_header(
        "Given folds", "top location true, %", "without fold 0, %", "calibration error", "exact match", "micro F1",
        "macro F1", "seconds", "GB",
    )  # fmt: skip
    for method in METHODS:
        with scratch() as folder:
            seconds, memory = timed_command(
                [*CELLOCATE, "train", source, "--method", method, "--cv", "given", "-o", folder / "m"]
            )
        evaluation = open_result(saved := saved_results()[0].path)
        delete_result(saved)
        assert isinstance(evaluation, Evaluation) and evaluation.best.scores.multi_label
        several = evaluation.best.scores.multi_label
        right = metrics.hits(evaluation.best.probabilities, evaluation.labels)
        others = (evaluation.best.scores.calibration_error, several.exact_match, several.micro_f1, several.macro_f1)
        accuracies = map(percent, (right.mean(), right[evaluation.folds != 0].mean()))
        print_row(method, *accuracies, *(f"{value:.3f}" for value in others), f"{seconds:.0f}", f"{memory:.1f}")


if __name__ == "__main__":
    run_parts(__doc__, prokaryotes, eukaryotes)
