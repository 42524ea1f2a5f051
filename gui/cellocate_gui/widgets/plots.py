"""The pyqtgraph figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor

from cellocate_engine import locations
from cellocate_engine.predicting import Explanation
from cellocate_engine.residues import ALPHABET, Array, hydropathy_track
from cellocate_gui.theme import Ink
from cellocate_gui.widgets.figure import Plot

SHARES = {"counts": "Counts", "rows": "Share of actual", "columns": "Share of predicted"}
_MOST_POINTS = 3000
_MOST_LABELLED_CLASSES = 20


def _rgb(colour: str) -> Array:
    shade = QColor(colour)
    return np.array([shade.red(), shade.green(), shade.blue()])


def _shaded(strength: Array, positive: Array, ink: Ink) -> Any:
    """An image that goes from the paper's colour to the hit colour where `positive`, else to the miss colour."""
    full = np.where(positive[..., None], _rgb(locations.HIT_COLOUR), _rgb(locations.MISS_COLOUR))
    pixels = _rgb(ink.paper) + strength[..., None] * (full - _rgb(ink.paper))
    return pg.ImageItem(pixels.astype(np.uint8), axisOrder="row-major", levels=(0, 255))


class TrackPlot(Plot):
    def __init__(self) -> None:
        super().__init__("hydropathy track")
        self.setFixedHeight(125)

    def show_track(self, sequence: str, explanation: Explanation | None = None) -> None:
        track = hydropathy_track(sequence)
        step = len(track) // 1000 + 1

        def drawing(ink: Ink) -> None:
            if explanation:
                heights = 7 * explanation.drops.clip(min=0) / max(explanation.drops.max(), 0.25)
                shade = QColor(locations.MISS_COLOUR)
                shade.setAlpha(130)
                bars = pg.BarGraphItem(
                    x0=explanation.starts + 0.5,
                    x1=explanation.ends + 0.5,
                    y0=-3.5,
                    height=heights,
                    brush=shade,
                    pen=None,
                )
                self.plot.addItem(bars)
            self.plot.addLine(y=1.6, pen=pg.mkPen(ink.muted, style=Qt.PenStyle.DotLine))
            self.plot.plot(np.arange(1, len(track) + 1, step), track[::step], pen=pg.mkPen(ink.text), antialias=True)
            self.plot.getAxis("left").setTicks([[(-2, "-2"), (0, "0"), (2, "2")]])
            self.plot.getAxis("left").setWidth(22)
            self.plot.setRange(xRange=(0, len(track) + 1), yRange=(-3.5, 3.5), padding=0)

        self.draw(drawing)


class ProfilePlot(Plot):
    def __init__(self) -> None:
        super().__init__("PSSM heat map")
        self.setFixedHeight(230)

    def show_scores(self, scores: Array) -> None:
        shown = scores[:: len(scores) // 2000 + 1].T.astype(float)

        def drawing(ink: Ink) -> None:
            image = _shaded(np.minimum(np.abs(shown) / 8, 1), shown > 0, ink)
            self.plot.addItem(image)
            image.setRect(QRectF(0.5, 0, len(scores), len(ALPHABET)))
            font, axis = self.font(), self.plot.getAxis("left")
            font.setPixelSize(9)
            axis.setStyle(tickFont=font, tickLength=0, hideOverlappingLabels=False, textFillLimits=[(0, 9)])
            axis.setTicks([[(row + 0.5, letter) for row, letter in enumerate(ALPHABET)]])
            axis.setWidth(22)
            self.plot.invertY()
            self.plot.setRange(xRange=(0, len(scores) + 1), yRange=(0, len(ALPHABET)), padding=0)

        self.draw(drawing)


class ConfusionPlot(Plot):
    cell_clicked = Signal(int, int)  # actual, predicted

    def __init__(self) -> None:
        super().__init__("confusion matrix")
        self._size = 0
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.canvas.scene().sigMouseClicked.connect(self._clicked)

    def show_counts(self, classes: Sequence[str], counts: Array, mode: str) -> None:
        size = self._size = len(classes)
        totals = {"rows": counts.sum(axis=1, keepdims=True), "columns": counts.sum(axis=0, keepdims=True)}
        values = counts / np.maximum(totals[mode], 1) if mode in totals else counts
        hit = np.eye(size, dtype=bool)
        # Hits and errors have their own scales, or the errors would be too pale to compare.
        strength = 0.65 * np.where(hit, values / (values[hit].max() or 1), values / (values[~hit].max() or 1))
        padded = np.pad(counts, (0, 1))
        padded[:, -1] = padded.sum(axis=1)
        padded[-1] = padded.sum(axis=0)

        def drawing(ink: Ink) -> None:
            self.plot.addItem(_shaded(strength, hit, ink))
            for (row, place), count in np.ndenumerate(padded if size <= _MOST_LABELLED_CLASSES else padded[:0]):
                inside = max(row, place) < size
                if count or not inside:
                    text = f"{values[row, place]:.0%}" if inside and mode in totals else f"{count:,}"
                    item = pg.TextItem(text, ink.text if inside else ink.muted, anchor=(0.5, 0.5))
                    item.setPos(place + 0.5, row + 0.5)
                    self.plot.addItem(item)
            # Columns go by the rows' numbers: names would not fit under them.
            names = {"left": [f"{name[:26]}  {n}" for n, name in enumerate(classes, 1)], "bottom": range(1, size + 1)}
            for side, texts in names.items():
                axis = self.plot.getAxis(side)
                axis.setStyle(tickLength=0, hideOverlappingLabels=False, textFillLimits=[(0, 9)])
                axis.setTicks([[(place + 0.5, str(text)) for place, text in enumerate([*texts, "total"])]])
            self.plot.getAxis("left").setWidth(
                max(map(self.fontMetrics().horizontalAdvance, map(str, names["left"]))) + 34
            )
            self.title_axes("Predicted", "Actual", ink)
            self.plot.invertY()
            self.plot.setRange(xRange=(0, size + 1), yRange=(0, size + 1), padding=0)

        self.draw(drawing)

    def _clicked(self, event: Any) -> None:
        point = self.plot.getViewBox().mapSceneToView(event.scenePos())
        if 0 <= point.x() < self._size and 0 <= point.y() < self._size:
            self.cell_clicked.emit(int(point.y()), int(point.x()))


class RocPlot(Plot):
    def __init__(self) -> None:
        super().__init__("ROC curves")

    def show_curves(self, curves: Mapping[str, tuple[Array, Array]]) -> None:
        def drawing(ink: Ink) -> None:
            self.plot.plot([0, 1], [0, 1], pen=pg.mkPen(ink.line, style=Qt.PenStyle.DashLine))
            for number, (name, (false, true)) in enumerate(curves.items()):
                kept = np.unique(np.linspace(0, len(false) - 1, 600).astype(int))
                pen = pg.mkPen(locations.series_colour(number), width=2)
                self.add_to_legend(
                    self.plot.plot(false[kept], true[kept], pen=pen, antialias=True), name, ink, (-8, -8)
                )
            self.title_axes("False positive rate (1 - specificity)", "Sensitivity", ink)
            self.plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.02)

        self.draw(drawing)


class ScatterPlot(Plot):
    def __init__(self) -> None:
        super().__init__("feature space")

    def show_points(self, points: Array, classes: Sequence[str], labels: Array) -> None:
        step = len(points) // _MOST_POINTS + 1
        points, labels = points[::step], labels[::step]
        low, high = points.min(axis=0), points.max(axis=0)

        def drawing(ink: Ink) -> None:
            for number, (name, colour) in enumerate(zip(classes, locations.colours(classes), strict=True)):
                symbol = "ostd"[number % 4]  # so that colour is not the only cue
                item = pg.ScatterPlotItem(pos=points[labels[:, number]], brush=colour, pen=None, size=7, symbol=symbol)
                self.plot.addItem(item)
                self.add_to_legend(item, name, ink, (-8, 8))
            self.title_axes("First principal component", "Second principal component", ink)
            with_legend = float(high[0] + 0.3 * (high[0] - low[0]))
            self.plot.setRange(xRange=(float(low[0]), with_legend), yRange=(float(low[1]), float(high[1])))

        self.draw(drawing)
