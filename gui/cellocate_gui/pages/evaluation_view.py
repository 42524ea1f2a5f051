"""An evaluation: a row per method, and the selected one's matrix, classes, curves and model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QLayout, QPlainTextEdit, QTabWidget, QWidget

from cellocate_engine import library, locations
from cellocate_engine.errors import counted
from cellocate_engine.exports import write_features
from cellocate_engine.files import write_text
from cellocate_engine.formats.tables import Table
from cellocate_engine.learning.evaluation import Evaluation, Outcome
from cellocate_engine.learning.model import ENDING, save_model
from cellocate_engine.report import write_report
from cellocate_engine.residues import Array
from cellocate_gui.tasks import Latest
from cellocate_gui.theme import GAP
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import button, column, combo, holder, label, named, refill, row, splitter
from cellocate_gui.widgets.plots import SHARES, ConfusionPlot, RocPlot, ScatterPlot
from cellocate_gui.widgets.table import TablePanel

_CLICK_A_CELL = "Click a cell of the matrix to list its proteins."


@dataclass(frozen=True)
class Prepared:
    """An evaluation with what is slow to derive from it. Made off the GUI thread."""

    evaluation: Evaluation
    labels: Array
    predictions: list[Table]

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Prepared":
        return cls(evaluation, evaluation.labels, [evaluation.predictions_table(one) for one in evaluation.outcomes])


class EvaluationView(QWidget):
    model_wanted = Signal(str)

    _prepared: Prepared
    outcome: Outcome

    def __init__(self) -> None:
        super().__init__()
        self._drawing_curves, self._listing = Latest(self), Latest(self)
        self.headline, self.remark = label(style="heading"), label(style="muted")
        self.stale = label("From earlier data or settings", "muted", wrap=False)
        self.save_button = button("Save model…", self._save_model, style="primary")
        exports = {
            "Report (HTML)…": self._export_report,
            "Scores as a table…": lambda: self.summary.export(),
            "Scores as JSON…": self._export_json,
            "Confusion matrix as a table…": lambda: self._export_table(self.evaluation.confusion_table(self.outcome)),
            "Out-of-fold predictions…": lambda: self._export_table(self.proteins.model.table),
            "Feature matrix…": self._export_features,
            "Model file…": self._export_model,
        }
        self.summary: TablePanel = TablePanel("scores", exports, "Export")
        self.summary.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.summary.row_chosen.connect(self._show_outcome)
        self.confusion, self.roc, self.scatter = ConfusionPlot(), RocPlot(), ScatterPlot()
        self.confusion.cell_clicked.connect(self._show_cell)
        self.shares, self.roc_class = combo(SHARES, "Counts or shares"), combo({}, "Class of the ROC curves")
        for box in (self.shares, self.roc_class):
            box.setMinimumWidth(190)
        self.shares.currentIndexChanged.connect(self._draw_confusion)
        self.roc_class.currentIndexChanged.connect(self._draw_curves)
        self.per_class = TablePanel("per-class scores")
        self.proteins: TablePanel = TablePanel("out-of-fold predictions")
        self.cell = label(_CLICK_A_CELL, "muted")
        self._notes = named(QPlainTextEdit(readOnly=True), "Notes")

        matrix = holder(
            column(row(self.shares, None, self.confusion.export_button), self.confusion, grow=self.confusion)
        )
        heading = row(self.cell, self.proteins.export_button, grow=self.cell)
        members = holder(column(heading, self.proteins, grow=self.proteins))
        hint = label("The features' two main directions, coloured by true class. It sees no labels.", "muted")
        self.tabs = QTabWidget()
        pages: dict[str, QLayout] = {
            "Confusion matrix": column(splitter("confusion", {matrix: 500, members: 330})),
            "Per class": column(row(None, self.per_class.export_button), self.per_class, grow=self.per_class),
            "ROC curves": column(row(self.roc_class, None, self.roc.export_button), self.roc, grow=self.roc),
            "Feature space": column(row(hint, self.scatter.export_button, grow=hint), self.scatter, grow=self.scatter),
            "Notes": column(self._notes),
        }
        for name, layout in pages.items():
            page = holder(layout)
            page.setContentsMargins(0, GAP, 0, 0)
            self.tabs.addTab(page, name)
        texts = column(self.headline, self.remark)
        actions = column(row(self.summary.export_button, self.save_button), self.stale, None)
        self.setLayout(column(row(texts, actions, grow=texts), self.summary, self.tabs, grow=self.tabs))

    @property
    def evaluation(self) -> Evaluation:
        return self._prepared.evaluation

    def mark_stale(self) -> None:
        self.stale.show()

    def show_evaluation(self, prepared: Prepared) -> None:
        self._prepared, evaluation = prepared, prepared.evaluation
        self.stale.hide()
        self.summary.bar.notice.hide()
        colours = dict(zip(evaluation.classes, locations.colours(evaluation.classes), strict=True))
        self.per_class.colours = self.proteins.colours = colours
        about = (f"{name}: {value}" for name, value in evaluation.record.about.items())
        self._notes.setPlainText("\n".join([*evaluation.notes, "", *about]).strip())
        self.tabs.setTabText(4, f"Notes ({len(evaluation.notes)})" if evaluation.notes else "Notes")
        refill(self.roc_class, {"": "Average of the classes"} | {name: name for name in evaluation.classes})
        view = self.summary.view
        self.summary.show_table(evaluation.summary_table())
        rows = min(len(evaluation.outcomes), 5) * view.verticalHeader().defaultSectionSize()
        view.setFixedHeight(
            rows + view.horizontalHeader().sizeHint().height() + view.horizontalScrollBar().sizeHint().height() + 4
        )
        self.summary.select(next(i for i, one in enumerate(evaluation.outcomes) if one is evaluation.best))
        self._draw_curves()

    def _show_outcome(self, number: int) -> None:
        evaluation = self.evaluation
        outcome = self.outcome = evaluation.outcomes[number]
        self.headline.setText(evaluation.headline(outcome))
        self.remark.setText(f"{evaluation.data}, {outcome.name}; {evaluation.validation}. {evaluation.remark(outcome)}")
        self.save_button.setEnabled(outcome.model is not None)
        self._listing.cancel()
        self.cell.setText(_CLICK_A_CELL)
        self.proteins.show_table(self._prepared.predictions[number])
        self.per_class.show_table(evaluation.class_table(outcome))
        self.scatter.show_points(outcome.projection, evaluation.classes, self._prepared.labels)
        self._draw_confusion()

    def _draw_confusion(self) -> None:
        counts = np.array(self.outcome.scores.confusion)
        self.confusion.show_counts(self.evaluation.classes, counts, self.shares.currentData())

    def _draw_curves(self) -> None:
        evaluation, index = self.evaluation, self.roc_class.currentIndex()
        self._drawing_curves.run(lambda _: evaluation.roc_curves(index - 1 if index else None), self.roc.show_curves)

    def _show_cell(self, actual: int, predicted: int) -> None:
        evaluation, outcome = self.evaluation, self.outcome

        def show(members: Array) -> None:
            self.proteins.filter(members)
            names = evaluation.classes
            self.cell.setText(f"{counted(int(members.sum()), 'protein')} of {names[actual]} put in {names[predicted]}")

        self._listing.run(lambda _: evaluation.confusion_rows(outcome, actual, predicted), show)

    def _save_model(self) -> None:
        model = self.outcome.model
        assert model
        suggestion = self.evaluation.data.partition(".")[0]
        if name := dialogs.ask_name(self, "Save model", "Name of the model in your library:", suggestion):
            self.summary.bar.run(lambda _: library.add_model(model, name), self._saved)

    def _saved(self, path: Path) -> None:
        actions = {"Predict with it": lambda: self.model_wanted.emit(path.stem)}
        self.summary.bar.notice.say(f"Saved as {path.stem}; it is on the Models page.", actions)

    def _export_report(self) -> None:
        evaluation = self.evaluation
        self.summary.bar.save("report", {".html": "Web page"}, lambda path, _: write_report(evaluation, path))

    def _export_json(self) -> None:
        text, inputs = self.evaluation.as_json(), self.evaluation.record.inputs
        self.summary.bar.save("scores", {".json": "JSON"}, lambda path, _: write_text(path, [text], inputs))

    def _export_table(self, table: Table) -> None:
        self.summary.save(lambda: table)

    def _export_features(self) -> None:
        examples, record, method = self.evaluation.examples, self.evaluation.record, self.outcome.method
        self.summary.bar.save(
            "features",
            {".csv": "Comma-separated table", ".libsvm": "LIBSVM", ".arff": "WEKA's ARFF"},
            lambda path, job: write_features(examples, method, path, record.profiles, record.inputs, job),
        )

    def _export_model(self) -> None:
        if model := self.outcome.model:
            self.summary.bar.save("model", {ENDING: "Cellocate model"}, lambda path, _: save_model(model, path))
        else:
            self.summary.bar.notice.say("This result was only validated and holds no model. Train to get one.")
