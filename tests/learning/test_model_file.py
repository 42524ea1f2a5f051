import io
import json
import pickle
import zipfile

import numpy as np
import pytest

from cellocate_engine import CellocateError, open_model, parse_proteins, predict, recent
from cellocate_engine.learning.methods import CLASSIFIERS
from tests.helpers import CLEAN, FIXTURES, fasta, toy_records, write
from tests.inputs import zipped

STORED = FIXTURES / "format-1"


def members(name):
    with zipfile.ZipFile(STORED / f"{name}.cellocate") as archive:
        return {member: archive.read(member) for member in archive.namelist()}


def array_bytes(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


@pytest.mark.parametrize("name", list(CLASSIFIERS)[1:])
def test_a_model_of_format_1_gives_the_answers_that_it_gave(name):
    expected = json.loads((STORED / "answers.json").read_text())
    result = predict(parse_proteins(expected["proteins"]), STORED / f"{name}.cellocate")
    assert result.probabilities == pytest.approx(np.array(expected[name]), abs=1e-4)


def test_results_of_format_1_open_whole():
    prediction = recent.open_result(STORED / "prediction.cellocate-result")
    assert list(prediction.table()["location"]) == ["Outer membrane", "Cytoplasm", ""]
    assert prediction.proteins[0].description == "Protéine A" and prediction.record.settings["Model"]
    evaluation = recent.open_result(STORED / "evaluation.cellocate-result")
    assert len(evaluation.summary_table()) == 3 and len(evaluation.predictions_table(evaluation.best)) == 18
    assert predict(parse_proteins(fasta(toy_records(1))), evaluation.model).table()["location"][0] == "Cytoplasm"


def test_a_model_holds_only_json_and_numbers():
    for name, content in members("rotation-forest").items():
        assert json.loads(content) if name.endswith(".json") else np.load(io.BytesIO(content)).dtype.kind in "fi"


def changed_array(field, change):
    def damage(files):
        name = json.loads(files["manifest.json"])["predictor"]["steps"][-1][field]
        return zipped(files | {name: array_bytes(change(np.load(io.BytesIO(files[name]))))})

    return damage


def changed_text(member, old, new):
    return lambda files: zipped(files | {member: files[member].replace(old, new)})


DAMAGE = {
    "empty": lambda _: b"",
    "a pickle": lambda _: pickle.dumps({"model": 1}),
    "another zip": lambda _: zipped({"a.txt": "a"}),
    "cut short": lambda files: zipped(files)[:-200],
    "a flipped byte": lambda files: (packed := zipped(files))[:3000] + bytes([packed[3000] ^ 1]) + packed[3001:],
    "a missing array": lambda files: zipped({name: data for name, data in files.items() if name != "arrays/1.npy"}),
    "a pickled array": changed_array("values", lambda array: array.astype(object)),
    "a short array": changed_array("thresholds", lambda array: array[1:]),
    "not a number": changed_array("values", lambda array: array * np.nan),
    "a loop": changed_array("children", lambda array: array * 0),
    "a missing node": changed_array("children", lambda array: array + 1),
    "a missing feature": changed_array("features", lambda array: array - 1),
    "an unknown step": changed_text("manifest.json", b'"trees"', b'"exec"'),
    "other features": changed_text("manifest.json", b'["ptm"]', b'["sequence"]'),
    "a class too few": changed_text("manifest.json", b'"classes":["Cytoplasm",', b'"classes":['),
    "deep nesting": lambda files: zipped(files | {"header.json": b'{"a":' + b"[" * 100_000}),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_or_foreign_file_is_refused(run, tmp_path, kind):
    path = write(tmp_path / "m.cellocate", DAMAGE[kind](members("random-forest")))
    message = run("predict", write(tmp_path / "a.fa", CLEAN), "--model", path, "-o", tmp_path / "o.csv", status=1)
    assert "m.cellocate is damaged or is not a Cellocate model" in message


def test_a_newer_format_a_result_and_an_oversized_file_say_so(tmp_path, monkeypatch):
    newer = changed_text("header.json", b'"format_version":1', b'"format_version":2')(members("svm"))
    with pytest.raises(CellocateError, match="newer Cellocate"):
        open_model(write(tmp_path / "m.cellocate", newer))
    with pytest.raises(CellocateError, match="holds a Cellocate prediction"):
        open_model(STORED / "prediction.cellocate-result")
    monkeypatch.setattr("cellocate_engine.formats.archive.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(CellocateError, match="unpacks to more than"):
        open_model(STORED / "svm.cellocate")
