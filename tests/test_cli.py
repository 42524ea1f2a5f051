import os
import subprocess
import sys

import pytest

import cellocate_engine
from cellocate_engine import home
from cellocate_engine.cli.parser import build_parser
from cellocate_engine.features.groups import GROUPS
from cellocate_engine.features.weights import BACKBONES
from cellocate_engine.learning.methods import CLASSIFIERS, PRESETS, STUDIES
from tests.helpers import CELLOCATE, CLEAN, write


def loaded_by(code):
    printed = subprocess.run(
        [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"], capture_output=True, text=True, check=True
    )
    return {name.partition(".")[0] for name in printed.stdout.split()}


def test_the_engine_never_imports_qt():
    code = (
        "import cellocate_engine as e, importlib, pkgutil\n"
        "for m in pkgutil.walk_packages(e.__path__, 'cellocate_engine.'): importlib.import_module(m.name)"
    )
    loaded = loaded_by(code)
    assert "sklearn" in loaded and not loaded & {"PySide6", "pyqtgraph", "cellocate_gui"}


def test_help_and_prediction_load_only_what_they_need(tmp_path):
    assert not loaded_by("from cellocate_engine.cli import main; main(['--help'])") & {"numpy", "PySide6"}
    arguments = [
        "predict",
        str(write(tmp_path / "a.fa", CLEAN)),
        "--model",
        "archaea-offline",
        "-o",
        str(tmp_path / "o.csv"),
    ]
    assert not loaded_by(f"from cellocate_engine.cli import main; assert not main({arguments})") & {"sklearn", "scipy"}


def test_the_help_names_every_choice(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    text = run("train", "--help")
    assert all(name in text for names in (PRESETS, GROUPS, CLASSIFIERS, STUDIES, BACKBONES) for name in names)
    assert build_parser().parse_args(["evaluate", "a"]).cv == "families"


def test_the_python_api_resolves():
    assert all(callable(getattr(cellocate_engine, name)) for name in cellocate_engine.__all__)


def test_progress_goes_to_stderr_and_any_console_can_print(tmp_path):
    command = [
        *CELLOCATE,
        "predict",
        write(tmp_path / "蛋白.fa", CLEAN),
        "--model",
        "archaea-offline",
        "-o",
        tmp_path / "o.csv",
    ]
    done = subprocess.run(
        command, capture_output=True, text=True, check=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert "Reading" in done.stderr and done.stdout.startswith("location")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--method", "magic"], 1, "Choose from language-model"),
        (["--features", "ptm,nope"], 1, "no feature group 'nope'"),
        (["--method", "sequence", "--attribute", "2"], 1, "OSD and OSA only"),
        (["--method", "sequence", "--cv", "given"], 1, "36 proteins have none"),
        (["--method", "sequence", "--identity", "0"], 1, "identity"),
        (["--method", "sequence", "--folds", "50"], 1, "only 3"),
        (["--method", "rotation-forest", "--db", "a", "--pssm", "b"], 1, "not both"),
        (["--threads", "0"], 2, "whole number"),
    ],
)
def test_wrong_options_get_one_clear_message(run, toy, arguments, status, message):
    assert message in run("evaluate", toy, *arguments, status=status)


def test_an_unexpected_error_is_logged_not_dumped(run, monkeypatch):
    monkeypatch.setattr("cellocate_engine.library.model_table", lambda: 1 / 0)
    assert str(home.log_file()) in run("models", status=1)
    assert "Traceback" in home.log_file().read_text()
    home.log_file().unlink()
