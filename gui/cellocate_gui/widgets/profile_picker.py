"""Where profiles come from: a database and a kind of search, or PSSM files."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cellocate_engine.errors import CellocateError
from cellocate_engine.search.databases import known_paths
from cellocate_engine.search.profiles import WELL_KNOWN, Profiles
from cellocate_gui.tasks import Latest
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import choose, column, combo, form, refill, row, tooltip

_FOLDER, _ZIP, _FILES = "?folder", "?zip", "?files"


class ProfilePicker(QWidget):
    changed = Signal()

    def __init__(self, in_a_row: bool) -> None:
        super().__init__()
        self._pssm: Path | None = None
        self._databases: dict[str, str] = {}
        self._listing = Latest(self)
        self.source = combo({}, "Profiles from")
        self.search = combo({"auto": "Automatic", "exact": "Exact", "fast": "Fast (DIAMOND)"}, "Search")
        self.search.setToolTip(
            tooltip("Exact runs PSI-BLAST on the whole database; fast, on a shortlist from DIAMOND.")
        )
        self.made_with = combo({}, "Made with")
        self.made_with.setToolTip(tooltip("A model only fits profiles from a database of about the same size."))
        self._forms = [form({"Profiles": self.source}), form({"Search": self.search, "Made with": self.made_with})]
        self.setLayout((row if in_a_row else column)(*self._forms))
        self.source.activated.connect(self._source_chosen)
        for box in (self.source, self.search, self.made_with):
            box.currentIndexChanged.connect(self.changed)
        self._fill()

    def refresh(self) -> None:
        def use(paths: list[Path]) -> None:
            self._databases = {str(path): path.name for path in paths}
            self._fill()

        self._listing.run(lambda _: known_paths(), use)

    def profiles(self) -> Profiles:
        if self.source.currentData() != _FILES:
            return Profiles(self.source.currentData(), self.search.currentData())
        if self.made_with.currentData() == "?":
            raise CellocateError("Say which database the PSSM files were made with, under Made with.")
        return Profiles(pssm=str(self._pssm), pssm_from=self.made_with.currentData())

    def use_files(self, path: Path) -> None:
        self._pssm = path
        self._fill()
        choose(self.source, _FILES)
        self._source_chosen()

    def _fill(self) -> None:
        files = {_FILES: self._pssm.name} if self._pssm else {}
        others = {_FOLDER: "PSSM files in a folder…", _ZIP: "PSSM files in a zip…"}
        refill(self.source, {"": "A suitable database"} | self._databases | files | others)
        known = {name: origin.name for name, origin in WELL_KNOWN.items()}
        refill(self.made_with, {"?": "Choose…"} | known | self._databases | {"": "Not known"})
        self._source_chosen()

    def _source_chosen(self) -> None:
        if (choice := self.source.currentData()) in (_FOLDER, _ZIP):
            self.source.setCurrentIndex(0)
            if choice == _FOLDER:
                path = dialogs.ask_folder(self, "The folder of PSSM files", "profiles")
            else:
                path = next(iter(dialogs.ask_files(self, "The zip of PSSM files", "profiles", "Zip (*.zip)")), None)
            if path:
                self.use_files(path)
        imported = self.source.currentData() == _FILES
        self._forms[1].setRowVisible(self.search, not imported)
        self._forms[1].setRowVisible(self.made_with, imported)
