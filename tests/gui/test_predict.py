import re
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QLabel

from cellocate_engine import parse_proteins, predict
from cellocate_resources import EXAMPLE
from tests.helpers import CLEAN, OMPA, THIO, read_rows, write
from tests.inputs import GENBANK, REFUSED, SAME_PROTEINS

MODEL = "gram-negative-offline"


@pytest.fixture
def page(user):
    user.choose(user.window.predict.model, MODEL)
    return user.window.predict


@pytest.fixture
def results(user, page):
    user.open(page, EXAMPLE)
    user.click(page.run_button)
    return page.results


def paste(user, page, text):
    QGuiApplication.clipboard().setText(text)
    page.text.selectAll()
    user.qtbot.keyClick(page.text, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.wait()


def test_the_example_predicts_with_the_language_model(user, weights):
    page = user.window.predict
    user.click(page.example_button)
    user.click(page.run_button)
    table = page.results.table
    pairs = zip(user.column(table, "description"), user.column(table, "location"), strict=True)
    assert sum(known == f"location={called.replace(' ', '_')}" for known, called in pairs) > 50
    assert list(page.results.detail.diagram.lit)[:1] and page.results.detail.track.isVisible()


def test_every_form_of_file_gives_the_clean_result(user, page, tmp_path):
    expected = [f"{value:.3f}" for value in predict(parse_proteins(CLEAN), MODEL).probabilities.max(axis=1)]
    for number, content in enumerate(SAME_PROTEINS.values()):
        user.open(page, write(tmp_path / f"förm {number}", content))
        user.click(page.run_button)
        assert page.results.snapshot.files == [f"förm {number}"]
        assert user.column(page.results.table, "confidence") == expected


def test_bad_files_are_explained_and_what_was_loaded_stays(user, page, tmp_path):
    user.open(page, write(tmp_path / "good.gbk", GENBANK))
    for content, cause in REFUSED.values():
        user.open(page, write(tmp_path / "bad", content))
        assert page.bar.notice.isVisible() and re.search(cause, page.bar.notice.text.text())
    user.click(page.run_button)
    assert user.column(page.results.table, "note") == ["", "No sequence."]


def test_pasted_text_is_predicted_and_stays_after_a_mistake(user, page):
    paste(user, page, THIO + "?")
    user.click(page.run_button)
    assert "'?'" in page.bar.notice.text.text() and page.text.toPlainText() == THIO + "?"
    paste(user, page, THIO)
    user.click(page.run_button)
    assert user.column(page.results.table, "location") == ["Cytoplasm"]
    paste(user, page, CLEAN * 500)
    assert "1,000 proteins" in page.summary.text() and page.results.stale.isVisible()


def test_the_organism_is_asked_for(user):
    page = user.window.predict
    paste(user, page, THIO)
    user.click(page.run_button)
    assert "Choose the kind of organism" in page.bar.notice.text.text()


def test_markup_in_a_file_stays_text(user, page):
    paste(user, page, f"><b>x</b> <img src='a'> and a description long enough\n{THIO}")
    user.click(page.run_button)
    assert page.results.detail.name.text().startswith("<b>x</b> <img")
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText for label in page.findChildren(QLabel) if "<" in label.text()
    )
    assert "&lt;img" in page.results.table.model.index(0, 1).data(Qt.ItemDataRole.ToolTipRole)


def test_dropped_files_are_compared_with_a_bar_each(user, page, tmp_path):
    data = QMimeData()
    data.setUrls(
        [QUrl.fromLocalFile(write(tmp_path / name, text)) for name, text in (("a.fa", CLEAN), ("b.fa", f">c\n{THIO}"))]
    )
    page.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )
    user.wait()
    user.click(page.run_button)
    chart = page.results.chart
    chart.repaint()
    assert [target.file for target in chart.targets if target.file is not None] == [0, 0, 1]
    user.click(chart, chart.targets[2].area.center().toPoint())
    assert user.column(page.results.table, "id") == ["c"]


def test_ambiguous_columns_are_picked_beside_a_preview(user, page, tmp_path):
    def pick(dialog):
        for role, column in (("ID", "name"), ("Sequence", "precursor")):
            dialog.boxes[role].setCurrentText(column)
        dialog.accept()

    user.in_next_dialog(pick)
    user.open(page, write(tmp_path / "t.csv", f"name,mature,precursor\na,{THIO},{OMPA}\n"))
    assert [(protein.id, protein.sequence) for protein in page.loaded.proteins] == [("a", OMPA)]


def test_the_chart_and_the_filters_narrow_the_table(user, results):
    table, everything = results.table, user.column(results.table, "location")
    results.chart.repaint()
    bar = results.chart.targets[0].area.center().toPoint()
    user.click(results.chart, bar)
    assert user.column(table, "location") == ["Cytoplasm"] * everything.count("Cytoplasm")
    user.click(results.chart, bar)
    assert user.column(table, "location") == everything
    user.click(results.hide_uncertain, QPoint(8, results.hide_uncertain.height() // 2))
    assert 0 < table.model.rowCount() < 72 and min(map(float, user.column(table, "confidence"))) >= 0.6
    user.qtbot.keyClicks(results.search, "PLASTID")
    assert set(user.column(table, "description")) == {"location=Plastid"}


def test_sorting_and_the_way_back(user, results):
    table, header = results.table, results.table.view.horizontalHeader()
    original = user.column(table, "length")
    table.select(5)
    place = QPoint(header.sectionViewportPosition(2) + 15, 10)
    for expected in (sorted(original), sorted(original, reverse=True), original):
        user.click(header.viewport(), place)
        assert user.column(table, "length") == expected and table.current_row == 5


def test_exports_and_the_clipboard(user, results, tmp_path):
    user.choose(results.location, "0")
    shown = user.column(results.table, "id")
    for entry, name, column, count in (
        ("Rows shown…", "a.csv", "id", len(shown)),
        ("All rows", "b.tsv", "id", 72),
        ("Rows shown, in PSORTb", "c.tsv", "SeqID", len(shown)),
    ):
        user.will_pick(tmp_path / name)
        user.from_menu(results.table.export_button, entry)
        assert len([row[column] for row in read_rows(tmp_path / name)]) == count
    user.will_pick(tmp_path)
    user.from_menu(results.table.export_button, "Rows shown, as FASTA")
    assert (tmp_path / "Cytoplasm.fasta").read_text().count(">") == len(shown)
    results.table.view.selectRow(1)
    results.table.view.actions()[0].trigger()
    user.wait()
    assert [line.split("\t")[0] for line in QGuiApplication.clipboard().text().splitlines()] == ["id", shown[1]]


def test_a_file_is_replaced_only_after_asking_and_an_input_never(user, page, tmp_path):
    source = write(tmp_path / "in.csv", f"id,sequence\na,{THIO}\n")
    user.open(page, source)
    user.click(page.run_button)
    target = write(tmp_path / "old.xlsx", "old")
    for picked, answer, starts in ((target.with_suffix(""), "Cancel", b"old"), (target, "Replace", b"PK")):
        user.will_pick(picked)
        user.will_answer(answer)
        user.from_menu(page.results.table.export_button, "All rows")
        assert target.read_bytes().startswith(starts)
    user.will_pick(source)
    user.will_answer("Replace")
    user.from_menu(page.results.table.export_button, "All rows")
    assert "one of the inputs" in page.results.table.bar.notice.text.text() and THIO in source.read_text()


def test_figures_export_on_white_in_the_dark_theme_too(user, results, tmp_path):
    user.window.set_theme("Dark")
    for figure in (results.chart, results.detail.diagram, results.detail.probabilities, results.detail.track):
        for ending in ("png", "svg"):
            user.will_pick(tmp_path / f"{figure.name}.{ending}")
            user.click(figure.export_button)
        image = QImage(str(tmp_path / f"{figure.name}.png"))
        assert image.width() == 3 * figure.width() and image.pixelColor(image.width() - 2, 1).name() == "#ffffff"
        drawing = ElementTree.parse(tmp_path / f"{figure.name}.svg")
        assert len(drawing.findall(".//{*}rect") + drawing.findall(".//{*}path")) > 2 and not drawing.findall(
            ".//{*}image"
        )


def test_missing_weights_offer_the_offline_model(user, page, no_hub):
    user.choose(page.model, "archaea")
    paste(user, page, THIO)
    user.click(page.run_button)
    assert "could not be downloaded" in page.bar.notice.text.text() and not page.results.snapshot
    user.click(page.bar.notice.buttons["Use the offline model"])
    assert page.results.snapshot.result.model == page.model.currentData() == "archaea-offline"


def test_a_papers_model_without_its_database_leads_to_the_databases_page(user, page, database):
    user.choose(page.model, "gram-positive-pssm")
    paste(user, page, THIO)
    user.click(page.run_button)
    assert "Download Swiss-Prot" in page.bar.notice.text.text()
    user.click(page.bar.notice.buttons["Go to Databases"])
    assert user.window.page is user.window.databases
