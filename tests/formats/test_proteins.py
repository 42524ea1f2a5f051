import gzip
import random
import re

import pytest

from cellocate_engine import CellocateError, Columns, parse_proteins, read_proteins
from cellocate_engine.formats.proteins import fasta_text
from tests.helpers import CLEAN, OMPA, THIO, fasta, random_protein, read_rows, write
from tests.inputs import GENBANK, GENPEPT, REFUSED, SAME_PROTEINS, numbered


@pytest.fixture
def predicted(run, tmp_path):
    def predict(content, *options):
        source, table = write(tmp_path / "prötein file", content), tmp_path / "öut put.csv"
        run("predict", source, "--model", "gram-negative-offline", "-o", table, *options)
        return read_rows(table)

    return predict


@pytest.mark.parametrize("form", SAME_PROTEINS)
def test_a_file_as_users_save_it_gives_the_clean_result(predicted, form):
    assert predicted(SAME_PROTEINS[form]) == predicted(CLEAN)


@pytest.mark.parametrize("form", REFUSED)
def test_what_is_no_protein_file_is_refused_with_its_cause(run, tmp_path, form):
    content, cause = REFUSED[form]
    source = write(tmp_path / "input", content)
    assert re.search(cause, run("predict", source, "--model", "archaea-offline", "-o", tmp_path / "o.csv", status=1))
    assert not (tmp_path / "o.csv").exists()


def test_a_blast_database_file_is_refused(database):
    with pytest.raises(CellocateError, match="part of a BLAST database"):
        read_proteins(database.with_suffix(".pin"))


@pytest.mark.parametrize("letter", "XBZJUO*")
def test_unusual_residues_are_predicted_with_a_note(predicted, letter):
    [row] = predicted(f">a\n{THIO[:40]}{letter}{THIO[40:]}\n")
    assert row["location"] == "Cytoplasm" and letter in row["note"] and row["length"] == str(len(THIO) + 1)


@pytest.mark.parametrize("sequence", ["", "*", "X" * 50, "MKT", "ACGT" * 20])
def test_a_record_that_cannot_be_judged_keeps_its_row(predicted, sequence):
    first, middle, last = predicted(fasta([("a", OMPA), ("odd", sequence), ("b", THIO)]))
    assert (middle["id"], middle["location"], middle["confidence"]) == ("odd", "", "") and middle["note"]
    assert first["location"] and last["location"]


def test_repeated_ids_and_sequences_keep_a_row_each(predicted):
    rows = predicted(fasta([("a", OMPA), ("a", THIO), ("b", OMPA)]))
    assert [row["id"] for row in rows] == ["a", "a", "b"]
    assert rows[0]["confidence"] == rows[2]["confidence"] != rows[1]["confidence"]


def test_greek_letters_survive(predicted):
    name = "\N{GREEK SMALL LETTER ALPHA}-amylase \N{GREEK SMALL LETTER BETA}"
    assert predicted(f">a {name}\nMKTLLLAAAGG\n")[0]["description"] == name


def test_ids_are_kept_as_typed(predicted):
    ids = ["a|b/c:d", "0012", "é", "x" * 200, "CON", "abc", "ABC", "SEPT2", "1E5"]
    assert [row["id"] for row in predicted(fasta((name, THIO) for name in ids))] == ids


@pytest.mark.parametrize(
    "text", [THIO, f"; a comment, with; commas\n{THIO}", numbered(THIO), f"ORIGIN\n{numbered(THIO)}\n//"]
)
def test_a_bare_sequence_is_predicted(predicted, text):
    [row] = predicted(text)
    assert (row["location"], row["length"]) == ("Cytoplasm", str(len(THIO)))


def test_genbank_gives_its_translations_by_locus_tag(predicted):
    coding, pseudo = predicted(GENBANK)
    assert (coding["id"], coding["description"]) == ("PROKKA_00001", "outer membrane protein A")
    assert coding["confidence"] == predicted(CLEAN)[0]["confidence"]
    assert (pseudo["id"], pseudo["note"]) == ("PROKKA_00002", "No sequence.")


def test_genpept_gives_its_protein():
    assert [(p.id, p.sequence) for p in parse_proteins(GENPEPT)] == [("NP_418228.2", THIO)]


def test_titin_is_predicted(run, weights, tmp_path):
    source = write(tmp_path / "titin.fa", f">titin\n{random_protein(random.Random(0), 35_000)}")
    run("predict", source, "--model", "eukaryote", "-o", tmp_path / "o.tsv")
    [row] = read_rows(tmp_path / "o.tsv")
    assert row["location"] and row["length"] == "35000"


def test_several_files_add_a_file_column(run, tmp_path):
    files = [write(tmp_path / name, CLEAN) for name in ("a.faa", "b.faa")]
    printed = run("predict", *files, "--model", "prokaryote-offline", "-o", tmp_path / "o.csv")
    assert [row["file"] for row in read_rows(tmp_path / "o.csv")] == ["a.faa", "a.faa", "b.faa", "b.faa"]
    assert re.search(r"location +a.faa +b.faa", printed)


def test_ambiguous_columns_are_asked_for(run, predicted, tmp_path):
    table = f"name,mature,precursor\na,{THIO},{OMPA}\n"
    source = write(tmp_path / "t.csv", table)
    assert "--sequence-column" in run(
        "predict", source, "--model", "archaea-offline", "-o", tmp_path / "o.csv", status=1
    )
    assert predicted(table, "--sequence-column", "precursor")[0]["length"] == str(len(OMPA))
    assert parse_proteins(f"a\t{THIO}\n", Columns(id="1", sequence="2"))[0].id == "a"


def test_limits_refuse_clearly(tmp_path, monkeypatch):
    monkeypatch.setattr("cellocate_engine.formats.text.MAX_INPUT_BYTES", 5_000_000)
    with pytest.raises(CellocateError, match=r"more than 5\.0 MB"):
        read_proteins(write(tmp_path / "endless.gz", gzip.compress(b"A" * 1_000_000) * 5000))
    monkeypatch.setattr("cellocate_engine.formats.proteins.MAX_PROTEINS", 3)
    with pytest.raises(CellocateError, match="more than 3 proteins"):
        parse_proteins(CLEAN * 2)


@pytest.mark.parametrize("seed", range(25))
def test_layout_never_changes_the_proteins(seed):
    rng = random.Random(seed)
    records = [(f"p{number}", random_protein(rng, rng.randint(25, 200))) for number in range(rng.randint(1, 6))]
    end = rng.choice(["\n", "\r\n", "\r"])
    noise = ["", "", "", "", " ", "\t", "-", "12", end, end * 2]
    text = "".join(
        f">{name}{end}{''.join(rng.choice([x, x.lower()]) + rng.choice(noise) for x in sequence)}{end}"
        for name, sequence in records
    )
    proteins = parse_proteins(text)
    assert [(protein.id, protein.sequence) for protein in proteins] == records
    assert parse_proteins("".join(map(fasta_text, proteins))) == proteins
