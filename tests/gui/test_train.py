import json

import pytest
from PySide6.QtCore import QItemSelectionModel, QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QComboBox

from cellocate_engine import open_model
from tests.helpers import fasta, read_rows, toy_records, write
from tests.inputs import SAME_LABELS


@pytest.fixture
def page(user, toy):
    train = user.go("Train")
    train.methods.check_only(["sequence"])
    user.open(train, toy)
    return train


def test_every_way_of_labelling_shows_the_same_classes(user, page, tmp_path):
    for files in SAME_LABELS.values():
        user.open(page, *(write(tmp_path / name, content) for name, content in files.items()))
        assert user.column(page.data.classes, "class") == ["Cytoplasm", "Cell membrane", "Extracellular"]
        assert user.column(page.data.classes, "proteins") == ["5"] * 3 and not page.bar.notice.isVisible()


def test_a_missing_table_of_labels_can_be_added(user, page, tmp_path):
    proteins, labels = (write(tmp_path / name, content) for name, content in SAME_LABELS["csv"].items())
    user.open(page, proteins)
    assert "holds no labels" in page.bar.notice.text.text() and len(page.dataset.examples) == 36
    user.will_pick(labels)
    user.click(page.bar.notice.buttons["Add a file…"])
    assert len(page.dataset.examples) == 15


def test_problems_show_first_and_classes_can_be_tidied(user, page, tmp_path):
    records = toy_records()
    user.open(page, write(tmp_path / "a.fa", fasta([*records, ("twin location=Nucleus", records[0][1])])))
    assert user.column(page.data.findings, "id") == ["Cyt0 = twin"]
    user.click(page.data.advice.buttons["Leave these out"])
    view = page.data.classes.view
    for row in (1, 2):
        flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        view.selectionModel().select(view.model().index(row, 0), flags)
    user.in_next_dialog(lambda dialog: (dialog.findChild(QComboBox).setEditText("Exported"), dialog.accept()))
    user.click(page.data.rename_button)
    assert page.dataset.class_sizes == {"Cytoplasm": 12, "Exported": 24}
    user.click(page.data.undo_button)
    assert len(page.dataset.class_sizes) == 4


def test_methods_are_compared_and_everything_exports(user, page, tmp_path):
    def mix(dialog):
        for name, box in (dialog.groups | dialog.classifiers).items():
            box.setChecked(name in ("ptm", "svm", "knn"))
        dialog.accept()

    user.in_next_dialog(mix)
    user.click(page.methods.advanced_button)
    user.click(page.methods.pick_best, QPoint(8, page.methods.pick_best.height() // 2))
    user.click(page.run_button)
    results = page.results
    assert set(user.column(results.summary, "method")) == {
        "sequence",
        "PTM, SVM",
        "PTM, k-NN",
        "Best, picked in nested folds",
    }
    assert "picked inside each fold" in results.remark.text() and len(results.roc.plot.listDataItems()) == 5
    exports = {"Report": "r.html", "Scores as JSON": "s.json", "Scores as a": "s.csv", "Confusion": "c.csv"}
    for entry, name in (exports | {"Out-of-fold": "p.tsv", "Feature": "f.arff", "Model": "m.cellocate"}).items():
        user.will_pick(tmp_path / name)
        user.from_menu(results.summary.export_button, entry)
    assert (
        json.loads((tmp_path / "s.json").read_text())["accuracy"]
        == open_model(tmp_path / "m.cellocate").card.scores.accuracy
    )
    assert [len(read_rows(tmp_path / name)) for name in ("s.csv", "c.csv", "p.tsv")] == [4, 4, 36]
    assert "@data" in (tmp_path / "f.arff").read_text() and "<svg" in (tmp_path / "r.html").read_text()
    for tab, figure in ((0, results.confusion), (2, results.roc), (3, results.scatter)):
        results.tabs.setCurrentIndex(tab)
        for ending in ("svg", "png"):
            user.will_pick(tmp_path / f"{tab}.{ending}")
            user.click(figure.export_button)
        assert "<text" in (tmp_path / f"{tab}.svg").read_text() and not QImage(str(tmp_path / f"{tab}.png")).isNull()
    assert not results.stale.isVisible()
    page.validation.folds.setValue(3)
    assert results.stale.isVisible()


def test_a_papers_study_is_one_choice(user, page):
    user.in_next_dialog(lambda dialog: (user.choose(dialog.study, "attributes"), dialog.accept()))
    user.click(page.methods.advanced_button)
    assert len({method.attribute for method in page.methods.methods()}) == len(page.methods.methods()) == 10


def test_imported_profiles_and_a_test_file(user, page, data):
    user.open(page, data / "papers/ZW225.fasta")
    page.methods.check_only(["ctm-aeca-lda-svm"])
    picker = page.methods.profile_picker
    user.will_pick(data / "papers/ZW225-pssm.zip")
    picker.source.setCurrentText("PSSM files in a zip…")
    picker.source.activated.emit(picker.source.currentIndex())
    user.click(page.run_button)
    assert "Say which database" in page.bar.notice.text.text()
    user.choose(picker.made_with, "nr")
    user.choose(page.validation.scheme, "test")
    user.will_pick(data / "papers/ZW225.fasta")
    user.click(page.validation.test_button)
    user.click(page.run_button)
    assert page.results.outcome.model.origin.name == "nr"
    assert "225 of the 225 tested proteins had family members in training." in page.results.evaluation.notes
