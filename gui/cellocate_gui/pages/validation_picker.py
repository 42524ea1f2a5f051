"""How a model is to be scored, in plain words."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from cellocate_engine.errors import some
from cellocate_engine.learning.folds import Validation
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import button, column, combo, form, label

_SCHEMES = {
    "families": ("By families (recommended)", "Shows how the model does on proteins unlike those it learned from."),
    "random": ("Random folds", "Relatives end up on both sides, so scores are higher than on new families."),
    "jackknife": ("Jackknife", "Leaves out one protein at a time, as many papers do. Slow, and relatives raise it."),
    "given": ("Folds given with the data", "Uses each protein's fold= tag, or the table's fold column."),
    "test": ("A separate test file", "Trains on all the data, and scores on other labelled proteins."),
}


def _number(value: int, least: int, most: int, suffix: str = "") -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, suffix=suffix)
    box.setKeyboardTracking(False)
    box.setValue(value)
    return box


class ValidationPicker(QWidget):
    changed = Signal()
    families_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        default = Validation()
        self.test_files: list[Path] = []
        self.scheme = combo({name: text for name, (text, _) in _SCHEMES.items()}, "Validation")
        self.folds, self.seed = _number(default.folds, 2, 100), _number(default.seed, 0, 999_999)
        self.identity = _number(round(100 * default.identity), 15, 100, "% identity")
        self.coverage = _number(round(100 * default.coverage), 10, 100, "% of the length")
        self.test_button = button("Choose…", self._choose_test, "open")
        self._meaning = label(style="muted")
        fields = {
            "Test file": self.test_button,
            "Folds": self.folds,
            "Family at": self.identity,
            "over": self.coverage,
        }
        self._form = form({**fields, "Seed": self.seed})
        self.setLayout(column(label("3  Validation", "heading"), self.scheme, self._meaning, self._form))
        self.scheme.currentIndexChanged.connect(self._changed)
        for box in (self.folds, self.seed, self.identity, self.coverage):
            box.valueChanged.connect(self._changed)
        for box in (self.identity, self.coverage):
            box.valueChanged.connect(self.families_changed)
        self._changed()

    def validation(self) -> Validation:
        identity, coverage = self.identity.value() / 100, self.coverage.value() / 100
        return Validation(self.scheme.currentData(), self.folds.value(), identity, coverage, self.seed.value())

    def _choose_test(self) -> None:
        if paths := dialogs.ask_files(self, "Open labelled test proteins", "proteins"):
            self.test_files = paths
            self.test_button.setText(some([path.name for path in paths], 1)[:22].replace("&", "&&"))
            self._changed()

    def _changed(self) -> None:
        scheme = self.scheme.currentData()
        self._meaning.setText(_SCHEMES[scheme][1])
        self._form.setRowVisible(self.test_button, scheme == "test")
        self._form.setRowVisible(self.folds, scheme in ("families", "random"))
        self.changed.emit()
