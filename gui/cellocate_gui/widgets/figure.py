"""What all figures share: the theme's ink on screen, and export to PNG or SVG on white."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from cellocate_engine.errors import CellocateError
from cellocate_engine.files import replacing
from cellocate_gui.theme import LIGHT, Ink, theme
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import button, column
from cellocate_gui.widgets.status import Notice

_PNG_SCALE = 3


class Figure(QWidget):
    """Paints itself in `paint`. The owner places `export_button`."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.setAccessibleName(name)
        self.export_button = button("", self.export, "export", "flat", f"Export the {name} as PNG or SVG")
        self.notice = Notice()
        self.setLayout(column(None, self.notice))

    def paint(self, painter: QPainter, ink: Ink) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter, theme.ink)

    def export(self) -> None:
        if path := dialogs.ask_target(self, "Export figure", self.name, {".png": "PNG image", ".svg": "SVG drawing"}):
            try:
                self.save(path)
            except CellocateError as error:
                self.notice.report(error)

    def save(self, path: Path) -> None:
        content = QBuffer()
        device: QSvgGenerator | QImage
        if path.suffix.lower() == ".svg":
            device = QSvgGenerator()
            device.setOutputDevice(content)
            device.setSize(self.size())
            device.setViewBox(self.rect())
            device.setResolution(self.logicalDpiX())  # or the axes shrink while the curves do not
        else:
            device = QImage(self.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
            device.setDevicePixelRatio(_PNG_SCALE)
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self.font())
            painter.fillRect(self.rect(), QColor(LIGHT.paper))
            self.paint(painter, LIGHT)
        if isinstance(device, QImage):
            device.save(content, "PNG")  # type: ignore[call-overload]
        with replacing(path) as draft:
            draft.write_bytes(content.data().data())


class Plot(Figure):
    """A pyqtgraph figure, drawn by the function last given to `draw`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.canvas = pg.PlotWidget(enableMenu=False)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot: Any = self.canvas.getPlotItem()
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        layout = self.layout()
        assert layout
        layout.takeAt(0)
        layout.insertWidget(0, self.canvas, 1)  # type: ignore[attr-defined]
        self._drawing: Callable[[Ink], None] = lambda _: None
        self._legend: Any = None
        theme.changed.connect(self.redraw)
        self.redraw()

    def draw(self, drawing: Callable[[Ink], None]) -> None:
        self._drawing = drawing
        self.redraw()

    def redraw(self, ink: Ink | None = None) -> None:
        ink = ink or theme.ink
        self.plot.clear()
        if self._legend:
            self._legend.clear()
        self.canvas.setBackground(ink.paper)
        for side in ("left", "bottom"):
            self.plot.getAxis(side).setPen(ink.line)
            self.plot.getAxis(side).setTextPen(ink.muted)
            self.plot.getAxis(side).enableAutoSIPrefix(False)
        self._drawing(ink)

    def title_axes(self, bottom: str, left: str, ink: Ink) -> None:
        self.plot.setLabel("bottom", bottom, color=ink.muted)
        self.plot.setLabel("left", left, color=ink.muted)

    def add_to_legend(self, item: Any, name: str, ink: Ink, corner: tuple[int, int]) -> None:
        self._legend = self._legend or pg.LegendItem(offset=corner, verticalSpacing=-6)
        self._legend.setParentItem(self.plot.getViewBox())
        self._legend.setLabelTextColor(ink.text)
        self._legend.addItem(item, escape(name))  # pyqtgraph reads a label as HTML

    def paintEvent(self, event: QPaintEvent) -> None:
        """On screen the canvas paints itself."""

    def paint(self, painter: QPainter, ink: Ink) -> None:
        self.redraw(ink)
        self.plot.layout.activate()
        self.canvas.scene().prepareForPaint()
        area: QRect = self.canvas.viewport().rect()
        self.canvas.render(painter, QRectF(area), area)
        self.redraw()
