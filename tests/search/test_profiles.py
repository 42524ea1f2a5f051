import random
import shutil
import subprocess
import threading

import numpy as np
import pytest

from cellocate_engine import CellocateError, Job, Profiles, read_proteins
from cellocate_engine.errors import Cancelled
from cellocate_engine.formats.pssm import parse_pssm, read_pssms
from cellocate_engine.residues import blosum_rows
from cellocate_engine.search import databases, profiles
from cellocate_engine.search.profiles import NO_HITS_NOTE, choose_source
from cellocate_resources import EXAMPLE
from tests.conftest import make_database
from tests.helpers import CLEAN, children, example_sequences, fasta, random_protein, read_rows, wait_for, write

SEQUENCES = example_sequences()


def search(database, sequences, way="exact", job=None):
    job = job or Job()
    return dict(choose_source(Profiles(str(database), way), sequences, None, job).profiles(sequences, job))


def test_exact_profiles_are_those_of_the_reference_command(database, tmp_path):
    orphan = random_protein(random.Random(0))
    ours, rounds = search(database, [*SEQUENCES[:15], orphan]), set()
    for sequence in ours:
        (saved := tmp_path / "pssm").unlink(missing_ok=True)
        command = [
            "psiblast",
            "-db",
            f'"{database}"',
            "-num_iterations",
            "3",
            "-evalue",
            "0.001",
            "-out_ascii_pssm",
            saved,
        ]
        report = subprocess.run(command, input=sequence, capture_output=True, text=True, check=True).stdout
        rounds.add(report.count("Results from round"))
        expected = parse_pssm(saved.read_text(), "")[1] if saved.exists() else blosum_rows(sequence)
        assert (ours[sequence].scores == expected).all()
        assert ours[sequence].text == (saved.read_text() if saved.exists() else "")
    assert rounds == {1, 2, 3}, "no hits, early convergence and three full rounds are all covered"
    assert [sequence for sequence in ours if ours[sequence].note == NO_HITS_NOTE] == [orphan]


def test_unusual_residues_can_be_searched(database):
    sequence = SEQUENCES[1][:50] + "XBZJUO" + SEQUENCES[1][56:]
    profile = search(database, [sequence])[sequence]
    assert profile.scores.shape == (len(sequence), 20) and not profile.note


def test_fast_profiles_resemble_exact_ones_and_stay_apart_in_the_cache(database, diamond, monkeypatch):
    monkeypatch.setattr("cellocate_engine.search.shortlist.BATCH", 5)
    orphan = random_protein(random.Random(0))
    fast, exact = (search(database, [*SEQUENCES[:9], orphan], way) for way in ("fast", "exact"))
    alike = [np.corrcoef(fast[s].scores.ravel(), exact[s].scores.ravel())[0, 1] for s in SEQUENCES[:9]]
    # Every third has only near relatives. The others have some that only a second round can reach.
    assert min(alike[::3]) > 0.99 and 0.6 < min(alike) < 0.99
    assert fast[orphan].note == NO_HITS_NOTE


def test_a_sequence_is_searched_once_and_then_cached(database, wrapped_psiblast, tmp_path):
    wrapped_psiblast(f'echo >> "{tmp_path}/calls"')
    first = search(database, SEQUENCES[:2] * 2)
    again = search(database, SEQUENCES[:3])
    assert len((tmp_path / "calls").read_text()) == 3
    assert (first[SEQUENCES[0]].scores == again[SEQUENCES[0]].scores).all()


def test_a_rebuilt_database_gives_no_stale_profile(database, relatives, tmp_path):
    base = make_database(tmp_path / "own/db", relatives)
    assert not search(base, SEQUENCES[:1])[SEQUENCES[0]].note
    make_database(base, CLEAN.replace("é", "e"))
    assert search(base, SEQUENCES[:1])[SEQUENCES[0]].note == NO_HITS_NOTE


@pytest.fixture
def paper_model(run, database, tmp_path):
    data = write(
        tmp_path / "few.fa",
        "".join(f">{p.id} location={'AB'[i % 2]}\n{p.sequence}\n" for i, p in enumerate(read_proteins(EXAMPLE)[:10])),
    )
    run("train", data, "--method", "ctm-aeca-lda-svm", "--db", database, "-o", tmp_path / "m.cellocate")
    return tmp_path / "m.cellocate"


def test_blast_dying_on_one_protein_is_retried_noted_and_not_cached(
    run, paper_model, database, wrapped_psiblast, tmp_path
):
    wrapped_psiblast(f'grep -q {SEQUENCES[21]} query && echo >> "{tmp_path}/deaths" && kill -9 $$')
    source = write(tmp_path / "new.fa", fasta(zip("abc", SEQUENCES[20:23], strict=True)))
    command = ["predict", source, "--model", paper_model, "--db", database, "-o", tmp_path / "o.csv"]
    run(*command)
    first, dead, last = read_rows(tmp_path / "o.csv")
    assert first["location"] and last["location"] and len((tmp_path / "deaths").read_text()) == 2
    assert not dead["location"] and "failed twice" in dead["note"] and "hits" not in dead["note"]
    wrapped_psiblast("true")
    run(*command)
    assert read_rows(tmp_path / "o.csv")[1]["location"]


def test_blast_dying_on_every_protein_stops_the_job(database, wrapped_psiblast):
    wrapped_psiblast("echo out of memory >&2; exit 4")
    with pytest.raises(CellocateError, match=r"one protein after another.*out of memory"):
        search(database, SEQUENCES)


def test_cancel_kills_blast(database, wrapped_psiblast):
    wrapped_psiblast("exec sleep 600")
    job = Job(threads=2)
    threading.Thread(
        target=lambda: (wait_for(lambda: [c.name() for c in children()] == ["sleep"] * 2), job.cancel())
    ).start()
    with pytest.raises(Cancelled):
        search(database, SEQUENCES, job=job)
    assert not children()


def test_a_model_picks_a_database_like_its_own_or_says_what_to_get(run, paper_model, database, tmp_path):
    predict = ["predict", write(tmp_path / "a.fa", f">a\n{SEQUENCES[0]}"), "-o", tmp_path / "o.csv", "--model"]
    tiny = make_database(tmp_path / "tiny/tiny", fasta([("a", SEQUENCES[0])]))
    databases.add_database(tiny)
    assert "no known database is like it" in run(*predict, paper_model, status=1)
    assert "would mislead it" in run(*predict, paper_model, "--db", tiny, status=1)
    databases.add_database(database)
    run(*predict, paper_model)
    assert read_rows(tmp_path / "o.csv")[0]["location"]
    assert "databases download swissprot" in run(*predict, "gram-negative-pssm", status=1)


def test_imported_profiles_must_say_what_made_them(run, data, tmp_path):
    papers = data / "papers"
    predict = [
        "predict",
        papers / "ZW225.fasta",
        "--pssm",
        papers / "ZW225-pssm.zip",
        "-o",
        tmp_path / "o.csv",
        "--model",
    ]
    assert "--pssm-from" in run(*predict, "apoptosis-pssm", status=1)
    assert "would mislead it" in run(*predict, "gram-positive-pssm", "--pssm-from", "nr", status=1)
    run(*predict, "apoptosis-pssm", "--pssm-from", "nr")
    assert "apoptosis-pssm-deep" in run("recent")
    rows = read_rows(tmp_path / "o.csv")
    assert np.mean([row["description"] == f"location={row['location']}" for row in rows]) > 0.7


def test_the_profile_command_writes_files_that_import(run, database, tmp_path):
    records = [("sp|A|B", SEQUENCES[0]), ("CON", SEQUENCES[1]), ("orphan", random_protein(random.Random(0)))]
    printed = run("profile", write(tmp_path / "a.fa", fasta(records)), "--db", database, "-o", tmp_path / "öut put")
    assert sorted(path.name for path in (tmp_path / "öut put").iterdir()) == [
        "_CON.pssm",
        "profiles.tsv",
        "sp_A_B.pssm",
    ]
    first, _, orphan = read_rows(tmp_path / "öut put/profiles.tsv")
    assert (first["id"], first["file"]) == ("sp|A|B", "sp_A_B.pssm") and first["made by"].startswith("exact search")
    assert "No profile for orphan" in printed and orphan["note"] == "No PSI-BLAST hits"
    expected = search(database, SEQUENCES[:2])
    assert all((expected[residues].scores == scores).all() for residues, scores in read_pssms(tmp_path / "öut put"))


@pytest.fixture
def large(database, monkeypatch):
    """The test database, claiming Swiss-Prot's size."""
    opened = databases.open_database(database)
    monkeypatch.setattr(profiles, "open_database", lambda _: type(opened)(**vars(opened) | {"residues": 180_000_000}))


def chosen_way(sequences, learned_from=None):
    messages, needed = [], learned_from and profiles.Origin("Swiss-Prot", 180_000_000, learned_from)
    return choose_source(Profiles("large"), sequences, needed, Job(1, on_message=messages.append)).way, " ".join(
        messages
    )


def test_the_quicker_way_is_taken_and_a_long_search_is_estimated(large, diamond):
    assert chosen_way(SEQUENCES[:1]) == ("exact", "")
    way, message = chosen_way(SEQUENCES)
    assert way == "fast" and "72 profiles by fast search" in message and "about" in message


def test_a_model_gets_the_kind_of_profile_that_it_learned_from(large, diamond):
    assert chosen_way(SEQUENCES[:1], "fast")[0] == "fast"
    way, message = chosen_way(SEQUENCES, "exact")
    assert way == "exact" and "With fast search, this would take" in message


def test_without_diamond_the_search_is_exact_and_says_what_it_would_save(large, monkeypatch):
    monkeypatch.setattr(profiles, "find_program", lambda name: None if name == "diamond" else shutil.which(name))
    way, message = chosen_way(SEQUENCES)
    assert way == "exact" and "With DIAMOND installed" in message
    assert chosen_way(SEQUENCES[:1], "fast")[0] == "exact"
