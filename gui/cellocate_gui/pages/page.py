"""What the four pages share."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from cellocate_gui.theme import GAP, MARGIN
from cellocate_gui.widgets.basics import label, row
from cellocate_gui.widgets.status import JobBar


def local_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class Page(QWidget):
    """A page takes files from the Open command or dropped anywhere on it."""

    def __init__(self, title: str, purpose: str) -> None:
        super().__init__()
        self.title = title
        self.bar = JobBar()
        self.setAcceptDrops(True)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(MARGIN, GAP, MARGIN, MARGIN)
        self.body.setSpacing(GAP)
        subtitle = label(f"  {purpose}", "muted")
        self.body.addLayout(row(label(title, "title", wrap=False), subtitle, grow=subtitle))

    def browse(self) -> None:
        raise NotImplementedError

    def open_files(self, paths: list[Path]) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """Called whenever the page is shown."""

    def run(self) -> None:
        """The page's main job, if it has one."""

    def export(self) -> None:
        """The page's main export, if it has one."""

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files(local_paths(event.mimeData()))
