"""Predict: proteins in, a kind of organism, one button."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget

from cellocate_engine import library, recent
from cellocate_engine.errors import Cancelled, CellocateError, counted, some
from cellocate_engine.formats.proteins import Protein, named_files, parse_proteins, read_proteins
from cellocate_engine.formats.sheets import AmbiguousColumns, Columns
from cellocate_engine.job import Job
from cellocate_engine.learning.model import ENDING, Model
from cellocate_engine.predicting import predict
from cellocate_engine.search.profiles import Profiles
from cellocate_gui.memory import remembered
from cellocate_gui.pages.page import Page, local_paths
from cellocate_gui.pages.prediction_view import PredictionView, Snapshot
from cellocate_gui.tasks import Latest
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import (
    Action,
    button,
    card,
    choose,
    column,
    combo,
    empty_state,
    label,
    named,
    refill,
    row,
    tooltip,
)
from cellocate_gui.widgets.column_picker import ColumnPicker
from cellocate_gui.widgets.profile_picker import ProfilePicker
from cellocate_gui.widgets.remedies import report_with_remedies
from cellocate_resources import EXAMPLE

_PROMPT = "Drop FASTA, GenBank or UniProt files here, or paste sequences."
_LONGEST_SHOWN_PASTE = 50_000


@dataclass(frozen=True)
class Loaded:
    proteins: list[Protein]
    paths: list[Path]

    def __str__(self) -> str:
        files = some(list(dict.fromkeys(protein.file for protein in self.proteins)), 3)
        unusable = sum(not protein.usable for protein in self.proteins)
        rest = f" ({unusable:,} too short or not protein)" if unusable else ""
        return f"{files}: {counted(len(self.proteins), 'protein')}{rest}"


class SequenceBox(QPlainTextEdit):
    files_dropped = Signal(list)
    long_paste = Signal(str)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasUrls() or source.hasText()

    def insertFromMimeData(self, source: QMimeData) -> None:
        if paths := local_paths(source):
            self.files_dropped.emit(paths)
        elif len(text := source.text()) > _LONGEST_SHOWN_PASTE:  # laying it out would stall the window
            self.textCursor().removeSelectedText()
            self.long_paste.emit(f"{self.toPlainText()}\n{text}")
        else:
            self.insertPlainText(text)


def _model_choices() -> dict[str, str]:
    offline = {name + library.OFFLINE: f"{text} (offline)" for name, text in library.ORGANISMS.items()}
    listed = {"": "Choose the kind of organism…"} | library.ORGANISMS | offline
    return listed | {name: name for name in library.model_paths() if name not in listed}


class PredictPage(Page):
    saved = Signal()
    page_wanted = Signal(str)
    _rows_arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__("Predict", "Where in the cell does each protein live?")
        self.loaded: Loaded | None = None
        self._needs_profiles = False
        self._listing, self._describing = Latest(self), Latest(self)
        self.text = named(SequenceBox(placeholderText=_PROMPT), "Sequences")
        self.text.setFixedHeight(54)
        self.text.textChanged.connect(self._text_changed)
        self.text.files_dropped.connect(self.open_files)
        self.text.long_paste.connect(self._open_text)
        self.summary = label()
        self.open_button = button("Open files…", self.browse, "open")
        self.example_button = button("Example", self.open_example, tip="72 eukaryotic proteins from UniProt")
        self.model = combo({"": "Choose the kind of organism…"}, "Kind of organism, or model")
        self.model.setFixedWidth(290)
        self.model.currentIndexChanged.connect(self._model_changed)
        self.model_note = label(style="muted")
        self.model_note.setFixedWidth(400)
        self.run_button = button("Predict", self.run, style="primary", tip="Ctrl+Enter")
        self.profile_picker = ProfilePicker(in_a_row=True)
        self.profile_picker.hide()
        self.bar.busy_changed.connect(lambda busy: self.run_button.setEnabled(not busy))
        inputs = column(self.text, row(self.open_button, self.example_button, self.summary, grow=self.summary))
        choices = column(row(self.model, self.run_button), self.model_note, None)
        self.body.addWidget(card(column(row(inputs, choices, grow=inputs), self.profile_picker)))
        self.body.addWidget(self.bar)
        self.results = PredictionView()
        self._stack = QStackedWidget()
        hint = "Give proteins, choose the kind of organism and press Predict."
        self._stack.addWidget(empty_state("predict", "No predictions yet", hint))
        self._stack.addWidget(self.results)
        self.body.addWidget(self._stack, 1)
        self._rows_arrived.connect(self.show_result)

    def refresh(self) -> None:
        def use(choices: dict[str, str]) -> None:
            chosen = remembered.get("model", "")
            refill(self.model, choices | ({chosen: Path(chosen).name} if chosen.endswith(ENDING) else {}))
            choose(self.model, chosen)
            self._describe_model()

        self._listing.run(lambda _: _model_choices(), use, self.bar.notice.report)
        self.profile_picker.refresh()

    def use_model(self, name: str) -> None:
        remembered["model"] = name
        if self.model.findData(name) < 0:
            self.model.addItem(Path(name).name, name)
        choose(self.model, name)

    def _model_changed(self) -> None:
        remembered["model"] = self.model.currentData()
        self.results.mark_stale()
        self._describe_model()

    def _describe_model(self) -> None:
        def describe(model: Model) -> None:
            self._needs_profiles = model.origin is not None
            self.profile_picker.setVisible(self._needs_profiles)
            self.model_note.setText(f"Needs {model.needs}.")
            self.model.setToolTip(tooltip(f"{model.card.description} {model.facts()['Accuracy']}"))

        if name := self.model.currentData():
            self._describing.run(lambda _: library.open_model(name), describe, self.bar.notice.report)
        else:
            self.model_note.setText("For mycobacteria and metagenomes, choose Other or unknown prokaryote.")

    def browse(self) -> None:
        if paths := dialogs.ask_files(self, "Open proteins", "proteins"):
            self.open_files(paths)

    def open_example(self) -> None:
        self.open_files([EXAMPLE])
        if not self.model.currentData().startswith("eukaryote"):
            self.use_model("eukaryote")

    def open_files(self, paths: list[Path], columns: Columns | None = None) -> None:
        if [path.suffix for path in paths] == [ENDING]:
            self.use_model(str(paths[0]))
            return

        def failed(error: CellocateError) -> None:
            self.bar.notice.report(error)
            if isinstance(error, AmbiguousColumns) and (chosen := ColumnPicker(self, error, labelled=False).ask()):
                self.open_files(paths, chosen)

        self.bar.run(
            lambda job: Loaded(read_proteins(paths, columns, job), list(named_files(paths))), self._load, failed
        )

    def _open_text(self, text: str) -> None:
        self.bar.run(lambda job: Loaded(parse_proteins(text, job=job), []), self._load)

    def _load(self, loaded: Loaded) -> None:
        self.text.clear()
        self.loaded = loaded
        self.summary.setText(str(loaded))
        self.results.mark_stale()
        (self.run_button if self.model.currentData() else self.model).setFocus()

    def _text_changed(self) -> None:
        self.summary.setText(str(self.loaded) if self.loaded and self.text.document().isEmpty() else "")
        self.results.mark_stale()

    def run(self) -> None:
        text, loaded, name = self.text.toPlainText(), self.loaded, self.model.currentData()
        try:
            if not (text or loaded):
                raise CellocateError("There are no proteins yet. Open a file, paste sequences or try the example.")
            if not name:
                self.model.setFocus()
                raise CellocateError("Choose the kind of organism first: it decides which locations are possible.")
            profiles = self.profile_picker.profiles() if self._needs_profiles else Profiles()
        except CellocateError as error:
            self.bar.notice.report(error)
            return

        def work(job: Job) -> Snapshot:
            given = loaded if loaded and not text else Loaded(parse_proteins(text, job=job), [])
            result = predict(
                given.proteins, name, profiles, inputs=given.paths, job=job,
                on_rows=lambda partial: self._rows_arrived.emit(Snapshot.of(partial)),
            )  # fmt: skip
            self._rows_arrived.emit(snapshot := Snapshot.of(result))
            job.stage("Saving under Recent")
            recent.remember(result, job)
            return snapshot

        self.bar.run(work, lambda _: self.saved.emit(), self._failed)

    def _failed(self, error: CellocateError) -> None:
        if isinstance(error, Cancelled):
            self.bar.notice.say(f"{error} Finished profiles and embeddings are kept: Predict goes on from there.")
            return
        offline: dict[str, Action] = {}
        if twin := library.offline_twin(self.model.currentData()):
            offline["Use the offline model"] = lambda: self._run_with(twin)
        report_with_remedies(error, self.bar, self.run, offline, self.page_wanted.emit)

    def _run_with(self, name: str) -> None:
        self.use_model(name)
        self.run()

    def show_result(self, snapshot: Snapshot) -> None:
        self._stack.setCurrentWidget(self.results)
        self.results.show_snapshot(snapshot)

    def export(self) -> None:
        if self.results.snapshot:
            self.results.table.export_button.showMenu()
