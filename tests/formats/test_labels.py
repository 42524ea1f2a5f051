import pytest

from cellocate_engine import CellocateError, Columns, read_dataset
from cellocate_engine.formats.sheets import AmbiguousColumns
from cellocate_engine.formats.uniprot import compartments
from tests.helpers import OMPA, THIO, fasta, read_rows, toy_records, write
from tests.inputs import LABELLED, SAME_LABELS


def files_of(form, folder):
    return [write(folder / name, content) for name, content in SAME_LABELS[form].items()]


@pytest.mark.parametrize("form", SAME_LABELS)
def test_every_way_of_labelling_gives_the_same_result(run, tmp_path, form):
    def evaluated(name):
        run("evaluate", *files_of(name, tmp_path), "--method", "sequence", "--predictions", tmp_path / "out.tsv")
        return [row | {"id": ""} for row in read_rows(tmp_path / "out.tsv")]

    rows = evaluated(form)
    assert [row["actual"] for row in rows] == [place.replace("_", " ") for _, place, _ in LABELLED]
    assert rows == evaluated("tags")


def test_merged_spellings_are_reported(tmp_path):
    notes = read_dataset(files_of("spellings", tmp_path)).notes()
    assert "Merged into Cytoplasm: CYTOPLASM., cytoplasm, Cytoplasm." in notes


def test_classes_that_differ_by_a_sign_stay_apart(tmp_path):
    records = [("a location=Gram+", OMPA), ("b location=Gram-", THIO), ("c location=Gram", THIO)]
    assert len(read_dataset(write(tmp_path / "a.fa", fasta(records))).class_sizes) == 3


def test_tags_give_several_labels_folds_and_weights(tmp_path):
    text = f">a x location=Outer_membrane|Extracellular fold=2 weight=3 focus=1\n{OMPA}"
    [example] = read_dataset(write(tmp_path / "a.fa", text)).examples
    assert (example.labels, example.fold) == (("Outer membrane", "Extracellular"), "2")
    assert (example.weight, example.focus) == (3, 1)
    with pytest.raises(CellocateError, match="weight= of a"):
        read_dataset(write(tmp_path / "a.fa", text.replace("weight=3", "weight=nan")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cell outer membrane {ECO:0000305|PubMed:1}; Lipid-anchor {ECO:0000305}. Note=In LptD.", ["Outer membrane"]),
        ("Secreted, cell wall; Peptidoglycan-anchor.", ["Cell wall"]),
        ("Secreted, extracellular space. Cytoplasmic vesicle membrane.", ["Extracellular", "Cytoplasmic vesicle"]),
        ("Plastid, chloroplast stroma. Mitochondrion inner membrane; Matrix side.", ["Plastid", "Mitochondrion"]),
        (
            "Nucleus speckle {ECO:0000269|Ref.6}. Nucleus, nucleolus. Cytoplasm (By similarity).",
            ["Nucleus", "Cytoplasm"],
        ),
        ("Cytoplasm.; SUBCELLULAR LOCATION: [Isoform 1]: Cell projection, filopodium.", ["Cytoplasm"]),
        ("[ATPase]: Cell inner membrane.; SUBCELLULAR LOCATION: [Isoform Z]: Cytoplasm.", ["Cytoplasmic membrane"]),
        ("Note=Unknown: see text.", []),
    ],
)
def test_uniprot_text_gives_its_compartments(text, expected):
    assert compartments(f"SUBCELLULAR LOCATION: {text}") == expected


def test_a_real_uniprot_table(data):
    dataset = read_dataset(data / "as-users-bring/bsubtilis-uniprot-2018.tsv")
    assert len(dataset.examples) + len(dataset.left_out["Proteins with no label"]) == 400
    assert dataset.class_sizes["Cell membrane"] == 104 and dataset.class_sizes["Cell wall"] == 4


def test_gaps_and_conflicts_are_listed(tmp_path):
    proteins = write(tmp_path / "a.fa", fasta([("a", OMPA), ("b", OMPA), ("c", THIO), ("d", "MK")]))
    labels = write(tmp_path / "b.csv", "id,location\na,Periplasm\nb,Cytoplasm\nd,Cytoplasm\nz,Cytoplasm\n")
    assert read_dataset([proteins, labels]).findings() == {
        "Proteins with no label (left out)": ("c",),
        "Labels with no protein (left out)": ("z",),
        "Too short, empty or not protein (left out)": ("d",),
        "Sequences under conflicting labels (kept)": ("a = b",),
    }


def test_one_id_for_two_proteins_cannot_be_labelled_by_a_table(tmp_path):
    files = [write(tmp_path / "a.fa", fasta([("a", OMPA), ("a", THIO)])), write(tmp_path / "b.csv", "id,location\na,X")]
    with pytest.raises(CellocateError, match="cannot be told apart"):
        read_dataset(files)


def test_two_location_columns_are_not_guessed_between(tmp_path):
    table = write(tmp_path / "a.csv", f"id,location,localization,sequence\na,Periplasm,Cytoplasm,{THIO}\n")
    with pytest.raises(AmbiguousColumns, match="'location' and 'localization'"):
        read_dataset(table)
    assert read_dataset(table, Columns(location="localization")).class_sizes == {"Cytoplasm": 1}


@pytest.mark.parametrize(
    ("records", "status", "message"),
    [
        (toy_records(6)[:6], 1, "two classes, and the data has Cytoplasm (6)"),
        (toy_records(6)[:7], 1, "Cell membrane has 1. Merge or leave out"),
        (toy_records(6)[:9], 0, "Fewer proteins than the 5 folds: Cell membrane has 3. Their scores mean little"),
        ([("a", THIO)], 1, "holds no labels"),
    ],
)
def test_too_few_classes_or_members_get_the_numbers(run, tmp_path, records, status, message):
    assert message in run("evaluate", write(tmp_path / "a.fa", fasta(records)), "--method", "sequence", status=status)


def test_classes_are_merged_renamed_and_left_out(toy):
    dataset = read_dataset(toy)
    assert dataset.relabelled({"cell_membrane": "cytoplasm"}).class_sizes == {"Cytoplasm": 24, "Extracellular": 12}
    assert dataset.relabelled({"Cytoplasm": None, "Extracellular": "Out"}).class_sizes == {
        "Cell membrane": 12,
        "Out": 12,
    }
    with pytest.raises(CellocateError, match="no class 'Nucleus'"):
        dataset.relabelled({"Nucleus": None})
