"""About: version, citations and licences."""

from html import escape

from PySide6.QtWidgets import QTextBrowser, QWidget

from cellocate_engine.citations import CITATIONS
from cellocate_engine.version import __version__
from cellocate_gui.widgets.basics import named
from cellocate_gui.widgets.dialogs import Dialog

_LICENCES = {
    "Cellocate, ESM-2, ONNX Runtime, pyqtgraph, PyOpal, openpyxl": "MIT",
    "Qt and PySide6": "LGPL 3; their libraries are separate files that you may replace",
    "NumPy, SciPy, scikit-learn, XlsxWriter, msgspec, psutil, Dask": "BSD",
    "ONNX, safetensors, huggingface_hub, Requests": "Apache 2.0",
    "Biopython": "Biopython licence",
    "BLAST+ (not included)": "public domain",
    "DIAMOND (not included)": "GPL 3 or later",
    "The example's proteins": "UniProt, CC BY 4.0, as selected for SCL2205 by D. Ouso",
}


class About(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "About Cellocate")
        self.text = named(QTextBrowser(), "About")
        self.text.setHtml(
            f"<h2>Cellocate {__version__}</h2><p>Predicts where in the cell a protein lives. "
            "Each model's card, on the Models page, credits the data that it learned from.</p><h3>Built on</h3>"
            + "".join(f"<p>{escape(work)}</p>" for work in CITATIONS.values())
            + "<h3>Licences</h3>"
            + "".join(f"<p><b>{name}:</b> {licence}</p>" for name, licence in _LICENCES.items())
        )
        self.lay_out(self.text, accept="")
        self.resize(640, 520)
