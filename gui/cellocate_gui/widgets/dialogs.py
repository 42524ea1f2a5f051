"""The few questions that need a dialog. File dialogs start where the user last was."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from cellocate_engine.formats.names import file_names
from cellocate_gui.memory import remembered
from cellocate_gui.theme import MARGIN
from cellocate_gui.widgets.basics import Part, column, combo, label

TABLE_FORMATS = {".xlsx": "Excel workbook", ".csv": "Comma-separated table", ".tsv": "Tab-separated table"}


def _start(purpose: str) -> str:
    return remembered.get(f"folder {purpose}") or remembered.get("folder proteins") or str(Path.home())


def ask_files(parent: QWidget, title: str, purpose: str, pattern: str = "") -> list[Path]:
    filters = ";;".join(filter(None, [pattern, "All files (*)"]))
    names, _ = QFileDialog.getOpenFileNames(parent, title, _start(purpose), filters)
    if names:
        remembered[f"folder {purpose}"] = str(Path(names[0]).parent)
    return list(map(Path, names))


def ask_folder(parent: QWidget, title: str, purpose: str) -> Path | None:
    if name := QFileDialog.getExistingDirectory(parent, title, _start(purpose)):
        remembered[f"folder {purpose}"] = name
    return Path(name) if name else None


def ask_target(parent: QWidget, title: str, name: str, formats: Mapping[str, str]) -> Path | None:
    """`formats` maps endings to their names. Replacing a file is confirmed once the full name is known."""
    filters = {f"{text} (*{ending})": ending for ending, text in formats.items()}
    suggestion = str(Path(_start("export"), file_names([name])[0]))
    typed, chosen = QFileDialog.getSaveFileName(
        parent, title, suggestion, ";;".join(filters), options=QFileDialog.Option.DontConfirmOverwrite
    )
    if not typed:
        return None
    path = Path(typed if Path(typed).suffix.lower() in formats else typed + filters.get(chosen, next(iter(formats))))
    remembered["folder export"] = str(path.parent)
    return path if not path.exists() or confirm(parent, f"{path.name} already exists. Replace it?", "Replace") else None


def _message_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Cellocate", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def confirm(parent: QWidget, question: str, yes: str, no: str = "Cancel") -> bool:
    box = _message_box(parent, QMessageBox.Icon.Question, question)
    agreed = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(no, QMessageBox.ButtonRole.RejectRole))
    box.exec()
    return box.clickedButton() is agreed


def show_unexpected(parent: QWidget | None, summary: str, details: str) -> QMessageBox:
    box = _message_box(parent, QMessageBox.Icon.Critical, summary)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDetailedText(details)
    box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole).clicked.connect(
        lambda: QGuiApplication.clipboard().setText(details)
    )
    box.addButton(QMessageBox.StandardButton.Close)
    box.open()
    return box


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def lay_out(self, *parts: Part, accept: str, grow: Part = None) -> None:
        """With no `accept` text, the dialog only closes."""
        buttons = QDialogButtonBox()
        if accept:
            buttons.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole).setObjectName("primary")
        buttons.addButton("Cancel" if accept else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = column(*parts, buttons, grow=grow)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        self.setLayout(layout)


def ask_name(parent: QWidget, title: str, question: str, name: str, others: tuple[str, ...] = ()) -> str:
    """Empty if the user cancels."""
    dialog, box = Dialog(parent, title), combo({other: other for other in others}, question)
    box.setEditable(True)
    box.setCompleter(None)  # type: ignore[arg-type]
    box.setEditText(name)
    box.setMinimumWidth(380)
    dialog.lay_out(label(question), box, accept=title)
    return box.currentText().strip() if dialog.exec() else ""
