import openpyxl
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QComboBox

from cellocate_resources import EXAMPLE
from tests.helpers import example_sequences, fasta, write


def test_from_a_database_to_an_exported_table(user, database, tmp_path):
    databases = user.go("Databases")
    assert "2." in databases.status["blast"].text()
    user.will_pick(database.with_suffix(".pin"))
    user.from_menu(databases.add_button, "A BLAST database")
    assert user.column(databases.table, "health") == ["OK"]

    train = user.go("Train")
    user.open(train, EXAMPLE)
    assert user.column(train.data.classes, "proteins") == ["12"] * 6
    for row, state in ((0, Qt.CheckState.Unchecked), (2, Qt.CheckState.Checked)):
        train.methods.list.item(row).setCheckState(state)
    user.choose(train.methods.profile_picker.source, str(database))
    user.click(train.run_button)
    results = train.results
    assert "on new families" in results.headline.text()
    assert user.column(results.summary, "method") == ["ctm-aeca-lda-svm"]

    counts = results.outcome.scores.confusion
    actual, predicted = max(
        ((a, p) for a in range(6) for p in range(6) if a != p), key=lambda cell: counts[cell[0]][cell[1]]
    )
    canvas = results.confusion.canvas
    middle = canvas.mapFromScene(
        results.confusion.plot.getViewBox().mapViewToScene(QPointF(predicted + 0.5, actual + 0.5))
    )
    user.qtbot.mouseMove(canvas.viewport(), middle)
    user.click(canvas.viewport(), middle)
    classes = results.evaluation.classes
    assert user.column(results.proteins, "actual") == [classes[actual]] * counts[actual][predicted]
    assert set(user.column(results.proteins, "location")) == {classes[predicted]}

    user.in_next_dialog(lambda dialog: (dialog.findChild(QComboBox).setEditText("my model"), dialog.accept()))
    user.click(results.save_button)
    user.click(results.summary.bar.notice.buttons["Predict with it"])
    predict = user.window.page
    assert predict.model.currentData() == "my_model"
    user.open(
        predict, write(tmp_path / "new.fasta", fasta((f"new{i}", s[3:]) for i, s in enumerate(example_sequences()[:4])))
    )
    user.click(predict.run_button)
    shown = user.column(predict.results.table, "location")
    assert len(shown) == 4 and set(shown) <= set(classes)
    assert predict.results.detail.profile.isVisible()
    user.click(predict.results.detail.explain_button)
    assert "hiding" in predict.results.detail.explanation.text()

    user.will_pick(tmp_path / "table.xlsx")
    user.from_menu(predict.results.table.export_button, "All rows")
    book = openpyxl.load_workbook(tmp_path / "table.xlsx")
    assert [row[3] for row in book["Results"].values] == ["location", *shown]
    assert dict(book["About"].values)["Profiles"].startswith("exact search of small")
