"""Colours, spacing and icons, in light and dark."""

from dataclasses import dataclass

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from cellocate_resources import ICONS

GAP, MARGIN = 8, 16
THEMES = ("System", "Light", "Dark")


@dataclass(frozen=True)
class Ink:
    text: str
    muted: str
    paper: str
    window: str
    line: str
    accent: str
    selected: str
    problem: str
    problem_paper: str


LIGHT = Ink("#1C2330", "#5B6573", "#FFFFFF", "#F3F5F8", "#D5DAE1", "#0B6AA8", "#DCECF8", "#B3401A", "#FDEFE9")
DARK = Ink("#E6E9EE", "#A0A9B6", "#1D2229", "#14181D", "#39414C", "#2379B8", "#21405A", "#F09A76", "#3A2620")

_STYLE = """
QFrame#card {{ background: {paper}; border: 1px solid {line}; border-radius: 8px }}
QFrame#sidebar {{ background: {paper}; border-right: 1px solid {line} }}
QFrame#notice {{ background: {selected}; border-radius: 6px }}
QFrame#problem {{ background: {problem_paper}; border: 1px solid {problem}; border-radius: 6px }}
QLabel#title {{ font-size: 16pt; font-weight: 600 }}
QLabel#heading {{ font-weight: 600 }}
QLabel#muted {{ color: {muted} }}
QPushButton {{ background: {paper}; border: 1px solid {line}; border-radius: 6px; padding: 5px 12px }}
QPushButton:hover, QPushButton:pressed {{ background: {selected} }}
QPushButton:focus {{ border: 2px solid {accent}; padding: 4px 11px }}
QPushButton#primary {{ background: {accent}; border-color: {accent}; color: white; font-weight: 600 }}
QPushButton#primary:focus {{ border-color: {text} }}
QPushButton:disabled, QPushButton#primary:disabled {{ background: {window}; border-color: {line}; color: {muted} }}
QPushButton::menu-indicator {{ width: 0 }}
QPushButton#flat {{ border: none; background: transparent; padding: 2px 5px }}
QPushButton#flat:hover, QPushButton#flat:focus {{ background: {selected} }}
QLineEdit, QPlainTextEdit {{ background: {paper}; border: 1px solid {line}; border-radius: 6px; padding: 4px }}
QLineEdit:focus, QPlainTextEdit:focus {{ border-color: {accent} }}
QComboBox, QSpinBox {{ min-height: 24px }}
QCheckBox::indicator, QListWidget::indicator {{ width: 13px; height: 13px; border: 1px solid {muted};
    border-radius: 3px }}
QCheckBox::indicator:checked, QListWidget::indicator:checked {{ background: {accent}; border-color: {accent};
    image: url("{check}") }}
QCheckBox:focus {{ background: {selected} }}
QScrollBar:vertical {{ background: {paper}; width: 12px }}
QScrollBar:horizontal {{ background: {paper}; height: 12px }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 3px }}
QScrollBar::handle:vertical {{ min-height: 30px }}
QScrollBar::handle:horizontal {{ min-width: 30px }}
QScrollBar::handle:hover {{ background: {muted} }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
QAbstractScrollArea::corner {{ border: none }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none }}
QTableView, QListWidget {{ background: {paper}; border: 1px solid {line} }}
QTableView:focus, QListWidget:focus {{ border-color: {accent} }}
QHeaderView {{ background: {paper} }}
QHeaderView::section {{ background: {paper}; color: {muted}; border: none; border-bottom: 1px solid {line};
    border-right: 1px solid {window}; padding: 5px 6px }}
QFrame#sidebar QListWidget {{ border: none; outline: none }}
QFrame#sidebar QListWidget::item {{ padding: 7px 6px; border: 1px solid transparent; border-radius: 6px }}
QFrame#sidebar QListWidget::item:selected {{ background: {selected}; color: {text} }}
QFrame#sidebar QListWidget::item:focus {{ border-color: {accent} }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line} }}
QTabBar::tab {{ padding: 6px 12px; color: {muted}; border-bottom: 2px solid transparent }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent} }}
QProgressBar {{ border: none; background: {line}; border-radius: 3px; max-height: 6px }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px }}
QScrollArea {{ border: none; background: transparent }}
QWidget#scrolled, QSplitter::handle {{ background: transparent }}
"""


class _Theme(QObject):
    changed = Signal()
    ink = LIGHT

    def apply(self, name: str) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        ink = self.ink = DARK if name == "Dark" or (name == "System" and system_is_dark) else LIGHT
        palette, role = QPalette(QColor(ink.paper), QColor(ink.window)), QPalette.ColorRole
        for colour, roles in (
            (ink.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText)),
            (ink.paper, (role.Base, role.ToolTipBase)),
            (ink.selected, (role.Highlight,)),
            (ink.accent, (role.Accent, role.Link)),
            (ink.muted, (role.PlaceholderText,)),
        ):
            for one in roles:
                palette.setColor(one, QColor(colour))
        for one in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(ink.muted))
        application.setPalette(palette)
        application.setStyleSheet(_STYLE.format(**vars(ink), check=(ICONS / "check.svg").as_posix()))
        self.changed.emit()


theme = _Theme()


def icon(name: str) -> QIcon:
    # One mid-tone reads on both light and dark.
    drawing = (ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", b"#748397")
    pixmap = QPixmap(256, 256) if name == "cellocate" else QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing)).render(painter)
    return QIcon(pixmap)
