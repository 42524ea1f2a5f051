"""A sketch of a cell with the predicted compartments lit."""

from collections.abc import Iterator, Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen

from cellocate_engine import locations
from cellocate_gui.theme import Ink
from cellocate_gui.widgets.figure import Figure

Shapes = Iterator[tuple[str, QPainterPath]]

_WIDTH, _HEIGHT = 280, 124
_SAME_AS = {
    "Inner membrane": "Cell membrane",
    "Cytoplasmic membrane": "Cell membrane",
    "Membrane": "Cell membrane",
    "Secreted": "Extracellular",
}
_ORGANELLES = {"Nucleus", "Mitochondrion", "Plastid", "Endoplasmic reticulum", "Golgi apparatus", "Lysosome/Vacuole"}


def _rounded(x: float, y: float, width: float, height: float, radius: float = 0) -> QPainterPath:
    path, radius = QPainterPath(), radius or min(width, height) / 2
    path.addRoundedRect(QRectF(x, y, width, height), radius, radius)
    return path


def _tube(thickness: float, *points: tuple[float, float]) -> QPainterPath:
    """Through a start, then pairs of a control point and an end."""
    path = QPainterPath(QPointF(*points[0]))
    for control, end in zip(points[1::2], points[2::2], strict=True):
        path.quadTo(QPointF(*control), QPointF(*end))
    return QPainterPathStroker(QPen(QColor(), thickness)).createStroke(path).simplified()


def _prokaryote(present: set[str]) -> Shapes:
    if "Flagellum" in present:
        yield "Flagellum", _tube(3, (240, 62), (250, 40), (258, 62), (266, 84), (276, 62))
    for x in range(100, 190, 20) if "Fimbrium" in present else ():
        yield "Fimbrium", _rounded(x, 2, 3, 16)
    # Outside a second membrane, "cell wall" means the surface layer.
    layers = [name for name in ("Cell wall", "Outer membrane", "Periplasm") if name in present]
    for depth, name in enumerate([*layers, "Cell membrane", "Cytoplasm"]):
        yield name, _rounded(34 + 6 * depth, 12 + 6 * depth, 212 - 12 * depth, 100 - 12 * depth)
    if "Nucleoid" in present:
        yield "Nucleoid", _rounded(112, 52, 56, 20)


def _eukaryote(present: set[str]) -> Shapes:
    yield "Cell membrane", _rounded(26, 8, 228, 108, 40)
    yield "Cytoplasm", _rounded(32, 14, 216, 96, 34)
    organelles = {
        "Nucleus": [_rounded(46, 39, 46, 46)],
        "Endoplasmic reticulum": [_tube(5, (88 + x, 32), (110 + x, 62), (88 + x, 92)) for x in (0, 10, 20)],
        "Golgi apparatus": [_rounded(134 + x, 52 + x / 2, 5, 28 - x) for x in (0, 8, 16)],
        "Mitochondrion": [_rounded(140, 22, 44, 18)],
        "Plastid": [_rounded(160, 84, 46, 19)],
        "Lysosome/Vacuole": [_rounded(200, 36, 34, 34)],
        "Peroxisome": [_rounded(172, 54, 15, 15)],
    }
    yield from ((name, path) for name, paths in organelles.items() if name in present for path in paths)


class CellDiagram(Figure):
    def __init__(self) -> None:
        super().__init__("cell diagram")
        self.setFixedHeight(_HEIGHT)
        self._present: set[str] = set()
        self.lit: Mapping[str, QColor] = {}

    def show_call(self, classes: Sequence[str], top: str, further: Sequence[str]) -> None:
        """Hidden for a model whose classes are not places that it can draw."""
        self._present = {_SAME_AS.get(name, name) for name in classes}
        lit = {}
        for name, colour in zip(classes, map(QColor, locations.colours(classes)), strict=True):
            if name == top or name in further:
                colour.setAlpha(255 if name == top else 130)
                lit[_SAME_AS.get(name, name)] = colour
        self.lit = lit
        self.setVisible(top in locations.KNOWN)
        self.update()

    def paint(self, painter: QPainter, ink: Ink) -> None:
        painter.translate((self.width() - _WIDTH) / 2, 0)
        if outside := self.lit.get("Extracellular"):
            painter.fillPath(_rounded(0, 0, _WIDTH, _HEIGHT, 8), outside)
        cell = _eukaryote if self._present & _ORGANELLES else _prokaryote
        for name, path in cell(self._present):
            painter.fillPath(path, QColor(ink.paper if name in ("Cytoplasm", "Periplasm") else ink.window))
            if name in self.lit:
                painter.fillPath(path, self.lit[name])
            painter.strokePath(path, QPen(QColor(ink.muted), 0.8))
