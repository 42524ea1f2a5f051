"""Which methods to train: the four presets, and any other mix under Advanced."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from cellocate_engine.errors import CellocateError
from cellocate_engine.features.groups import GROUPS
from cellocate_engine.features.weights import BACKBONES, DEFAULT_SIZE
from cellocate_engine.files import size_text
from cellocate_engine.learning.methods import CLASSIFIERS, DEFAULT_METHOD, PRESETS, STUDIES, Method, study, variations
from cellocate_engine.residues import ALPHABET
from cellocate_gui.widgets.basics import (
    button,
    check_box,
    choose,
    column,
    combo,
    form,
    holder,
    label,
    named,
    row,
    tooltip,
)
from cellocate_gui.widgets.dialogs import Dialog
from cellocate_gui.widgets.profile_picker import ProfilePicker
from cellocate_gui.widgets.status import Notice

_PRESET_TEXTS = {
    "language-model": "language-model (recommended)",
    "sequence": "sequence (no download)",
    "ctm-aeca-lda-svm": "ctm-aeca-lda-svm (profiles)",
    "rotation-forest": "rotation-forest (profiles)",
}


def _boxes(names: Mapping[str, str], checked: tuple[str, ...]) -> dict[str, QCheckBox]:
    return {name: check_box(text, name in checked) for name, text in names.items()}


def _checked(boxes: Mapping[str, QCheckBox]) -> list[str]:
    return [name for name, box in boxes.items() if box.isChecked()]


class AdvancedDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Add methods to compare")
        self.methods: list[Method] = []
        default = PRESETS[DEFAULT_METHOD]
        self.study = combo({"": "My own mix, below"} | STUDIES, "Study")
        self.groups, self.classifiers = _boxes(GROUPS, default.features), _boxes(CLASSIFIERS, (default.classifier,))
        self.lda = QCheckBox("Reduce by LDA first")
        self.attributes = QLineEdit(placeholderText="9; 2; KYTJ820101")
        self.notice = Notice()
        hint = (
            "For OSD and OSA; separate several with semicolons. Each is one of the paper's ten (1 to 10), an AAindex "
            f"accession, or your own 20 values in the order {ALPHABET}."
        )
        features = column(label("Features, joined", "heading"), *self.groups.values(), None, self.lda)
        classifiers = column(label("Classifiers, a method each", "heading"), *self.classifiers.values())
        mix = holder(column(row(features, classifiers), form({"Attributes": self.attributes}), label(hint, "muted")))
        self.study.currentIndexChanged.connect(lambda index: mix.setEnabled(index == 0))
        self.lay_out(form({"Repeat a study": self.study}), mix, self.notice, accept="Add")
        self.setMinimumWidth(520)

    def accept(self) -> None:
        try:
            if self.study.currentData():
                self.methods = study(self.study.currentData())
            elif not (classifiers := _checked(self.classifiers)):
                raise CellocateError("Choose at least one classifier.")
            else:
                attributes = [part for part in self.attributes.text().split(";") if part.strip()]
                self.methods = variations(
                    DEFAULT_METHOD, _checked(self.groups), classifiers, attributes, self.lda.isChecked()
                )
        except CellocateError as error:
            self.notice.report(error)
        else:
            super().accept()


class MethodPicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._methods: list[Method] = []
        self.list = named(QListWidget(), "Methods")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)  # variations differ at their ends
        sizes = {size: f"ESM-2 {size} ({size_text(backbone.download_bytes)})" for size, backbone in BACKBONES.items()}
        self.model_size = combo(sizes, "Language model size")
        self.model_size.setToolTip(tooltip("Each step up takes about three times as long, and rarely gains much."))
        choose(self.model_size, DEFAULT_SIZE)
        self._size_row = holder(form({"Size": self.model_size}))
        self.pick_best = QCheckBox("Pick the best for me")
        self.pick_best.setToolTip(tooltip("Chooses inside each fold, so that the winner's score is fair."))
        self.profile_picker = ProfilePicker(in_a_row=False)
        self.advanced_button = button(
            "Advanced…", self._advanced, tip="Other features and classifiers; the papers' studies"
        )
        heading = row(label("2  Methods", "heading", wrap=False), None, self.advanced_button)
        self.setLayout(column(heading, self.list, self.pick_best, self._size_row, self.profile_picker))
        self.add(list(PRESETS.values()))
        self.check_only([DEFAULT_METHOD])
        self.list.itemChanged.connect(self._changed)
        for signal in (self.model_size.currentIndexChanged, self.pick_best.toggled, self.profile_picker.changed):
            signal.connect(self._changed)

    def methods(self) -> list[Method]:
        checked = [m for i, m in enumerate(self._methods) if self.list.item(i).checkState() == Qt.CheckState.Checked]
        return [m.varied(size=self.model_size.currentData()) if m.needs_weights else m for m in checked]

    def add(self, methods: list[Method]) -> None:
        line = self.list.fontMetrics().height() + 5
        for method in methods:
            if method not in self._methods:
                item = QListWidgetItem(_PRESET_TEXTS.get(method.name, method.name))
                item.setToolTip(tooltip(method.recipe))
                item.setCheckState(Qt.CheckState.Checked)
                item.setSizeHint(QSize(0, line))
                self._methods.append(method)
                self.list.addItem(item)
            self.list.item(self._methods.index(method)).setCheckState(Qt.CheckState.Checked)
        self.list.setFixedHeight(min(self.list.count(), 8) * line + 6)
        self.list.scrollToBottom()
        self._changed()

    def check_only(self, names: list[str]) -> None:
        for index, method in enumerate(self._methods):
            self.list.item(index).setCheckState(
                Qt.CheckState.Checked if method.name in names else Qt.CheckState.Unchecked
            )
        self._changed()

    def _advanced(self) -> None:
        dialog = AdvancedDialog(self)
        if dialog.exec():
            if dialog.study.currentData():
                self.check_only([])
            self.add(dialog.methods)

    def _changed(self) -> None:
        methods = self.methods()
        self._size_row.setVisible(any(method.needs_weights for method in methods))
        self.profile_picker.setVisible(any(method.needs_profiles for method in methods))
        self.pick_best.setVisible(len(methods) > 1)
        self.changed.emit()
