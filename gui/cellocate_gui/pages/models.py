"""Models: the library, with each model's card."""

from html import escape
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QTextBrowser

from cellocate_engine import library
from cellocate_engine.errors import CellocateError
from cellocate_engine.features.embeddings import load_encoder
from cellocate_engine.features.weights import BACKBONES, DEFAULT_SIZE
from cellocate_engine.files import size_text
from cellocate_engine.formats.tables import Table
from cellocate_engine.job import Job
from cellocate_engine.learning.model import ENDING, Model, save_model
from cellocate_gui.pages.page import Page
from cellocate_gui.tasks import Latest
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import button, card, column, label, named, row, splitter
from cellocate_gui.widgets.remedies import choose_weights
from cellocate_gui.widgets.table import TablePanel


def _listing(_: Job) -> tuple[Table, list[str]]:
    return library.model_table(), [size for size, backbone in BACKBONES.items() if backbone.path.exists()]


class ModelsPage(Page):
    model_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__("Models", "Built-in models, and those that you train or import.")
        self._listing, self._describing = Latest(self), Latest(self)
        self._wanted = ""
        self.table = TablePanel("models")
        self.table.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.row_chosen.connect(self._describe)
        self.card = named(QTextBrowser(), "Model card")
        self.card.setFrameShape(QTextBrowser.Shape.NoFrame)
        self.use_button = button("Predict with it", lambda: self.model_wanted.emit(self._name), style="primary")
        self.export_button = button("Export…", self.export, "export")
        self.remove_button = button("Remove", self._remove, "remove")
        self.import_button = button("Import…", self.browse, "add")
        self.weights = label()
        size = size_text(BACKBONES[DEFAULT_SIZE].download_bytes)
        self.download_button = button(f"Download ({size})", self._download, "download")
        from_folder = button("From a folder…", lambda: choose_weights(self, self.bar, self.refresh), "open")
        left = card(column(row(self.import_button, None, self.table.export_button), self.table, grow=self.table))
        right = card(
            column(self.card, row(self.use_button, None, self.export_button, self.remove_button), grow=self.card)
        )
        self.body.addWidget(self.bar)
        self.body.addWidget(splitter("models", {left: 660, right: 480}), 1)
        self.body.addWidget(card(row(self.weights, self.download_button, from_folder, grow=self.weights)))
        for control in (self.use_button, self.export_button, self.remove_button):
            control.setEnabled(False)

    @property
    def _name(self) -> str:
        return str(self.table.model.table["name"][self.table.current_row or 0])

    def refresh(self) -> None:
        def show(listing: tuple[Table, list[str]]) -> None:
            table, sizes = listing
            self.table.show_table(table)
            self.table.select(list(table["name"]).index(self._wanted) if self._wanted in table["name"] else 0)
            state = f"ESM-2 {', '.join(sizes)} is on this PC." if sizes else "fetched on first use, or now."
            self.weights.setText(f"Language model: {state}")
            self.download_button.setVisible(DEFAULT_SIZE not in sizes)

        self._listing.run(_listing, show, self.bar.notice.report)

    def _describe(self) -> None:
        def show(model: Model) -> None:
            facts = (f"<p><b>{name}</b><br>{escape(text)}</p>" for name, text in model.facts().items())
            self.card.setHtml(f"<h3>{escape(model.name)}</h3>{''.join(facts)}")
            self.use_button.setEnabled(True)
            self.export_button.setEnabled(True)

        def damaged(error: CellocateError) -> None:
            self.card.setPlainText(str(error))
            self.use_button.setEnabled(False)
            self.export_button.setEnabled(False)

        name = self._wanted = self._name
        self.remove_button.setEnabled(name not in library.BUILT_IN)
        self._describing.run(lambda _: library.open_model(name), show, damaged)

    def browse(self) -> None:
        if paths := dialogs.ask_files(self, "Import models", "export", f"Cellocate models (*{ENDING})"):
            self.open_files(paths)

    def open_files(self, paths: list[Path]) -> None:
        def done(imported: list[Path]) -> None:
            self._wanted = imported[-1].stem
            self.refresh()

        self.bar.run(lambda _: [library.import_model(path) for path in paths], done)

    def export(self) -> None:
        if self.export_button.isEnabled():
            name = self._name
            self.bar.save(name, {ENDING: "Cellocate model"}, lambda to, _: save_model(library.open_model(name), to))

    def _remove(self) -> None:
        name = self._name
        if dialogs.confirm(self, f"Delete the model {name}? This cannot be undone.", "Delete"):
            self.bar.run(lambda _: library.remove_model(name), lambda _: self.refresh())

    def _download(self) -> None:
        self.bar.run(lambda job: load_encoder(DEFAULT_SIZE, job), lambda _: self.refresh())
