"""The reference command, exact search and fast search against Swiss-Prot: time, likeness, and effect on models."""

import subprocess
from argparse import Namespace
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.model_selection import StratifiedKFold

from benchmarks.common import (
    CELLOCATE,
    ECOLI,
    empty_cache,
    percent,
    print_header,
    print_row,
    residues,
    run_parts,
    sample,
    timed,
    timed_command,
    write_fasta,
)
from cellocate_engine.dataset import Dataset
from cellocate_engine.features.groups import compute_features
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.formats.proteins import Protein
from cellocate_engine.formats.pssm import read_pssms
from cellocate_engine.job import Job
from cellocate_engine.learning.folds import Validation
from cellocate_engine.learning.methods import PRESETS
from cellocate_engine.learning.rotation_forest import RotationForest
from cellocate_engine.learning.training import evaluate, train
from cellocate_engine.predicting import predict
from cellocate_engine.residues import Array, blosum_rows
from cellocate_engine.search.databases import open_database, quoted
from cellocate_engine.search.profiles import Profiles, choose_source

SAMPLE = 30
SEED = 7  # fast search was tuned on other samples


def _reference(proteins: list[Protein], database: Path, folder: Path) -> None:
    folder.mkdir()

    def run(number: int) -> None:
        command = ["psiblast", "-db", quoted(database), "-num_iterations", "3", "-evalue", "0.001"]
        output = ["-out_ascii_pssm", str(folder / f"{number}.pssm")]
        subprocess.run([*command, *output], input=proteins[number].sequence.encode(), capture_output=True, check=True)

    list(Job().map(run, range(len(proteins))))


def _scores(folder: Path, proteins: list[Protein]) -> list[Array]:
    found = dict(read_pssms(folder))
    return [found.get(protein.sequence, blosum_rows(protein.sequence)).ravel() for protein in proteins]


def speed(options: Namespace) -> None:
    """Each run starts with an empty cache, so fast search builds its index each time."""
    database, drawn = open_database(options.db).path, sample(options.data / ECOLI, 600, SEED)
    seconds: dict[tuple[str, int], float] = {}
    scores, peak = {}, 0.0
    for count in (1, SAMPLE, len(drawn)):
        for way in ("reference", "exact", "fast"):
            if count > SAMPLE and way != "fast":
                seconds[way, count] = seconds[way, SAMPLE] * residues(drawn) / residues(drawn[:SAMPLE])
                continue
            with empty_cache() as folder:
                if way == "reference":
                    seconds[way, count] = timed(lambda: _reference(drawn[:count], database, folder / "out"))[1]  # noqa: B023
                else:
                    source = write_fasta(folder / "in.fasta", drawn[:count])
                    command = [*CELLOCATE, "profile", str(source), "--db", str(database), "--search", way]
                    seconds[way, count], memory = timed_command([*command, "-o", folder / "out"])
                    peak = max(peak, memory)
                scores[way] = _scores(folder / "out", drawn[:SAMPLE])
    print_header("Proteins", "reference, s", "exact, s", "fast, s", "exact, times as fast", "fast, times as fast")
    for count in (1, SAMPLE, len(drawn)):
        times = [seconds[way, count] for way in ("reference", "exact", "fast")]
        print_row(count, *(f"{value:.1f}" for value in (*times, times[0] / times[1], times[0] / times[2])))
    same = sum(map(np.array_equal, scores["reference"], scores["exact"]))
    alike = [np.corrcoef(*pair)[0, 1] for pair in zip(scores["reference"], scores["fast"], strict=True)]
    print(f"\nExact equals the reference for {same} of {SAMPLE}. Peak memory: {peak:.2f} GB.")
    print(f"Fast correlates with it at a median of {np.median(alike):.3f} (lowest {min(alike):.3f}).")


def models(options: Namespace) -> None:
    dataset, ways = (
        read_dataset(options.data / "papers/CL317.fasta"),
        [Profiles(options.db, "exact"), Profiles(options.db, "fast")],
    )
    job = Job()
    exact, fast = (dict(choose_source(way, [], None, job).profiles(dataset.sequences, job)) for way in ways)
    alike = [np.corrcoef(exact[sequence].scores.ravel(), fast[sequence].scores.ravel())[0, 1] for sequence in exact]
    print(f"On CL317, fast profiles correlate with exact ones at a median of {np.median(alike):.3f}.\n")
    print_header("CL317, ctm-aeca-lda-svm, %", "exact", "fast")
    for scheme in (Validation("random", 10), Validation("families", 10)):
        seeds = [replace(scheme, seed=seed) for seed in range(5)]
        scores = (
            [evaluate(dataset, "ctm-aeca-lda-svm", one, way).best.scores.accuracy for one in seeds] for way in ways
        )
        print_row(f"10 folds ({scheme.scheme}), mean of 5 seeds", *(percent(np.mean(part)) for part in scores))
    jackknifed = (evaluate(dataset, "ctm-aeca-lda-svm", Validation("jackknife"), way).best.scores for way in ways)
    print_row("jackknife", *(percent(scores.accuracy) for scores in jackknifed))
    folds = evaluate(dataset, "sequence", Validation("random", 10)).folds
    for trained_on in ways:
        right = np.zeros((len(ways), len(folds)), bool)
        for fold in range(10):
            rest = Dataset(tuple(e for e, own in zip(dataset.examples, folds, strict=True) if own != fold))
            model = train(rest, "ctm-aeca-lda-svm", Validation("random", 2), trained_on)
            held = [dataset.examples[row] for row in np.flatnonzero(folds == fold)]
            for hits, given in zip(right, ways, strict=True):
                calls = predict([example.protein for example in held], model, given).table()["location"]
                hits[folds == fold] = [call in example.labels for call, example in zip(calls, held, strict=True)]
        print_row(f"trained on {trained_on.search} profiles, given the column's", *map(percent, right.mean(axis=1)))


def forest(options: Namespace) -> None:
    dataset, blocks, job = read_dataset(options.data / "papers/CL317.fasta"), PRESETS["rotation-forest"].blocks, Job()
    proteins, classes = [e.protein for e in dataset.examples], np.array([e.labels[0] for e in dataset.examples])
    fast, exact = (
        compute_features(proteins, blocks, choose_source(Profiles(options.db, way), [], None, job), job).matrix(
            blocks, np.arange(len(classes))
        )
        for way in ("fast", "exact")
    )
    right = np.zeros(2)
    for rest, held in StratifiedKFold(10, shuffle=True, random_state=0).split(fast, classes):
        fitted = RotationForest(random_state=0).fit(fast[rest], classes[rest])
        right += [np.sum(fitted.predict(given[held]) == classes[held]) for given in (exact, fast)]
    print_header("CL317, Rotation Forest, %", "exact", "fast")
    print_row("trained on fast profiles, given the column's", *map(percent, right / len(classes)))


if __name__ == "__main__":
    run_parts(__doc__, speed, models, forest)
