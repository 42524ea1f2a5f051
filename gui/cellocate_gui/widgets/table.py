"""Any engine table on screen: sortable, filterable, copyable and exportable, at 100,000 rows too."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, QPersistentModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QGuiApplication, QKeySequence, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from cellocate_engine.formats.tables import Column, Table, cell_text, delimited, write_table
from cellocate_engine.learning.metrics import EXPLANATIONS
from cellocate_engine.residues import Array
from cellocate_gui.tasks import Latest
from cellocate_gui.theme import theme
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import Action, column, menu_button, tooltip
from cellocate_gui.widgets.status import JobBar

Index = QModelIndex | QPersistentModelIndex

_TOP = QModelIndex()
_PADDING = 7
_WIDEST = 230


def _is_text(values: Column) -> bool:
    return not len(values) or isinstance(values[0], str)


def sort_order(values: Column, descending: bool) -> Array:
    """Empty cells go last either way. NumPy sorts, because Python's sort would hold up the window."""
    if _is_text(values):
        keys = np.array([text.casefold().encode()[:100] for text in values], "S")
        ranks = np.where(keys == b"", np.nan, np.unique(keys, return_inverse=True)[1])
    else:
        ranks = np.array(values, float)
    return np.argsort(-ranks if descending else ranks, kind="stable")


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = Table((), ())
        self.rows: Array = np.arange(0)  # of the table, as shown

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.table.headers)

    def value(self, index: Index) -> Any:
        return self.table.columns[index.column()][self.rows[index.row()]]

    def data(self, index: Index, role: int = 0) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole:
            return cell_text(self.value(index))
        if role == Qt.ItemDataRole.ToolTipRole and len(text := cell_text(self.value(index))) > 20:
            return tooltip(text[:2000])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.table.headers):
            return None
        name = self.table.headers[section]
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(self.table.columns[section])
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(EXPLANATIONS.get(name, name))
        return name if role == Qt.ItemDataRole.DisplayRole else None


def _alignment(values: Column) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignLeft if _is_text(values) else Qt.AlignmentFlag.AlignRight
    return side | Qt.AlignmentFlag.AlignVCenter


class _Cells(QStyledItemDelegate):
    """Paints a cell in one call; Qt's own delegate would ask the model seven questions for each."""

    def __init__(self, panel: "TablePanel") -> None:
        super().__init__(panel)
        self._panel = panel

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        panel, ink, cell = self._panel, theme.ink, QRectF(option.rect)
        model = panel.model
        value, header = model.value(index), model.table.headers[index.column()]
        text, inner = " ".join(cell_text(value)[:300].splitlines()), cell.adjusted(_PADDING, 0, -_PADDING, 0)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, QColor(ink.selected))
        if header in panel.colours and isinstance(value, np.floating) and value == value:
            bar = QRectF(inner.left(), inner.bottom() - 4, inner.width() * float(value), 3)
            painter.fillRect(bar, QColor(panel.colours[header]))
        elif header in ("location", "actual", "class") and (colour := panel.colours.get(value)):
            unsure = header == "location" and panel.unsure is not None and panel.unsure[model.rows[index.row()]]
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colour), 1.5))
            painter.setBrush(QColor(ink.paper if unsure else colour))
            painter.drawEllipse(QRectF(inner.left(), inner.center().y() - 4, 8, 8))
            inner.setLeft(inner.left() + 14)
            text += " ?" * bool(unsure)
        painter.setPen(QColor(ink.text))
        shown = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, int(inner.width()))
        painter.drawText(inner, _alignment(model.table.columns[index.column()]), shown)
        painter.restore()


class TablePanel(QWidget):
    """The owner places `export_button`. A third click on a header restores the input order."""

    row_chosen = Signal(int)

    def __init__(self, name: str, exports: Mapping[str, Action] | None = None, button_text: str = "") -> None:
        super().__init__()
        self.name = name
        self.colours: Mapping[str, str] = {}  # of locations: dots in their cells, bars in their columns
        self.unsure: Array | None = None
        self.model = TableModel(self)
        self.bar = JobBar()
        self.export_button = menu_button(
            button_text,
            {**(exports or {"Export table…": self.export}), "Copy table": self.copy_all},
            tip=f"Export {name}",
        )
        self._order: Array = np.arange(0)
        self._shown: Array | None = None
        self._sorting = Latest(self)
        view = self.view = QTableView()
        view.setAccessibleName(name)
        view.setModel(self.model)
        view.setItemDelegate(_Cells(self))
        view.setShowGrid(False)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 10)
        view.selectionModel().currentRowChanged.connect(self._current_changed)
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        # A header that knows the selection walks every selected row each time it is painted.
        header.setSelectionModel(type(view.selectionModel())(self.model, header))
        self._add_actions()
        self.setLayout(column(view, self.bar, grow=view))

    def _add_actions(self) -> None:
        header = self.view.horizontalHeader()
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, keys, action in (
            ("Copy selected rows", QKeySequence(QKeySequence.StandardKey.Copy), self.copy_selected),
            ("Export table…", QKeySequence(), self.export),
            ("Sort by this column", QKeySequence("Alt+Down"), self._sort_by_current),
            ("Input order", QKeySequence("Alt+Up"), lambda: header.setSortIndicator(-1, header.sortIndicatorOrder())),
        ):
            entry = QAction(text, self.view, shortcut=keys, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
            entry.triggered.connect(lambda _=False, action=action: action())
            self.view.addAction(entry)

    @property
    def current_row(self) -> int | None:
        index = self.view.currentIndex()
        return int(self.model.rows[index.row()]) if index.isValid() else None

    def show_table(self, table: Table, shown: Array | None = None, same_rows: bool = False) -> None:
        """With `same_rows`, the selection, scrolling and order carry over."""
        self._sorting.cancel()
        current = self.current_row if same_rows else None
        new_columns = list(table.headers) != list(self.model.table.headers)
        if not same_rows:
            self._order = np.arange(len(table))
        self._shown = shown
        self._arrange(table, current)
        if new_columns:
            self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        if not same_rows:
            self.view.scrollToTop()
            self._fit_columns()
        if self.view.horizontalHeader().sortIndicatorSection() >= 0:
            self._sort()

    def filter(self, shown: Array | None) -> None:
        self._shown = shown
        self._arrange(self.model.table, self.current_row)

    def select(self, table_row: int) -> None:
        for place in np.flatnonzero(self.model.rows == table_row):
            self.view.selectRow(int(place))

    def _arrange(self, table: Table, current: int | None) -> None:
        scrolled = {bar: bar.value() for bar in (self.view.verticalScrollBar(), self.view.horizontalScrollBar())}
        column_index = self.view.currentIndex().column()
        self.model.beginResetModel()
        self.model.table = table
        self.model.rows = self._order if self._shown is None else self._order[self._shown[self._order]]
        self.model.endResetModel()
        for place in np.flatnonzero(self.model.rows == current):
            self.blockSignals(True)  # the same protein is still selected
            self.view.setCurrentIndex(self.model.index(int(place), column_index))
            self.blockSignals(False)
        for bar, position in scrolled.items():
            bar.setValue(position)

    def _fit_columns(self) -> None:
        metrics, table = self.view.fontMetrics(), self.model.table
        for place, (name, values) in enumerate(zip(table.headers, table.columns, strict=True)):
            texts = [cell_text(value)[:80] for value in values[:40]]
            dotted = name in ("location", "actual", "class") and self.colours
            widest = max(map(metrics.horizontalAdvance, [f"{name}  ", *texts, *(self.colours if dotted else ())]))
            limit = _WIDEST * (2 if len(table.headers) < 8 or name == "method" else 1)
            self.view.setColumnWidth(place, min(widest + 2 * _PADDING + (28 if dotted else 4), limit))

    def _current_changed(self) -> None:
        if (row := self.current_row) is not None:
            self.row_chosen.emit(row)

    def _sort_by_current(self) -> None:
        header, section = self.view.horizontalHeader(), max(self.view.currentIndex().column(), 0)
        again = header.sortIndicatorSection() == section and header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
        header.setSortIndicator(section, Qt.SortOrder.DescendingOrder if again else Qt.SortOrder.AscendingOrder)

    def _sort(self) -> None:
        header, table = self.view.horizontalHeader(), self.model.table
        section, descending = header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

        def use(order: Array) -> None:
            self._order = order
            self._arrange(table, self.current_row)

        if 0 <= section < len(table.headers):
            self._sorting.run(lambda _: sort_order(table.columns[section], descending), use)
        else:
            self._sorting.cancel()
            use(np.arange(len(table)))

    def _copy(self, rows: Array) -> None:
        table = self.model.table
        self.bar.run(lambda job: "".join(delimited(table.take(rows), "\t", job)), QGuiApplication.clipboard().setText)

    def copy_all(self) -> None:
        self._copy(self.model.rows)

    def copy_selected(self) -> None:
        selection: QItemSelection = self.view.selectionModel().selection()
        chosen = np.zeros(len(self.model.rows), bool)
        for part in map(selection.at, range(selection.count())):
            chosen[part.top() : part.bottom() + 1] = True
        self._copy(self.model.rows[chosen] if chosen.any() else self.model.rows)

    def export(self) -> None:
        table, rows = self.model.table, self.model.rows
        self.save(lambda: table.take(rows))

    def save(self, make_table: Callable[[], Table], formats: Mapping[str, str] = dialogs.TABLE_FORMATS) -> None:
        self.bar.save(self.name, formats, lambda path, job: write_table(make_table(), path, job))
