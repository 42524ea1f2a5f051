"""Asks which columns of an ambiguous table hold what, beside a preview of it."""

from PySide6.QtWidgets import QWidget

from cellocate_engine.formats.sheets import AmbiguousColumns, Columns
from cellocate_engine.formats.tables import Table
from cellocate_gui.widgets.basics import check_box, combo, form, label, refill
from cellocate_gui.widgets.dialogs import Dialog
from cellocate_gui.widgets.table import TablePanel


class ColumnPicker(Dialog):
    def __init__(self, parent: QWidget, problem: AmbiguousColumns, labelled: bool) -> None:
        super().__init__(parent, "Choose the columns")
        width = max(map(len, problem.preview))
        self._rows = [row + [""] * (width - len(row)) for row in problem.preview]
        self.has_header = check_box("The first row holds the columns' names", True)
        self.has_header.toggled.connect(self._show_preview)
        roles = ("ID", "Location", "Sequence") if labelled else ("ID", "Sequence")
        self.boxes = {role: combo({}, f"{role} column") for role in roles}
        self._preview = TablePanel("preview")
        self._show_preview()
        intro = label(f"{problem.file_name}: {problem.problem}.")
        self.lay_out(
            intro, self._preview, self.has_header, form(self.boxes), accept="Use these columns", grow=self._preview
        )
        self.resize(760, 460)

    def _show_preview(self) -> None:
        has_header = self.has_header.isChecked()
        numbers = [str(number + 1) for number in range(len(self._rows[0]))]
        keys = self._rows[0] if has_header else numbers
        headers = keys if has_header else [f"column {number}" for number in numbers]
        self._preview.show_table(Table.from_rows(headers, self._rows[has_header:]))
        for box in self.boxes.values():
            refill(box, {key: text for key, text in zip(keys, headers, strict=True) if key} | {"": "(none)"})
            box.setCurrentIndex(box.count() - 1)

    def ask(self) -> Columns | None:
        chosen = self.exec()
        return Columns(**{role.lower(): box.currentData() for role, box in self.boxes.items()}) if chosen else None
