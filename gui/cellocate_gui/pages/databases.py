"""Databases: BLAST+, DIAMOND, the databases to search, and the cache."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QLineEdit

from cellocate_engine import cache, home
from cellocate_engine.errors import CellocateError, counted
from cellocate_engine.files import size_text
from cellocate_engine.formats.tables import Table
from cellocate_engine.job import Job
from cellocate_engine.search import databases, downloads, programs
from cellocate_engine.search.downloads import USUAL_SIZES, Offer
from cellocate_gui.pages.page import Page
from cellocate_gui.tasks import Latest, Task, Work
from cellocate_gui.theme import GAP
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import button, card, column, form, label, menu_button, row, tooltip
from cellocate_gui.widgets.table import TablePanel

_WITHOUT = {"blast": "Profiles need it.", "diamond": "With it, large searches are about 20 times as fast."}
_EMPTY = "No database yet. The built-in -pssm models need Swiss-Prot; the other built-in models need none."


@dataclass(frozen=True)
class _State:
    programs: dict[str, tuple[bool, str]]
    table: Table
    cache_bytes: int
    mirror: str

    @classmethod
    def read(cls, _: Job) -> "_State":
        found = {key: programs.program_status(package) for key, package in downloads.PROGRAMS.items()}
        return cls(found, databases.database_table(), cache.cache_size(), home.settings().mirror)


class DatabasesPage(Page):
    def __init__(self) -> None:
        super().__init__("Databases", "Only the papers' profile methods need these.")
        self._reading = Latest(self)
        self.status = {key: label("Looking…") for key in downloads.PROGRAMS}
        self.download_buttons = {
            key: button(f"Download {name} ({USUAL_SIZES[key]})", lambda key=key: self.download(key), "download")  # type: ignore[misc]
            for key, name in (downloads.PROGRAMS | {"swissprot": "Swiss-Prot"}).items()
        }
        self.folder_button = button("Choose folder…", self._choose_programs, "open", tip="Where psiblast or diamond is")
        grid = QGridLayout()
        grid.setSpacing(GAP)
        grid.setColumnStretch(1, 1)
        for line, (key, name) in enumerate(downloads.PROGRAMS.items()):
            grid.addWidget(label(name, "heading", wrap=False), line, 0)
            grid.addWidget(self.status[key], line, 1)
            grid.addWidget(self.download_buttons[key], line, 2)
        grid.addWidget(self.folder_button, 0, 3)

        adding = {
            "A BLAST database on this PC…": self.browse,
            "All databases in a folder…": self._find_in_folder,
            "Those that BLASTDB or .ncbirc name": lambda: self._find(None),
            "Build one from a FASTA file…": self._build,
            "Download another from NCBI…": lambda: self.bar.run(downloads.catalogue, self._choose_offer),
        }
        self.add_button = menu_button("Add", adding, "add")
        self.check_button = button("Check again", self.refresh)
        self.remove_button = button("Remove", self._remove, "remove")
        self.table = TablePanel("databases")
        self.table.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.row_chosen.connect(self._describe)
        self.about = label(style="muted")
        actions = row(self.download_buttons["swissprot"], self.add_button, self.check_button, self.remove_button, None)
        actions.addWidget(self.table.export_button)

        self.cache = label()
        self.clear_button = button("Clear cache", self._clear_cache)
        self.mirror = QLineEdit(placeholderText="Optional: https://mirror.example.org")
        self.mirror.setToolTip(tooltip("Downloads come from here instead of NCBI and GitHub, under the same paths."))
        self.mirror.editingFinished.connect(self._set_mirror)
        self.scheduler = QLineEdit(placeholderText="Optional: tcp://host:8786")
        self.scheduler.setToolTip(
            tooltip("While this is filled in, sequences are sent to this Dask cluster. It is cleared on closing.")
        )
        self.scheduler.textChanged.connect(lambda text: setattr(Task, "scheduler", text.strip()))
        addresses = row(form({"Download mirror": self.mirror}), form({"Dask cluster": self.scheduler}))

        self.body.addWidget(self.bar)
        self.body.addWidget(card(grid))
        self.body.addWidget(card(column(actions, self.table, self.about, grow=self.table)), 1)
        self.body.addWidget(card(column(row(self.cache, self.clear_button, grow=self.cache), addresses)))

    def refresh(self) -> None:
        self._reading.run(_State.read, self._show, self.bar.notice.report)

    def _show(self, state: _State) -> None:
        for key, (usable, text) in state.programs.items():
            self.status[key].setText(text if usable else f"{text}. {_WITHOUT[key]}")
            self.download_buttons[key].setVisible(not usable)
        self.download_buttons["swissprot"].setVisible("swissprot" not in state.table["name"])
        self.table.show_table(state.table)
        self.remove_button.setEnabled(False)
        self.about.setText("" if len(state.table) else _EMPTY)
        self.table.select(0)
        self.cache.setText(f"Cache of profiles and embeddings: {size_text(state.cache_bytes)}")
        if not self.mirror.isModified():
            self.mirror.setText(state.mirror)

    def _describe(self, table_row: int) -> None:
        table = self.table.model.table
        self.about.setText(f"{table['path'][table_row]}: {table['health'][table_row]}")
        self.remove_button.setEnabled(True)

    def _change(self, work: Work) -> None:
        def failed(error: CellocateError) -> None:
            self.bar.notice.report(error)
            self.refresh()

        self.bar.run(work, lambda _: self.refresh(), failed)

    def browse(self) -> None:
        if paths := dialogs.ask_files(self, "Any file of the database", "databases", "BLAST databases (*.pal *.pin)"):
            self.open_files(paths)

    def open_files(self, paths: list[Path]) -> None:
        self._change(lambda _: [databases.add_database(path) for path in paths])

    def _find_in_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "The folder with BLAST databases", "databases"):
            self._find(folder)

    def _find(self, folder: Path | None) -> None:
        self._change(
            lambda job: job.tell(f"Found {counted(len(databases.find_databases(folder, job)), 'new database')}.")
        )

    def _build(self) -> None:
        if paths := dialogs.ask_files(self, "The proteins to build a database from", "proteins"):
            self._change(lambda job: [databases.build_database(path, job=job) for path in paths])

    def _remove(self) -> None:
        path = Path(self.table.model.table["path"][self.table.current_row or 0])
        if not databases.is_own(path) or dialogs.confirm(self, f"Delete {path.name} and its files?", "Delete"):
            self._change(lambda _: databases.remove_database(path))

    def _choose_programs(self) -> None:
        if folder := dialogs.ask_folder(self, "The folder with psiblast or diamond", "programs"):
            self._change(lambda _: programs.choose_program_folder(folder))

    def download(self, name: str) -> None:
        def work(job: Job) -> None:
            # A database cannot be checked without BLAST+, so one click fetches both.
            needs_blast = name not in downloads.PROGRAMS and not programs.find_program("blastdbcmd")
            for wanted in ["blast"] * needs_blast + [name]:
                job.tell(str(offer := downloads.find_offer(wanted, job)))
                downloads.install(offer, job)
                job.tell(f"{offer.title} is installed.")

        self._change(work)

    def _choose_offer(self, offers: list[Offer]) -> None:
        dialog, table = dialogs.Dialog(self, "NCBI's protein databases"), TablePanel("catalogue")
        table.view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        dialog.lay_out(table, accept="Download", grow=table)
        dialog.resize(860, 420)
        table.show_table(downloads.catalogue_table(offers))
        table.select(0)
        if dialog.exec() and table.current_row is not None:
            self.download(offers[table.current_row].name)

    def _set_mirror(self) -> None:
        if self.mirror.isModified():
            try:
                downloads.set_mirror(self.mirror.text())
                self.mirror.setModified(False)
                self.bar.notice.hide()
            except CellocateError as error:
                self.bar.notice.report(error)

    def _clear_cache(self) -> None:
        if dialogs.confirm(
            self, "Clear the cache? Profiles and embeddings will be computed again when needed.", "Clear"
        ):
            self._change(lambda _: cache.clear_cache())

    def export(self) -> None:
        self.table.export()
