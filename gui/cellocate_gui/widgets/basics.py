"""Labels, buttons and layouts with the app's spacing. All text is plain: users' text is never markup."""

from collections.abc import Callable, Mapping
from html import escape
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSplitter,
    QTextEdit,
    QWidget,
)

from cellocate_gui.memory import remembered
from cellocate_gui.theme import GAP, icon

Widget = TypeVar("Widget", bound=QWidget)
Part = QWidget | QLayout | None  # None is empty space that stretches
Action = Callable[[], object]


_LABEL_WIDTH = 72  # so that the fields of neighbouring forms line up


class _NoWheel(QObject):
    """Scrolling a column of settings must not change them."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_wheel := event.type() == QEvent.Type.Wheel:
            event.ignore()
        return is_wheel


def tooltip(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def named(widget: Widget, name: str) -> Widget:
    """For screen readers. Tab leaves a text box instead of typing in it."""
    widget.setAccessibleName(name)
    if isinstance(widget, QPlainTextEdit | QTextEdit):
        widget.setTabChangesFocus(True)
    return widget


def check_box(text: str, checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    return box


def label(text: str = "", style: str = "", wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setObjectName(style)
    made.setWordWrap(wrap)
    if wrap:
        made.setMinimumWidth(1)  # a long ID or path must not widen the window
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def button(text: str, action: Action | None, icon_name: str = "", style: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setObjectName(style)
    made.setToolTip(tooltip(tip))
    made.setAccessibleName(text or tip)
    if icon_name:
        made.setIcon(icon(icon_name))
    if action:
        made.clicked.connect(lambda: action())
    return made


def fill_menu(menu: QMenu, actions: Mapping[str, Action]) -> QMenu:
    for text, action in actions.items():
        menu.addAction(text).triggered.connect(lambda _=False, action=action: action())
    return menu


def menu_button(text: str, actions: Mapping[str, Action], icon_name: str = "export", tip: str = "") -> QPushButton:
    made = button(text, None, icon_name, "" if text else "flat", tip)
    made.setMenu(fill_menu(QMenu(made), actions))
    return made


def combo(choices: Mapping[str, str], name: str) -> QComboBox:
    """`choices` maps each value to its text."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(12)
    made.setMaxVisibleItems(25)
    refill(made, choices)
    return made


def refill(box: QComboBox, choices: Mapping[str, str]) -> None:
    """Keeps the choice, where it is still there, and emits nothing."""
    current = box.currentData()
    box.blockSignals(True)
    box.clear()
    for value, text in choices.items():
        box.addItem(text, value)
    choose(box, current)
    box.blockSignals(False)


def choose(box: QComboBox, value: str | None) -> None:
    if (index := box.findData(value)) >= 0:
        box.setCurrentIndex(index)


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], grow: Part) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(GAP)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part, int(part is grow))
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addStretch(1)
    return layout


def row(*parts: Part, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, grow)


def column(*parts: Part, grow: Part = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, grow)


def form(fields: Mapping[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, field in fields.items():
        name = label(text, wrap=False)
        name.setMinimumSize(max(name.sizeHint().width(), _LABEL_WIDTH), 28)
        name.setBuddy(field)
        layout.addRow(name, field)
        field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        field.installEventFilter(_NoWheel(field))
    return layout


def holder(layout: QLayout, margin: int = 0, style: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(style)
    layout.setContentsMargins(margin, margin, margin, margin)
    frame.setLayout(layout)
    return frame


def card(layout: QLayout) -> QFrame:
    return holder(layout, 12, "card")


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(holder(layout, style="scrolled"))
    area.viewport().setObjectName("scrolled")
    return area


def splitter(name: str, parts: Mapping[QWidget, int], vertical: bool = False) -> QSplitter:
    """`parts` maps each widget to its first size. The user's sizes are remembered."""
    made = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    made.setChildrenCollapsible(False)
    made.setHandleWidth(GAP)
    for index, (part, size) in enumerate(parts.items()):
        made.addWidget(part)
        made.setStretchFactor(index, int(size == max(parts.values())))
    stored = [int(size) for size in remembered.get(f"split {name}", "").split() if size.isdecimal() and len(size) < 6]
    made.setSizes(stored if len(stored) == len(parts) else list(parts.values()))
    made.splitterMoved.connect(lambda: remembered.update({f"split {name}": " ".join(map(str, made.sizes()))}))
    return made


def empty_state(icon_name: str, heading: str, text: str) -> QFrame:
    picture = QLabel()
    picture.setPixmap(icon(icon_name).pixmap(36, 36))
    parts = [picture, label(heading, "heading"), label(text, "muted")]
    for part in parts:
        part.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return holder(column(None, *parts, None), 48, "card")
