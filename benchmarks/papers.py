"""The two papers' figures beside ours, the protocol that explains the gap, and Rotation Forest against WEKA."""

import os
import re
import subprocess
from argparse import Namespace
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.common import percent, print_header, print_row, run_parts, timed
from cellocate_engine.dataset import Dataset, label_matrix
from cellocate_engine.exports import write_features
from cellocate_engine.features.embeddings import POOLS
from cellocate_engine.features.groups import compute_features
from cellocate_engine.features.segments import OSD_PERCENTS, segment_bounds
from cellocate_engine.files import scratch
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.job import Job
from cellocate_engine.learning.folds import Validation, grouped_folds
from cellocate_engine.learning.methods import PRESETS, Method, variations
from cellocate_engine.learning.rotation_forest import RotationForest
from cellocate_engine.learning.training import evaluate
from cellocate_engine.residues import Array
from cellocate_engine.search.profiles import Profiles, choose_source

APOPTOSIS, MPLOC = ("CL317", "ZW225"), ("Gpos-mPLoc", "Gneg-mPLoc")
JACKKNIFE, RANDOM, FAMILIES = Validation("jackknife"), Validation("random", 10), Validation("families", 10)
WEKA = ("java", "-cp", os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"), "weka.classifiers.meta.RotationForest")


def _load(data: Path, name: str) -> tuple[Dataset, Profiles]:
    return read_dataset(data / f"papers/{name}.fasta"), Profiles(pssm=str(data / f"papers/{name}-pssm.zip"))


def _accuracy(data: Path, name: str, method: str | Method, validation: Validation) -> str:
    """Counting a protein once under each of its labels, as the papers do."""
    dataset, profiles = _load(data, name)
    return percent(evaluate(dataset, method, validation, profiles).best.scores.sample_accuracy)


def _features(data: Path, name: str, method: str) -> tuple[Array, Array]:
    (dataset, profiles), blocks, job = _load(data, name), PRESETS[method].blocks, Job()
    proteins = [example.protein for example in dataset.examples]
    features = compute_features(proteins, blocks, choose_source(profiles, [], None, job), job)
    labels = label_matrix(dataset.examples, tuple(dataset.class_sizes))
    return features.matrix(blocks, np.arange(len(proteins))).astype(float), labels


def _leaky(matrix: Array, classes: Array) -> str:
    """Wrong on purpose: LDA sees every protein's label, and only the SVM is jackknifed."""
    projected = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis()).fit_transform(matrix, classes)
    return percent(cross_val_score(SVC(), projected, classes, cv=LeaveOneOut()).mean())


def du(options: Namespace) -> None:
    print_header("Jackknife accuracy, %", *(f"{name} {whose}" for name in APOPTOSIS for whose in ("paper", "ours")))

    def row(title: str, paper: tuple[object, object], ours: list[str]) -> None:
        print_row(title, paper[0], ours[0], paper[1], ours[1])

    for groups, paper in ((["ctm"], (89.9, 85.8)), (["aeca"], (89.9, 85.8)), (["ctm", "aeca"], (90.2, 85.3))):
        [method] = variations("ctm-aeca-lda-svm", groups, lda=False)
        row(method.name, paper, [_accuracy(options.data, name, method, JACKKNIFE) for name in APOPTOSIS])
    sets = [_features(options.data, name, "ctm-aeca-lda-svm") for name in APOPTOSIS]
    random = np.random.default_rng(0)
    row("LDA fitted once on all proteins (leaky)", (99.7, 95.6), [_leaky(x, y.argmax(axis=1)) for x, y in sets])
    row("the same with shuffled labels", ("", ""), [_leaky(x, random.permutation(y.argmax(axis=1))) for x, y in sets])
    for title, validation in (("ctm-aeca-lda-svm", JACKKNIFE), ("the same, 10 family folds", FAMILIES)):
        row(title, ("", ""), [_accuracy(options.data, name, "ctm-aeca-lda-svm", validation) for name in APOPTOSIS])


def _random_folds(labels: Array) -> Array:
    return grouped_folds(labels, np.arange(len(labels)), 10, 0)


def _forest_accuracy(matrix: Array, labels: Array) -> float:
    folds = _random_folds(labels)
    proteins, classes = np.nonzero(labels)
    right = 0
    for fold in np.unique(folds):
        held = folds[proteins] == fold
        forest = RotationForest(random_state=0).fit(matrix[proteins[~held]], classes[~held])
        right += (forest.predict(matrix[proteins[held]]) == classes[held]).sum()
    return right / len(proteins)


def dehzangi(options: Namespace) -> None:
    print_header("Rotation Forest, 10 random folds, %", "paper", "ours")
    for name, paper in zip(MPLOC, (83.6, 76.6), strict=True):
        print_row(name, paper, percent(_forest_accuracy(*_features(options.data, name, "rotation-forest"))))


def osd(options: Namespace) -> None:
    means, labels = _features(options.data, MPLOC[0], "rotation-forest")
    sums = means.copy()
    for values, sequence in zip(sums, _load(options.data, MPLOC[0])[0].sequences, strict=True):
        starts, ends = segment_bounds(len(sequence), OSD_PERCENTS)
        values[1:31] *= (ends - starts)[1:]
    print(f"Gpos-mPLoc with OSD's segments as sums, not means: {percent(_forest_accuracy(sums, labels))}%")


def _weka_run(folder: Path, fold: int) -> tuple[int, float]:
    """Right calls on the fold, and the seconds of the fit alone."""
    command = [*WEKA, "-I", "100", "-t", f"train{fold}.arff", "-T", f"test{fold}.arff", "-o"]
    report = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    right, seconds = (
        re.findall(f"{name} +([\\d.]+)", report)[-1] for name in ("Correctly Classified Instances", "build model:")
    )
    return int(right), float(seconds)


def weka(options: Namespace) -> None:
    """WEKA 3.6 fits on one thread. The first fold is timed on an idle machine; the others share the cores."""
    dataset, profiles = _load(options.data, MPLOC[0])
    matrix, labels = _features(options.data, MPLOC[0], "rotation-forest")
    folds = _random_folds(labels)
    proteins, classes = np.nonzero(labels[folds != 0])
    _, our_seconds = timed(lambda: RotationForest().fit(matrix[folds != 0][proteins], classes))
    with scratch() as folder:
        for fold in range(10):
            for part, rows in (("train", folds != fold), ("test", folds == fold)):
                examples = [dataset.examples[row] for row in np.flatnonzero(rows)]
                write_features(examples, "rotation-forest", folder / f"{part}{fold}.arff", profiles)
        right, weka_seconds = _weka_run(folder, 0)
        right += sum(result[0] for _, result in Job().map(partial(_weka_run, folder), range(1, 10)))
    print_header("Gpos-mPLoc, the same features and 10 folds", "accuracy, %", "seconds a fit")
    print_row("WEKA", percent(right / labels.sum()), f"{weka_seconds:.1f}")
    print_row("Cellocate", percent(_forest_accuracy(matrix, labels)), f"{our_seconds:.1f}")
    print(f"\nRatio: {weka_seconds / our_seconds:.1f}")


def best(options: Namespace) -> None:
    """The candidates are fixed here; "nested pick" chooses among them inside each fold."""
    joined = ["language-model", "sequence", "osd", "osa", "pssm-sc", "pssm-ac"]
    everywhere = [PRESETS["language-model"], *variations("language-model", joined, ["svm"])]
    linear = [variations("language-model", list(POOLS), ["logistic"], size=size)[0] for size in ("8M", "35M")]
    print_header("Accuracy, %", "method", "the paper's validation", "10 family folds")
    for name in (*APOPTOSIS, *MPLOC):
        dataset, profiles = _load(options.data, name)
        methods = everywhere + linear * (name in APOPTOSIS)
        runs = [
            evaluate(dataset, methods, validation, profiles, pick_best=True).outcomes
            for validation in (JACKKNIFE if name in APOPTOSIS else RANDOM, FAMILIES)
        ]
        for outcome in runs[0]:
            by_families = next(other for other in runs[1] if other.name == outcome.name)
            print_row(name, outcome.name, *(percent(one.scores.sample_accuracy) for one in (outcome, by_families)))


if __name__ == "__main__":
    run_parts(__doc__, du, dehzangi, osd, weka, best)
