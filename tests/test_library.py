import json

import numpy as np
import pytest

from cellocate_engine import explain, library, open_model, parse_proteins, predict
from cellocate_resources import MODELS
from tests.helpers import CLEAN, FIXTURES, OMPA, THIO

PROKARYOTIC = ("Cytoplasm", "Cytoplasmic membrane", "Periplasm", "Outer membrane", "Cell wall", "Extracellular")


@pytest.mark.parametrize("name", library.BUILT_IN)
def test_each_built_in_model_has_a_card(name):
    model = open_model(name)
    assert {"About", "Data", "Credit", "Accuracy", "Needs"} <= set(model.facts())
    assert model.card.validation.scheme == "families"
    assert model.method.needs_weights == (name in library.ORGANISMS)
    assert model.method.needs_profiles == (name in library.PAPERS)
    if name not in library.PAPERS:
        assert model.card.scores.calibration_error <= 0.06


def test_together_they_stay_under_40_mb():
    assert sum(path.stat().st_size for path in MODELS.iterdir()) < 40e6


@pytest.mark.parametrize("ending", ["", "-offline"])
def test_each_group_has_its_own_locations(ending):
    one_membrane = tuple(name for name in PROKARYOTIC if name not in ("Periplasm", "Outer membrane"))
    assert open_model(f"prokaryote{ending}").classes == PROKARYOTIC
    assert open_model(f"gram-positive{ending}").classes == open_model(f"archaea{ending}").classes == one_membrane
    assert len(open_model(f"eukaryote{ending}").classes) == 10


@pytest.mark.parametrize("name", [name for name in library.BUILT_IN if name not in library.PAPERS])
def test_built_in_models_give_the_answers_that_they_gave(weights, name):
    """Stored models depend on the features staying what they are. Another CPU's rounding moves them a little."""
    expected = json.loads((FIXTURES / "built_in_answers.json").read_text())[name]
    assert predict(parse_proteins(CLEAN), name).probabilities == pytest.approx(np.array(expected), abs=0.03)


@pytest.mark.parametrize("name", ["gram-negative", "gram-negative-offline"])
def test_an_exported_proteins_call_rests_on_its_signal_peptide(weights, name):
    result = predict(parse_proteins(OMPA[:23] + THIO[1:]), name)
    explanation = explain(result, 0)
    assert explanation.location != "Cytoplasm" and explanation.ends[explanation.drops.argmax()] <= 32
    assert str(explanation).startswith("Rests most on residues")


def test_models_are_imported_exported_and_removed(run, tmp_path):
    run("models", "export", "archaea-offline", "-o", tmp_path / "archaea.cellocate")
    assert "Imported as archaea_2" in run("models", "import", tmp_path / "archaea.cellocate")
    assert run("models", "show", "archaea_2") == run("models", "show", "archaea-offline")
    assert "your own" in run("models")
    assert "cannot be removed" in run("models", "remove", "archaea", status=1)
    run("models", "remove", "archaea_2")
    assert "The models are: gram-negative" in run("models", "show", "archaea_2", status=1)
