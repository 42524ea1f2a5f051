"""A prediction's chart, table and filters."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cellocate_engine import locations
from cellocate_engine.errors import counted, some
from cellocate_engine.formats.tables import Table
from cellocate_engine.job import Job
from cellocate_engine.predictions import NO_LOCATION, PENDING, UNCERTAIN_BELOW, Predictions, top_classes
from cellocate_engine.residues import Array
from cellocate_gui.pages.protein_detail import ProteinDetail
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import (
    card,
    column,
    combo,
    label,
    named,
    refill,
    row,
    scrolling,
    splitter,
    tooltip,
)
from cellocate_gui.widgets.location_chart import LocationChart
from cellocate_gui.widgets.table import TablePanel

_NO_LOCATION_COLOUR = "#9AA3AF"


@dataclass(frozen=True)
class Snapshot:
    """A result as it stood at one moment, with all that is slow to derive. Made off the GUI thread."""

    result: Predictions
    table: Table
    title: str
    files: list[str]
    file_numbers: Array
    top: Array
    confident: Array
    finished: Array
    searchable: list[str]

    @classmethod
    def of(cls, result: Predictions) -> "Snapshot":
        numbers = {file: number for number, file in enumerate(result.files)}
        return cls(
            result,
            result.table(),
            result.title,
            list(numbers),
            np.array([numbers[protein.file] for protein in result.proteins]),
            top_classes(result.probabilities),
            result.confident,
            np.array([note != PENDING for note in result.notes]),
            [f"{protein.id} {protein.description}".casefold() for protein in result.proteins],
        )


class PredictionView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.snapshot: Snapshot | None = None
        self._title = label(style="heading")
        self.stale = label("From an earlier input or model", "muted", wrap=False)
        self.chart = LocationChart("location chart", as_counts=True)
        self.chart.setToolTip(tooltip("Click a bar to show only its proteins; click again for all."))
        self.chart.clicked.connect(self._bar_clicked)
        self._chart_area = scrolling(column(self.chart))
        self.search = named(QLineEdit(placeholderText="Find ID or name", clearButtonEnabled=True), "Find")
        self.location, self.file = combo({}, "Location filter"), combo({}, "File filter")
        self.location.setMinimumWidth(170)
        self.hide_uncertain = QCheckBox("Hide uncertain")
        self.hide_uncertain.setToolTip(tooltip(f"Calls with a confidence under {UNCERTAIN_BELOW} are marked with ?"))
        for signal in (self.search.textChanged, self.location.currentIndexChanged, self.file.currentIndexChanged):
            signal.connect(self._filter)
        self.hide_uncertain.toggled.connect(self._filter)
        exports = {
            "Rows shown…": lambda: self.table.export(),
            "All rows…": self._export_all,
            "Rows shown, as FASTA per location…": self._export_fasta,
            "Rows shown, in PSORTb's terse columns…": self._export_psortb,
        }
        self.table: TablePanel = TablePanel("predictions", exports, "Export")
        self.table.row_chosen.connect(self._row_chosen)
        self.count = label(style="muted")
        self.detail = ProteinDetail()
        heading = row(self._title, self.stale, self.chart.export_button, grow=self._title)
        filters = row(
            self.search, self.location, self.file, self.hide_uncertain, self.table.export_button, grow=self.search
        )
        left = card(column(heading, self._chart_area, filters, self.table, self.count, grow=self.table))
        self.setLayout(column(splitter("predictions", {left: 800, card(column(self.detail)): 340})))

    def mark_stale(self) -> None:
        self.stale.setVisible(self.snapshot is not None)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        result = snapshot.result
        same = self.snapshot is not None and self.snapshot.result is result
        self.snapshot = snapshot
        names = [*result.classes, NO_LOCATION]
        colours = [*locations.colours(result.classes), _NO_LOCATION_COLOUR]
        if not same:
            self.stale.hide()
            self._title.setText(snapshot.title)
            self.table.name = f"{snapshot.files[0].partition('.')[0]} locations"
            self.table.bar.notice.hide()
            self.search.blockSignals(True)
            self.search.clear()
            self.search.blockSignals(False)
            for box, everything, texts in (
                (self.location, "All locations", names),
                (self.file, "All files", snapshot.files),
            ):
                refill(box, {})
                refill(box, {"": everything} | {str(number): text for number, text in enumerate(texts)})
            self.file.setVisible(len(snapshot.files) > 1)
            self.detail.clear()
        counts = np.zeros((len(snapshot.files), len(names)), int)
        np.add.at(counts, (snapshot.file_numbers[snapshot.finished], snapshot.top[snapshot.finished]), 1)
        listed = len(names) - (not counts[:, -1].any())
        self.chart.show_values(names[:listed], colours, counts[:, :listed], snapshot.files)
        self._chart_area.setFixedHeight(min(self.chart.minimumHeight(), 170))
        self.table.colours = dict(zip(result.classes, colours, strict=False))
        self.table.unsure = ~snapshot.confident
        self.table.show_table(snapshot.table, self._wanted(), same_rows=same)
        self._describe_filter()
        if self.table.current_row is None and len(self.table.model.rows):
            self.table.view.selectRow(0)

    def _wanted(self) -> Array:
        assert self.snapshot
        wanted = self.snapshot.finished.copy()
        for box, numbers in ((self.location, self.snapshot.top), (self.file, self.snapshot.file_numbers)):
            if box.currentIndex() > 0:
                wanted &= numbers == box.currentIndex() - 1
        if self.hide_uncertain.isChecked():
            wanted &= self.snapshot.confident
        if needle := self.search.text().strip().casefold():
            wanted &= np.array([needle in text for text in self.snapshot.searchable])
        return wanted

    def _filter(self) -> None:
        if self.snapshot:
            self.table.filter(self._wanted())
            self._describe_filter()

    def _describe_filter(self) -> None:
        assert self.snapshot
        rows, snapshot = self.table.model.rows, self.snapshot
        self.chart.highlighted = self.location.currentIndex() - 1 if self.location.currentIndex() > 0 else None
        self.chart.update()
        unsure = int((~snapshot.confident[rows] & (snapshot.top[rows] < len(snapshot.result.classes))).sum())
        waiting = int((~snapshot.finished).sum())
        parts = [f"Showing {len(rows):,} of {counted(len(snapshot.top), 'protein')}"]
        parts += [f"{unsure:,} marked ? as uncertain"] * bool(unsure) + [f"{waiting:,} not predicted yet"] * bool(
            waiting
        )
        self.count.setText("; ".join(parts))

    def _bar_clicked(self, location: int, file: int | None) -> None:
        wanted = (location + 1, 0 if file is None else file + 1)
        again = wanted == (self.location.currentIndex(), self.file.currentIndex())
        self.location.setCurrentIndex(0 if again else wanted[0])
        self.file.setCurrentIndex(0 if again else wanted[1])

    def _row_chosen(self, table_row: int) -> None:
        assert self.snapshot
        self.detail.show_protein(self.snapshot.result, table_row)

    def _export_all(self) -> None:
        table = self.table.model.table
        self.table.save(lambda: table)

    def _export_psortb(self) -> None:
        assert self.snapshot
        result, rows = self.snapshot.result, self.table.model.rows
        self.table.save(lambda: result.psortb_table().take(rows), dict(reversed(dialogs.TABLE_FORMATS.items())))

    def _export_fasta(self) -> None:
        assert self.snapshot
        result, rows = self.snapshot.result, self.table.model.rows
        if not (folder := dialogs.ask_folder(self, "The folder for a FASTA file per location", "export")):
            return
        existing = [path.name for path in result.fasta_files(folder, rows) if path.exists()]
        if existing and not dialogs.confirm(self, f"The folder already has {some(existing)}. Replace?", "Replace"):
            return

        def work(job: Job) -> None:
            job.tell(f"Saved {counted(len(result.write_fasta(folder, rows)), 'FASTA file')} to {folder}")

        self.table.bar.run(work)
