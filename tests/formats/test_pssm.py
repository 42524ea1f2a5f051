import random

import numpy as np
import pytest

from cellocate_engine import CellocateError, Job, Profiles
from cellocate_engine.formats.names import file_names
from cellocate_engine.formats.pssm import parse_pssm, read_pssms
from cellocate_engine.residues import ALPHABET, blosum_rows
from cellocate_engine.search.profiles import NO_FILE_NOTE, choose_source
from tests.helpers import OMPA, THIO, pssm_text, random_protein, write
from tests.inputs import zipped


def narrow_text(sequence, scores):
    """As blastpgp writes it: three characters a score, so that they run together."""
    rows = [
        f"{i + 1:5} {sequence[i]}  " + "".join(f"{v:3}" for v in row) + "    0" * 20 for i, row in enumerate(scores)
    ]
    return "\n".join(["", "Last position-specific", "  " + "  ".join(ALPHABET * 2), *rows, "", "   K   Lambda", ""])


@pytest.mark.parametrize("seed", range(15))
def test_both_layouts_read_back_exactly(seed):
    sequence = random_protein(random.Random(seed), 5 + 7 * seed)
    scores = np.random.default_rng(seed).integers(-15, 14, (len(sequence), 20))
    for text in (pssm_text(sequence, scores), narrow_text(sequence, scores).replace("\n", "\r\n")):
        residues, read = parse_pssm(text, "a")
        assert residues == sequence and (read == scores).all()


def test_a_profile_cut_anywhere_is_refused_by_name():
    text = pssm_text(THIO[:12], blosum_rows(THIO[:12]))
    for end in range(text.index("Lambda")):
        with pytest.raises(CellocateError, match=r"PSSM cut\.pssm"):
            parse_pssm(text[:end], "cut.pssm")


def test_real_profiles_of_both_programs(data):
    firsts = [scores[0, :4].tolist() for _, scores in read_pssms(data / "as-users-bring/pssm")]
    assert firsts == [[-3, -3, -4, -5], [-4, -4, -5, -6]]


def imported(path, sequences):
    return dict(choose_source(Profiles(pssm=str(path)), sequences, None, Job()).profiles(sequences, Job()))


@pytest.mark.parametrize("packed", [False, True])
def test_profiles_are_matched_by_residues_under_any_name(tmp_path, packed):
    files = {"1.txt": narrow_text(THIO, blosum_rows(THIO) + 1), "x": pssm_text(OMPA, blosum_rows(OMPA) + 2)}
    files |= {"README": "About these files", "._1.pssm": "\0\5"}
    (source := tmp_path / "profiles").mkdir()
    for name, text in files.items():
        write(source / name, text)
    profiles = imported(write(tmp_path / "p.zip", zipped(files)) if packed else source, [OMPA, THIO, THIO[1:]])
    assert (profiles[THIO].scores == blosum_rows(THIO) + 1).all() and not profiles[THIO].note
    assert (profiles[OMPA].scores == blosum_rows(OMPA) + 2).all()
    assert (profiles[THIO[1:]].scores == blosum_rows(THIO[1:])).all() and profiles[THIO[1:]].note == NO_FILE_NOTE


def test_it_stops_when_most_proteins_have_no_profile(tmp_path):
    source = write(tmp_path / "p.zip", zipped({"a": pssm_text(THIO, blosum_rows(THIO))}))
    with pytest.raises(CellocateError, match="no PSSM for 2 of the 3"):
        imported(source, [THIO, OMPA, OMPA[1:]])


def test_a_zip_that_unpacks_without_end_is_refused(tmp_path):
    with pytest.raises(CellocateError, match="more than 50 MB"):
        imported(write(tmp_path / "p.zip", zipped({"a.pssm": bytes(60_000_000)})), [THIO])


def test_file_names_are_safe_and_distinct():
    names = file_names(
        ["a|b", "a/b", "a:b", "CON", "nul.x", "abc", "ABC", "abc_2", "é" * 200, "..", "", "e\u0301", "é"]
    )
    assert len({name.casefold() for name in names}) == len(names)
    assert names[:7] == ["a_b", "a_b_2", "a_b_3", "_CON", "_nul.x", "abc", "ABC_2"]
    assert all(0 < len(name.encode()) < 130 and not name.startswith(".") for name in names)
