"""Bars by location: a prediction's counts, or one protein's probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from cellocate_engine.residues import Array
from cellocate_gui.theme import Ink
from cellocate_gui.widgets.figure import Figure

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_SWATCH = 14


@dataclass(frozen=True)
class Target:
    area: QRectF
    location: int
    file: int | None


class LocationChart(Figure):
    """A bar per location; or, given several files, a stacked bar per file."""

    clicked = Signal(int, object)  # the location's number; the file's, or None

    def __init__(self, name: str, as_counts: bool) -> None:
        super().__init__(name)
        self.targets: list[Target] = []
        self.highlighted: int | None = None
        self._as_counts = as_counts
        self._names: Sequence[str] = ()
        self._colours: Sequence[str] = ()
        self._files: Sequence[str] = ()
        self._values: Array = np.zeros((1, 0))
        if as_counts:
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 4

    @property
    def _columns(self) -> int:
        return 2 if self._as_counts and len(self._names) > 4 else 1

    def show_values(
        self, names: Sequence[str], colours: Sequence[str], values: Array, files: Sequence[str] = ()
    ) -> None:
        """`values` has a row per file and a column per location."""
        self._names, self._colours, self._values, self._files = names, colours, values, files
        lines = len(files) + -(-len(names) // 4) if len(files) > 1 else -(-len(names) // self._columns)
        self.setFixedHeight(lines * self._line + 4)
        self.update()

    def _colour(self, location: int) -> QColor:
        colour = QColor(self._colours[location])
        colour.setAlpha(255 if self.highlighted in (None, location) else 70)
        return colour

    def _write(self, painter: QPainter, area: QRectF, text: str) -> None:
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
        painter.drawText(area, _LEFT, shown)

    def _label_width(self, texts: Sequence[str], room: float) -> float:
        return min(max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + 8, room * 0.52)

    def paint(self, painter: QPainter, ink: Ink) -> None:
        self.targets = []
        painter.setPen(QColor(ink.text))
        (self._paint_files if len(self._files) > 1 else self._paint_locations)(painter)

    def _paint_locations(self, painter: QPainter) -> None:
        [values] = self._values
        total = max(values.sum(), 1)
        texts = [f"{value:,} ({value / total:.0%})" if self._as_counts else f"{value:.2f}" for value in values]
        width, lines = self.width() / self._columns, -(-len(values) // self._columns)
        start = self._label_width(self._names, width)
        room = width - start - self._label_width(texts, width) - 10
        for number, (name, value, text) in enumerate(zip(self._names, values, texts, strict=True)):
            line = QRectF(number // lines * width, number % lines * self._line, width, self._line)
            length = room * float(value) / (max(values.max(), 1) if self._as_counts else 1)
            self._write(painter, line.adjusted(0, 0, start - width - 4, 0), name)
            bar = QRectF(line.left() + start, line.top() + 4, max(length, 1), self._line - 8)
            painter.fillRect(bar, self._colour(number))
            painter.drawText(line.adjusted(start + length + 6, 0, 0, 0), _LEFT, text)
            self.targets.append(Target(line, number, None))

    def _paint_files(self, painter: QPainter) -> None:
        texts = [f"{file} ({values.sum():,})" for file, values in zip(self._files, self._values, strict=True)]
        start = self._label_width(texts, self.width() * 0.7)
        for file, (text, values) in enumerate(zip(texts, self._values, strict=True)):
            self._write(painter, QRectF(0, file * self._line, start - 4, self._line), text)
            edges = start + (self.width() - start) * np.r_[0, np.cumsum(values)] / max(values.sum(), 1)
            for number in np.flatnonzero(values).tolist():
                top = file * self._line + 2
                part = QRectF(QPointF(edges[number], top), QPointF(edges[number + 1], top + self._line - 4))
                painter.fillRect(part, self._colour(number))
                self.targets.append(Target(part, number, file))
        width = self.width() / 4
        for number, name in enumerate(self._names):
            key = QRectF(number % 4 * width, (len(texts) + number // 4) * self._line + 4, width, self._line)
            painter.fillRect(QRectF(key.left(), key.center().y() - 5, 10, 10), self._colour(number))
            self._write(painter, key.adjusted(_SWATCH, 0, 0, 0), name)
            self.targets.append(Target(key, number, None))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if target := next((target for target in self.targets if target.area.contains(event.position())), None):
            self.clicked.emit(target.location, target.file)
