"""A data set before training: its classes and its problems, and the means to tidy the classes."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cellocate_engine import locations
from cellocate_engine.dataset import Dataset, label_matrix
from cellocate_engine.errors import counted, some
from cellocate_engine.formats.tables import Table
from cellocate_engine.learning.training import family_notes
from cellocate_engine.residues import Array
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import button, column, holder, label, row, splitter
from cellocate_gui.widgets.status import Notice
from cellocate_gui.widgets.table import TablePanel


@dataclass(frozen=True)
class Overview:
    """Made off the GUI thread: first without families, which take longer, then with them."""

    dataset: Dataset
    sizes: dict[str, int]
    summary: str
    classes: Table
    findings: Table

    @classmethod
    def of(cls, dataset: Dataset, families: Array | None) -> "Overview":
        sizes = dataset.class_sizes
        lines = [counted(len(dataset.examples), "protein") + " in " + counted(len(sizes), "class", "classes")]
        if families is not None:
            lines[0] += " and " + counted(len(np.unique(families)), "family", "families")
        if several := sum(len(example.labels) > 1 for example in dataset.examples):
            lines[0] += f"; {several:,} with several locations"
        lines[0] += "."
        lines += [f"{kind}: {len(ids):,}." for kind, ids in dataset.findings().items()]
        lines += dataset.changes[:6]
        if families is not None and sizes:
            lines += family_notes(list(sizes), label_matrix(dataset.examples, tuple(sizes)), families)
        return cls(dataset, sizes, " ".join(lines), dataset.class_table(families), dataset.findings_table())


class DatasetView(QWidget):
    relabel_wanted = Signal(object)
    undo_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._sizes: dict[str, int] = {}
        self.summary = label()
        self.advice = Notice()
        self.classes, self.findings = TablePanel("classes"), TablePanel("findings")
        self.rename_button = button("Rename or merge…", self._rename, tip="Select several classes to merge them")
        self.leave_out_button = button("Leave out", lambda: self.relabel_wanted.emit(dict.fromkeys(self._selected())))
        self.undo_button = button("Undo changes", self.undo_wanted.emit)
        self.classes.view.selectionModel().selectionChanged.connect(self._selection_changed)
        actions = row(self.rename_button, self.leave_out_button, self.undo_button, None, self.classes.export_button)
        heading = row(label("Worth a look", "heading", wrap=False), None, self.findings.export_button)
        self._findings_part = holder(column(heading, self.findings, grow=self.findings))
        parts: dict[QWidget, int] = {
            holder(column(actions, self.classes, grow=self.classes)): 400,
            self._findings_part: 150,
        }
        tables = splitter("dataset", parts, vertical=True)
        self.setLayout(column(self.summary, self.advice, tables, grow=tables))

    def show_overview(self, overview: Overview, edited: bool) -> None:
        same = overview.sizes == self._sizes
        self._sizes = overview.sizes
        self.summary.setText(overview.summary)
        self.classes.colours = dict(zip(overview.sizes, locations.colours(list(overview.sizes)), strict=True))
        self.classes.show_table(overview.classes, same_rows=same and len(self.classes.model.table) > 0)
        self.findings.show_table(overview.findings)
        self._findings_part.setVisible(len(overview.findings) > 0)
        self.undo_button.setEnabled(edited)
        self._selection_changed()

    def advise(self, least: int) -> None:
        """Offers to leave out the classes that are too small for the validation."""
        self.advice.hide()
        if small := [name for name, size in self._sizes.items() if size < least]:
            listed = some([f"{name} ({self._sizes[name]})" for name in small])
            self.advice.say(
                f"Too small to score well, with under {least} proteins: {listed}. Merge them into other classes, or:",
                {"Leave these out": lambda: self.relabel_wanted.emit(dict.fromkeys(small))},
            )

    def _selected(self) -> list[str]:
        model = self.classes.model
        return [model.value(index) for index in self.classes.view.selectionModel().selectedRows()]

    def _selection_changed(self) -> None:
        for control in (self.rename_button, self.leave_out_button):
            control.setEnabled(bool(self._selected()))

    def _rename(self) -> None:
        chosen = self._selected()
        question = f"New name for {some(chosen)}. Classes with one name are merged."
        if name := dialogs.ask_name(self, "Rename", question, chosen[0], tuple(self._sizes)):
            self.relabel_wanted.emit(dict.fromkeys(chosen, name))
