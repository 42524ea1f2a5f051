"""The sidebar's list of saved results."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from cellocate_engine import recent
from cellocate_engine.recent import Saved
from cellocate_gui.tasks import Latest, Task
from cellocate_gui.theme import icon
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import button, column, label, named, row, tooltip
from cellocate_gui.widgets.status import Notice


class RecentList(QWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._saved: list[Saved] = []
        self._listing = Latest(self)
        self.list = named(QListWidget(), "Recent results")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for signal in (self.list.itemClicked, self.list.itemActivated):
            signal.connect(lambda item: self.chosen.emit(self._saved[self.list.row(item)]))
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        delete = QAction("Delete", self.list, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        delete.setShortcut(QKeySequence.StandardKey.Delete)
        delete.triggered.connect(self._delete)
        self.list.addAction(delete)
        self.delete_button = button("", self._delete, "remove", "flat", "Delete the selected result")
        self.delete_button.setEnabled(False)
        self.list.currentRowChanged.connect(lambda place: self.delete_button.setEnabled(place >= 0))
        self._empty, self._notice = label("Finished results are kept here.", "muted"), Notice()
        heading = row(label("Recent", "heading", wrap=False), None, self.delete_button)
        for part in (heading, self._empty):
            part.setContentsMargins(8, 0, 0, 0)
        self.setLayout(column(heading, self._empty, self._notice, self.list, grow=self.list))

    def refresh(self) -> None:
        self._listing.run(lambda _: recent.saved_results(), self._show)

    def _show(self, saved: list[Saved]) -> None:
        self.list.clear()
        self._saved = saved
        icons = {recent.EVALUATION: icon("train"), recent.PREDICTION: icon("predict")}
        for result in saved:
            item = QListWidgetItem(icons.get(result.kind) or icon("close"), f"{result.title}\n{result.date}")
            item.setToolTip(tooltip(f"{result.title} ({result.kind})"))
            self.list.addItem(item)
        self._empty.setVisible(not saved)

    def _delete(self) -> None:
        if self.list.currentRow() >= 0:
            result = self._saved[self.list.currentRow()]
            if dialogs.confirm(self, f"Delete the result {result.title} of {result.date}?", "Delete"):
                Task(
                    self, lambda _: recent.delete_result(result.path), lambda _: self.refresh(), self._notice.report
                ).start()
