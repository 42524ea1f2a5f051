import openpyxl
import pytest

from cellocate_engine import read_proteins
from tests.helpers import CLEAN, OMPA, THIO, fasta, read_rows, write

RISKY = ['=HYPERLINK("x")', "@SUM(1)", "+1", "-1", "<b>x</b>", "http://example.org", "<r><t>x</t></r>"]


@pytest.fixture
def export(run, tmp_path):
    def predict(text, name, *options, status=0):
        source = write(tmp_path / "in.fasta", text)
        printed = run(
            "predict", source, "--model", "gram-negative-offline", "-o", tmp_path / name, *options, status=status
        )
        return printed if status else tmp_path / name

    return predict


def test_the_table_has_the_documented_columns(export):
    rows = read_rows(export(CLEAN, "o.tsv"))
    locations = ["Cytoplasm", "Cytoplasmic membrane", "Periplasm", "Outer membrane", "Cell wall", "Extracellular"]
    assert list(rows[0]) == ["id", "description", "length", "location", "confidence", "also_in", *locations, "note"]
    for row in rows:
        assert sum(float(row[name]) for name in locations) == pytest.approx(1, abs=1e-3)
        assert row["confidence"] == row[row["location"]] == max((row[name] for name in locations), key=float)


@pytest.mark.parametrize("name", ["o.csv", "o.tsv"])
def test_text_is_never_a_formula(export, name):
    rows = read_rows(export(fasta((f"a {text}", THIO) for text in RISKY), name))
    assert [row["description"] for row in rows] == [f"'{text}" for text in RISKY[:4]] + RISKY[4:]


def test_the_workbook_keeps_text_as_text_and_numbers_as_numbers(export):
    book = openpyxl.load_workbook(export(fasta((f"1E5 {text}", THIO) for text in RISKY), "o.xlsx"))
    sheet = book["Results"]
    assert sheet.freeze_panes == "A2"
    for text, (name, description, length, _, confidence, *_) in zip(RISKY, sheet.iter_rows(min_row=2), strict=True):
        assert (name.value, description.value.strip(), description.data_type) == ("1E5", text, "s")
        assert length.value == len(THIO) and isinstance(confidence.value, float) and not description.hyperlink
    about = dict(book["About"].values)
    assert about["Model"] == "gram-negative-offline" and {"Cellocate", "Method", "numpy"} <= set(about)


def test_psortb_columns(export):
    rows = read_rows(export(CLEAN + ">short\nMK\n", "o.tsv", "--format", "psortb"))
    assert list(rows[0]) == ["SeqID", "Localization", "Score"]
    assert [row["Localization"] for row in rows] == ["OuterMembrane", "Cytoplasmic", "Unknown"]
    assert 5 < float(rows[1]["Score"]) <= 10 and rows[1]["SeqID"] == "trxA thioredoxin"


def test_filtered_rows_and_fasta_per_location(export, tmp_path):
    table = export(CLEAN, "o.csv", "--only", "outer_membrane", "--fasta", tmp_path / "by location")
    assert [row["location"] for row in read_rows(table)] == ["Outer membrane"]
    [file] = (tmp_path / "by location").iterdir()
    assert file.name == "Outer_membrane.fasta" and [p.sequence for p in read_proteins(file)] == [OMPA]


@pytest.mark.parametrize(
    ("name", "message"), [("o.txt", "End it in .csv"), ("missing/o.csv", "does not exist"), ("in.fasta", "inputs")]
)
def test_a_bad_target_is_refused(export, name, message):
    assert message in export(CLEAN, name, status=1)


def test_a_read_only_target_is_left_alone(export, tmp_path):
    write(tmp_path / "o.csv", "old").chmod(0o444)
    assert "read-only" in export(CLEAN, "o.csv", status=1)
    assert (tmp_path / "o.csv").read_text() == "old"


def test_a_target_held_open_by_excel_loses_nothing(export, run, tmp_path, monkeypatch):
    target, replace = write(tmp_path / "o.xlsx", "old"), type(tmp_path).replace

    def locked(self, other):  # as Windows answers
        if other == target:
            raise PermissionError(13, "Access is denied")
        return replace(self, other)

    monkeypatch.setattr(type(tmp_path), "replace", locked)
    assert "Close it if another program has it open" in export(CLEAN, "o.xlsx", status=1)
    assert target.read_text() == "old"
    run("recent", "export", run("recent").splitlines()[1].split()[0], "-o", tmp_path / "again.csv")
    assert len(read_rows(tmp_path / "again.csv")) == 2
