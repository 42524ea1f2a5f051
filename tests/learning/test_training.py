import json
import random
import re
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from scipy.io import arff
from sklearn.datasets import load_svmlight_file

from cellocate_engine import (
    Job,
    Profiles,
    Validation,
    evaluate,
    parse_proteins,
    predict,
    read_dataset,
    study,
    variations,
)
from cellocate_engine.learning import fitting, methods
from cellocate_engine.learning.evaluation import PICKED
from cellocate_engine.learning.methods import CLASSIFIERS, PRESETS, STUDIES
from cellocate_engine.library import add_model, open_model
from cellocate_engine.residues import ALPHABET
from cellocate_resources import EXAMPLE
from tests.helpers import fasta, mutated, random_protein, read_rows, toy_records, write


@pytest.mark.parametrize("lda", [False, True])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_every_classifier_learns_and_survives_its_file(toy, classifier, lda):
    methods = variations("sequence", ["ptm"], [classifier], lda=lda)
    evaluation = evaluate(read_dataset(toy), methods, Validation(folds=2), with_models=True)
    assert evaluation.best.scores.accuracy > 0.6
    proteins = parse_proteins(fasta(toy_records(3, seed=1)))
    stored = open_model(add_model(evaluation.model, "m"))
    assert (predict(proteins, stored).probabilities == predict(proteins, evaluation.model).probabilities).all()


def test_shuffled_labels_score_at_chance(data):
    dataset = read_dataset(data / "papers/CL317.fasta")
    labels = [example.labels for example in dataset.examples]
    random.Random(0).shuffle(labels)
    shuffled = [msgspec.structs.replace(e, labels=new) for e, new in zip(dataset.examples, labels, strict=True)]
    true, chance = (
        evaluate(
            one, "ctm-aeca-lda-svm", Validation("random", 10), Profiles(pssm=str(data / "papers/CL317-pssm.zip"))
        ).best
        for one in (dataset, replace(dataset, examples=tuple(shuffled)))
    )
    assert true.scores.accuracy > 0.8
    assert chance.scores.accuracy < chance.scores.baseline + 0.03 and abs(chance.scores.mcc) < 0.1


@pytest.mark.parametrize(("name", "least"), [("CL317", 0.86), ("ZW225", 0.82)])
def test_the_jackknife_on_deep_profiles(run, data, tmp_path, name, least):
    papers = data / "papers"
    options = ["--method", "ctm-aeca-lda-svm", "--cv", "jackknife", "--json", tmp_path / "s.json"]
    run("evaluate", papers / f"{name}.fasta", "--pssm", papers / f"{name}-pssm.zip", *options)
    scores = json.loads((tmp_path / "s.json").read_text())
    assert {"n", "accuracy", "macro_f1", "mcc", "classes", "per_class", "confusion"} <= set(scores)
    assert scores["accuracy"] >= least and scores["n"] == int(name[2:]) == np.sum(scores["confusion"])


def test_nothing_about_a_held_out_protein_reaches_its_fold(tmp_path):
    """Changing the other held-out proteins and every held-out label must not move a protein's prediction."""
    records = [(f"{header} fold={i % 2}", sequence) for i, (header, sequence) in enumerate(toy_records())]
    rng = random.Random(5)
    changed = [
        (h, s)
        if i % 2
        else (f"x location={['Cytoplasm', 'Extracellular'][i % 4 // 2]} fold=0", random_protein(rng) if i else s)
        for i, (h, s) in enumerate(records)
    ]
    methods = ["sequence", *variations("sequence", classifiers=["svm"], lda=True)]
    before, after = (
        {
            o.name: o.probabilities[0]
            for o in evaluate(
                read_dataset(write(tmp_path / "a.fa", fasta(r))), methods, Validation("given", identity=1)
            ).outcomes
        }
        for r in (records, changed)
    )
    assert all(before[name] == pytest.approx(after[name], abs=1e-6) for name in before)


@pytest.fixture
def relatives_only(tmp_path):
    """Labels that follow the family and nothing else."""
    rng = random.Random(0)
    founders = [random_protein(rng, 120) for _ in range(30)]
    records = [
        (f"p location={'AB'[n % 2]}", mutated(rng, founder, 0.1))
        for n, founder in enumerate(founders)
        for _ in range(4)
    ]
    return read_dataset(write(tmp_path / "relatives.fa", fasta(records)))


def test_family_folds_expose_what_random_folds_hide(relatives_only):
    by_families, at_random = (evaluate(relatives_only, "sequence", way) for way in (None, Validation("random")))
    assert by_families.best.scores.accuracy < 0.7 and at_random.best.scores.accuracy > 0.95
    assert "on new families" in by_families.headline(by_families.best)
    assert "on relatives of the training set" in at_random.headline(at_random.best)
    assert "120 of the 120 tested proteins had family members in training." in at_random.notes
    # Calibrated in inner folds that respect families, it knows that it is guessing.
    assert by_families.best.probabilities.max(axis=1).mean() < 0.7


def test_a_class_that_is_one_family_is_reported(tmp_path):
    rng = random.Random(0)
    founder = random_protein(rng, 100)
    records = toy_records(6) + [("x location=Nucleus", mutated(rng, founder, 0.1)) for _ in range(6)]
    evaluation = evaluate(read_dataset(write(tmp_path / "a.fa", fasta(records))), "sequence")
    assert evaluation.notes[0].startswith("Nucleus is a single family")
    assert evaluation.best.scores.per_class["Nucleus"].sensitivity == 0


def test_identical_proteins_do_not_break_any_classifier(tmp_path):
    sequence = random_protein(random.Random(0))
    dataset = read_dataset(write(tmp_path / "a.fa", fasta((f"p location={'AB'[i % 2]}", sequence) for i in range(8))))
    methods = [m for lda in (False, True) for m in variations("sequence", classifiers=list(CLASSIFIERS)[1:], lda=lda)]
    for outcome in evaluate(dataset, methods, Validation("random", 2)).outcomes:
        assert outcome.scores.accuracy == 0.5 and np.isfinite(outcome.probabilities).all()


def test_further_locations_are_learned(tmp_path):
    rng = random.Random(0)
    both = [
        ("b location=Cytoplasm|Extracellular", random_protein(rng, 70, ALPHABET + "DEKRSTNC" * 3)) for _ in range(20)
    ]
    evaluation = evaluate(
        read_dataset(write(tmp_path / "a.fa", fasta(toy_records(20) + both))), "sequence", with_models=True
    )
    assert evaluation.best.scores.multi_label.exact_match > 0.85  # 0.75 with no further locations
    table = predict(parse_proteins(fasta([both[0], toy_records(1, 3)[1]])), evaluation.model).table()
    assert {table["location"][0], table["also_in"][0]} == {"Cytoplasm", "Extracellular"} and table["also_in"][1] == ""


def test_the_same_seed_gives_the_same_result_at_any_thread_count(toy):
    methods = variations(
        "sequence", classifiers=["kernel-ridge", "mlp", "rotation-forest", "random-forest", "rbf-network"]
    )

    def probabilities(threads, seed=0):
        outcomes = evaluate(read_dataset(toy), methods, Validation(folds=2, seed=seed), job=Job(threads)).outcomes
        return {outcome.name: outcome.probabilities.tobytes() for outcome in outcomes}

    assert probabilities(1) == probabilities(5) != probabilities(2, seed=1)


def test_a_winner_is_marked_as_such_and_the_nested_pick_uses_inner_folds_only(toy, monkeypatch):
    good, poor = variations("sequence", ["ptm"], ["logistic", "knn"])
    plain = evaluate(read_dataset(toy), [good, poor])
    assert "optimistic" in plain.remark(plain.best) and plain.outcomes[1].p_against_top is not None
    fit = fitting.fit
    monkeypatch.setattr(fitting, "fit", lambda m, *rest: replace(fit(m, *rest), inner_accuracy=float(m == poor)))
    nested = evaluate(read_dataset(toy), [good, poor], pick_best=True)
    by_name = {outcome.name: outcome for outcome in nested.outcomes}
    assert nested.best.name == PICKED and nested.model.method == poor
    assert (nested.best.probabilities == by_name[poor.name].probabilities).all()


def test_a_separate_test_file(run, toy, tmp_path):
    test = write(tmp_path / "test.fa", fasta(toy_records(4, seed=9)))
    options = ["--method", "sequence", "--test", test, "--rename", "Extracellular=Out"]
    assert "on the test file" in run(
        "train", toy, *options, "--json", tmp_path / "s.json", "-o", tmp_path / "m.cellocate"
    )
    assert json.loads((tmp_path / "s.json").read_text())["n"] == 12
    assert open_model(tmp_path / "m.cellocate").card.class_sizes == {"Cytoplasm": 12, "Cell membrane": 12, "Out": 12}


def test_the_language_model_joins_profile_features(run, weights, database, tmp_path):
    options = ["--features", "language-model,ctm,osd", "--size", "8M", "--attribute", "KYTJ820101", "--db", database]
    run("train", EXAMPLE, *options, "-o", tmp_path / "m.cellocate")
    model = open_model(tmp_path / "m.cellocate")
    assert model.card.scores.accuracy > 0.4 and "ESM-2 8M" in model.needs and "small" in model.needs
    run("predict", EXAMPLE, "--model", tmp_path / "m.cellocate", "--db", database, "-o", tmp_path / "o.csv")
    assert all(row["location"].replace(" ", "_") in row["description"] for row in read_rows(tmp_path / "o.csv"))


def test_a_large_set_gets_the_perceptron_and_the_detail():
    large = PRESETS["language-model"].for_set_of(methods.EXACT_KERNEL_UP_TO + 1)
    assert (large.classifier, large.features) == ("mlp", ("language-model", "language-model-detail", "sequence"))


def test_studies_repeat_the_papers():
    assert [len({method.name for method in study(name)}) for name in STUDIES] == [5, 4, 4, 8, 10]
    assert PRESETS["rotation-forest"] in study("attributes")


def test_the_report_is_self_contained_and_keeps_text_as_text(run, tmp_path):
    source = write(tmp_path / "a.fa", fasta(toy_records()).replace("Extracellular", "<script>x"))
    run(
        "evaluate",
        source,
        "--method",
        "sequence",
        "--classifier",
        "svm",
        "--classifier",
        "knn",
        "--report",
        tmp_path / "r.html",
    )
    page = (tmp_path / "r.html").read_text()
    assert "<script" not in page and "&lt;script&gt;x" in page and not re.search(r"src=|href=|url\(", page)
    assert page.count("<svg") == 3 and all(text in page for text in ("Pedregosa", "optimistic", "numpy", "bootstrap"))


def test_feature_files_agree_with_each_other(run, toy, tmp_path):
    for ending in ("csv", "libsvm", "arff"):
        run("features", toy, "--features", "ptm", "-o", tmp_path / f"f.{ending}")
    rows = read_rows(tmp_path / "f.csv")
    table = np.array([list(row.values())[2:] for row in rows], float)
    sparse, classes = load_svmlight_file(str(tmp_path / "f.libsvm"), n_features=40)
    weka, _ = arff.loadarff(tmp_path / "f.arff")
    assert sparse.toarray() == pytest.approx(table) and classes.tolist() == [1] * 12 + [2] * 12 + [3] * 12
    assert np.array([list(row)[:-1] for row in weka]) == pytest.approx(table)
    assert [name.decode() for name in weka["location"]] == [row["location"] for row in rows]
