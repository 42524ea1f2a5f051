import random
import shutil

import pytest

from cellocate_engine import CellocateError, Job, Profiles, home
from cellocate_engine.search import databases
from cellocate_engine.search.profiles import choose_source
from tests.conftest import make_database
from tests.helpers import CLEAN, example_sequences, fasta, random_protein, write


@pytest.fixture
def volumes(database, relatives, tmp_path):
    base = make_database(tmp_path / "nr földer/nr", relatives, "-max_file_sz", "30KB")
    assert base.with_name("nr.03.pin").exists()
    return base


@pytest.mark.parametrize("pick", ["nr.03.pin", "nr.pal", "nr", "nr.01", "nr.00.psq", ""])
def test_any_part_stands_for_the_whole_database(volumes, relatives, pick):
    opened = databases.open_database(volumes.parent / pick)
    assert (opened.path, opened.proteins, opened.title) == (volumes, relatives.count(">"), "Test proteins")


@pytest.mark.parametrize("options", [["-blastdb_version", "4"], ["-parse_seqids"], ["-max_file_sz", "30KB"]])
def test_every_format_gives_the_same_profiles_even_read_only(database, diamond, relatives, tmp_path, options):
    base, sequences = make_database(tmp_path / "ré ad/db", relatives, *options), example_sequences()[1:2]
    for path in base.parent.iterdir():
        path.chmod(0o444)
    before = sorted(base.parent.iterdir())
    for way in ("exact", "fast"):
        [(_, ours)], [(_, usual)] = (
            choose_source(Profiles(str(one), way), sequences, None, Job()).profiles(sequences, Job())
            for one in (base, database)
        )
        assert (ours.scores == usual.scores).all() and not ours.note
    assert sorted(base.parent.iterdir()) == before


@pytest.mark.parametrize(
    ("lost", "message"), [("nr.02.p*", "lacks a volume"), ("nr.01.psq", "nr.01|lacks"), ("nr.pal", "nr.pal is missing")]
)
def test_a_missing_volume_is_named(volumes, lost, message):
    for path in volumes.parent.glob(lost):
        path.unlink()
    with pytest.raises(CellocateError, match=message):
        databases.open_database(volumes.with_name("nr.00.pin"))


def test_wrong_choices_are_explained(run, database, tmp_path):
    dna = make_database(
        tmp_path / "dna/nt", fasta([("a", random_protein(random.Random(0), 99, "ACGT")[1:])]), kind="nucl"
    )
    assert "nucleotide database" in run("databases", "add", dna.with_suffix(".nin"), status=1)
    assert "no protein BLAST database" in run("databases", "add", tmp_path / "nothing", status=1)
    assert "build a database from it" in run("databases", "add", write(tmp_path / "a.fa", CLEAN), status=1)
    assert databases.known_paths() == []


def test_databases_are_remembered_checked_and_forgotten(run, database, tmp_path):
    shutil.copytree(database.parent, tmp_path / "copy")
    assert "Test proteins" in run("databases", "add", tmp_path / "copy")
    assert databases.open_database("small").path == tmp_path / "copy/small"
    (tmp_path / "copy").rename(tmp_path / "moved")
    assert "If it was moved" in run("databases")
    (tmp_path / "moved").rename(tmp_path / "copy")
    assert "No databases yet" in run("databases", "remove", "small")
    assert (tmp_path / "copy/small.pin").exists()


def test_a_database_is_built_from_a_file_as_users_save_it(run, database, tmp_path):
    source = write(tmp_path / "my prôteins.fasta", CLEAN.encode("utf-16"))
    run("databases", "build", source)
    assert databases.open_database("my_prôteins").proteins == 2
    assert "already a database" in run("databases", "build", source, status=1)
    run("databases", "remove", "my_prôteins")
    assert not list(home.folder("databases").iterdir())


@pytest.mark.parametrize("way", ["BLASTDB", "ncbirc", "folder"])
def test_databases_already_there_are_found(run, volumes, tmp_path, monkeypatch, way):
    monkeypatch.chdir(tmp_path)
    if way == "BLASTDB":
        monkeypatch.setenv("BLASTDB", str(volumes.parent))
    elif way == "ncbirc":
        write(tmp_path / ".ncbirc", f"; paths\n[BLAST]\nBLASTDB={volumes.parent}\n")
    run("databases", "find", *[tmp_path] * (way == "folder"))
    assert databases.known_paths() == [volumes]


def test_blast_is_missed_by_name_and_found_in_a_chosen_folder(run, database, no_programs, tmp_path):
    assert "BLAST+ was not found" in run("databases", "add", database, status=1)
    assert "Neither psiblast nor diamond" in run("databases", "programs", tmp_path, status=1)
    run("databases", "programs", no_programs)
    assert "OK" in run("databases", "add", database)
