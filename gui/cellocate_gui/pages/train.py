"""Train: labelled proteins in, a model and a score to trust out."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from cellocate_engine import recent
from cellocate_engine.dataset import Dataset
from cellocate_engine.errors import CellocateError
from cellocate_engine.formats.labels import Incomplete, read_dataset
from cellocate_engine.formats.sheets import AmbiguousColumns, Columns
from cellocate_engine.job import Job
from cellocate_engine.learning.families import find_families
from cellocate_engine.learning.training import evaluate
from cellocate_engine.search.profiles import Profiles
from cellocate_gui.pages.dataset_view import DatasetView, Overview
from cellocate_gui.pages.evaluation_view import EvaluationView, Prepared
from cellocate_gui.pages.method_picker import MethodPicker
from cellocate_gui.pages.page import Page
from cellocate_gui.pages.validation_picker import ValidationPicker
from cellocate_gui.tasks import Latest
from cellocate_gui.theme import GAP
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import Action, button, card, column, empty_state, holder, label, row, scrolling
from cellocate_gui.widgets.column_picker import ColumnPicker
from cellocate_gui.widgets.remedies import report_with_remedies
from cellocate_resources import EXAMPLE

Renames = dict[str, str | None]

_FORMS = """Drop them here, or press Open files. Any of these will do:

a FASTA file with headers such as  >P0A910 location=Outer_membrane
a FASTA file per location, named after it
a FASTA file together with a table of IDs and locations
a table with sequences and locations, such as a UniProt download"""


def _relabelled(dataset: Dataset, edits: list[Renames]) -> Dataset:
    for edit in edits:
        dataset = dataset.relabelled(edit, where_present=True)
    return dataset


class TrainPage(Page):
    saved = Signal()
    page_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__("Train", "Make a model from your own proteins, and see how far it can be trusted.")
        self.dataset: Dataset | None = None
        self._original: Dataset | None = None
        self._columns: Columns | None = None
        self._edits: list[Renames] = []
        self._counting = Latest(self)
        self.open_button = button("Open files…", self.browse, "open")
        self.example_button = button("Example", lambda: self.open_files([EXAMPLE]), tip="72 proteins from UniProt")
        self._source = label("No data yet", "muted")
        self.methods, self.validation = MethodPicker(), ValidationPicker()
        self.run_button = button("Train and validate", self.run, style="primary", tip="Ctrl+Enter")
        self.bar.busy_changed.connect(lambda busy: self.run_button.setEnabled(not busy))
        self.data, self.results = DatasetView(), EvaluationView()
        self.data.relabel_wanted.connect(lambda edit: self._edit([*self._edits, edit]))
        self.data.undo_wanted.connect(lambda: self._edit([]))
        self.methods.changed.connect(self.results.mark_stale)
        self.validation.changed.connect(self._validation_changed)
        self.validation.families_changed.connect(self._count_families)

        data = column(
            label("1  Labelled proteins", "heading"), row(self.open_button, self.example_button), self._source
        )
        steps = column(data, self.methods, self.validation, None)
        steps.setSpacing(2 * GAP)
        settings = card(column(scrolling(steps), self.run_button))
        settings.setFixedWidth(300)
        self.tabs = QTabWidget()
        for view, name in ((self.data, "Data"), (self.results, "Results")):
            page = holder(column(view))
            page.setContentsMargins(0, GAP, 0, 0)
            self.tabs.setTabEnabled(self.tabs.addTab(page, name), False)
        self._stack = QStackedWidget()
        self._stack.addWidget(empty_state("train", "Start with proteins whose locations you know", _FORMS))
        self._stack.addWidget(card(column(self.tabs)))
        self.body.addWidget(self.bar)
        self.body.addLayout(row(settings, self._stack, grow=self._stack), 1)

    def refresh(self) -> None:
        self.methods.profile_picker.refresh()

    def _show_tab(self, index: int) -> None:
        self._stack.setCurrentIndex(1)
        self.tabs.setTabEnabled(index, True)
        self.tabs.setCurrentIndex(index)

    def browse(self) -> None:
        if paths := dialogs.ask_files(self, "Open labelled proteins (select all the files at once)", "proteins"):
            self.open_files(paths)

    def open_files(self, paths: list[Path], columns: Columns | None = None) -> None:
        def done(overview: Overview) -> None:
            self._original, self._columns = overview.dataset, columns
            self._use(overview, [])

        def failed(error: CellocateError) -> None:
            def add_more() -> None:
                if more := dialogs.ask_files(self, "Add the sequences or the labels", "proteins"):
                    self.open_files([*paths, *more], columns)

            self.bar.notice.report(error, {"Add a file…": add_more} if isinstance(error, Incomplete) else None)
            if isinstance(error, AmbiguousColumns) and (chosen := ColumnPicker(self, error, labelled=True).ask()):
                self.open_files(paths, chosen)

        self.bar.run(lambda job: Overview.of(read_dataset(paths, columns, job), None), done, failed)

    def _edit(self, edits: list[Renames]) -> None:
        original = self._original
        assert original
        self.bar.run(lambda _: Overview.of(_relabelled(original, edits), None), lambda new: self._use(new, edits))

    def _use(self, overview: Overview, edits: list[Renames]) -> None:
        self.dataset, self._edits = overview.dataset, edits
        self._source.setText(overview.dataset.name)
        self.data.show_overview(overview, bool(edits))
        self._show_tab(0)
        self._validation_changed()
        self._count_families()

    def _count_families(self) -> None:
        if dataset := self.dataset:
            rule = self.validation.validation()
            self._counting.run(
                lambda job: Overview.of(dataset, find_families(dataset.sequences, rule.identity, rule.coverage, job)),
                lambda overview: self.data.show_overview(overview, bool(self._edits)),
            )

    def _validation_changed(self) -> None:
        self.data.advise(self.validation.validation().least_class_size)
        self.results.mark_stale()

    def run(self) -> None:
        dataset, methods, validation = self.dataset, self.methods.methods(), self.validation.validation()
        test_files = self.validation.test_files if validation.scheme == "test" else []
        pick_best, columns, edits = self.methods.pick_best.isChecked(), self._columns, self._edits
        try:
            if not dataset:
                raise CellocateError("There is no data yet. Open labelled proteins, or try the example.")
            needed = any(method.needs_profiles for method in methods)
            profiles = self.methods.profile_picker.profiles() if needed else Profiles()
        except CellocateError as error:
            self.bar.notice.report(error)
            return

        def work(job: Job) -> Prepared:
            test = _relabelled(read_dataset(test_files, columns, job), edits) if test_files else None
            evaluation = evaluate(
                dataset, methods, validation, profiles, test=test, pick_best=pick_best, with_models=True, job=job
            )
            recent.remember(evaluation, job)
            return Prepared.of(evaluation)

        def done(prepared: Prepared) -> None:
            self.show_result(prepared)
            self.saved.emit()
            self._count_families()

        self._counting.cancel()  # training finds the same families
        self.bar.run(work, done, self._failed)

    def _failed(self, error: CellocateError) -> None:
        def use_sequence() -> None:
            self.methods.check_only(["sequence"])
            self.run()

        offline: dict[str, Action] = {"Use the sequence method": use_sequence}
        report_with_remedies(error, self.bar, self.run, offline, self.page_wanted.emit)
        self._count_families()

    def show_result(self, prepared: Prepared) -> None:
        self._show_tab(1)
        self.results.show_evaluation(prepared)

    def export(self) -> None:
        if self.tabs.isTabEnabled(1):
            self._show_tab(1)
            self.results.summary.export_button.showMenu()
