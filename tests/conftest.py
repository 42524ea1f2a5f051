import os
import random
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import platformdirs
import pytest

from cellocate_engine import cli, home
from cellocate_engine.errors import WeightsUnavailable
from cellocate_engine.features.embeddings import load_encoder
from cellocate_engine.job import Job
from cellocate_engine.search import programs
from tests.helpers import (
    ROOT,
    children,
    example_sequences,
    fasta,
    mutated,
    random_protein,
    script,
    toy_records,
    wait_for,
    write,
)
from tests.server import Server

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["BLAST_USAGE_REPORT"] = "false"
os.environ["NO_PROXY"] = "127.0.0.1"


def unavailable(reason):
    """CI has everything, so there a gap is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Every test has its own home and temporary folder, with awkward names, and must leave nothing behind."""
    temporary = tmp_path / "tmp földer"
    temporary.mkdir()
    monkeypatch.setenv("CELLOCATE_HOME", str(tmp_path / "hôme folder"))
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.delenv("BLASTDB", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    yield
    wait_for(lambda: not any(thread.name.startswith("cellocate") for thread in threading.enumerate()))
    assert not children()
    assert not list(tmp_path.rglob(".cellocate-*"))
    assert not (tmp_path / "hôme folder/cellocate.log").exists()


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("CELLOCATE_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        unavailable("the data sets are absent; set CELLOCATE_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def relatives():
    """Near and far relatives of the example's proteins, among unrelated ones."""
    rng = random.Random(1)
    records = [random_protein(rng, 200) for _ in range(100)]
    for number, sequence in enumerate(example_sequences()):
        member = sequence
        for _ in range(2 if number % 3 == 0 else 9):  # a chain, so that later rounds find more
            records.append(member := mutated(rng, member, 0.25))
    return fasta((f"relative{number}", sequence) for number, sequence in enumerate(records))


def make_database(base, text, *options, kind="prot"):
    base.parent.mkdir(parents=True, exist_ok=True)
    command = ["makeblastdb", "-dbtype", kind, "-title", "Test proteins", "-out", base.name, *options]
    subprocess.run(command, input=text.encode(), cwd=base.parent, check=True, capture_output=True)
    return base


@pytest.fixture(scope="session")
def database(tmp_path_factory, relatives):
    if not shutil.which("psiblast"):
        unavailable("BLAST+ is not on the PATH")
    return make_database(tmp_path_factory.mktemp("db") / "bäses here" / "small", relatives)


@pytest.fixture
def diamond():
    if not shutil.which("diamond"):
        unavailable("DIAMOND is not on the PATH")


@pytest.fixture(scope="session")
def downloaded_weights():
    """Kept between runs, so that they are fetched once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CELLOCATE_HOME", platformdirs.user_cache_dir("cellocate-tests"))
        try:
            for size in ("8M", "35M"):
                load_encoder(size, Job())
        except WeightsUnavailable as error:
            unavailable(str(error))
        return home.folder("weights")


@pytest.fixture
def weights(downloaded_weights):
    (home.folder() / "weights").symlink_to(downloaded_weights, target_is_directory=True)


@pytest.fixture
def no_hub(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture
def no_programs(database, monkeypatch, tmp_path):
    real = Path(shutil.which("psiblast")).parent
    monkeypatch.setenv("PATH", str(tmp_path / "nowhere"))
    monkeypatch.setattr(programs, "usual_folders", list)
    return real


@pytest.fixture
def wrapped_psiblast(database, tmp_path):
    """Puts a shell line in front of each search by the real psiblast."""

    def wrap(line):
        body = f'if [ "$1" != -version ]; then {line}; fi\nexec "{shutil.which("psiblast")}" "$@"'
        programs.choose_program_folder(script(tmp_path / "wrapped/psiblast", body).parent)

    return wrap


@pytest.fixture
def toy(tmp_path):
    return write(tmp_path / "toy sét.fasta", fasta(toy_records()))


@pytest.fixture
def run(capsys):
    """Runs a command, checks its status and returns what it printed: the last line alone, if it fails."""

    def command(*arguments, status=0):
        actual = cli.main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert actual == status, err
        return err.splitlines()[-1] if status else out + err

    return command


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("cellocate_engine.search.fetching.FIRST_PAUSE_SECONDS", 0.01)
    with Server() as running:
        with home.changing_settings() as settings:
            settings.mirror = running.address
        yield running
