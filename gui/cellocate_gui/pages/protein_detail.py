"""All about the selected protein: its probabilities, where that is, and why."""

from itertools import compress

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from cellocate_engine import locations
from cellocate_engine.predicting import Explanation, explain, used_profile
from cellocate_engine.predictions import UNCERTAIN_BELOW, Predictions
from cellocate_engine.search.profiles import Profile
from cellocate_gui.tasks import Latest
from cellocate_gui.widgets.basics import button, column, holder, label, row, scrolling, tooltip
from cellocate_gui.widgets.cell_diagram import CellDiagram
from cellocate_gui.widgets.figure import Figure
from cellocate_gui.widgets.location_chart import LocationChart
from cellocate_gui.widgets.plots import ProfilePlot, TrackPlot
from cellocate_gui.widgets.status import JobBar


def _titled(title: str, figure: Figure, tip: str = "") -> QWidget:
    heading = label(title, "muted")
    heading.setToolTip(tooltip(tip))
    layout = column(row(heading, figure.export_button, grow=heading), figure)
    layout.setSpacing(0)
    return holder(layout)


class ProteinDetail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Predictions, int] | None = None
        self._fetching = Latest(self)
        self.name, self.call, self.note = label(style="muted"), label(style="heading"), label()
        self.diagram = CellDiagram()
        self.probabilities = LocationChart("probability chart", as_counts=False)
        self.track, self.profile = TrackPlot(), ProfilePlot()
        self.explain_button = button(
            "Explain", self.explain, tip="Find the stretch of sequence that this call rests on"
        )
        self.explanation = label()
        self.bar = JobBar()
        self.bar.busy_changed.connect(lambda busy: self.explain_button.setEnabled(not busy))
        self._profile_part = _titled("PSSM", self.profile, "Blue: favoured at this position. Orange: avoided.")
        self._figures = holder(
            column(
                self.diagram,
                _titled("Probabilities", self.probabilities),
                _titled(
                    "Hydropathy along the sequence", self.track, "Above the dotted line, a membrane helix is likely."
                ),
                self.explanation,
                self._profile_part,
            )
        )
        heading = row(self.call, self.explain_button, self.diagram.export_button, grow=self.call)
        self._area = scrolling(column(heading, self.bar, self.name, self.note, self._figures, None))
        self.setLayout(column(self._area))
        self.setMinimumWidth(300)
        self.clear()

    def clear(self) -> None:
        self._shown = None
        self._fetching.cancel()
        self.bar.cancel()
        self.call.setText("Select a row to see its details.")
        self.name.clear()
        for part in (self.note, self._figures, self._profile_part, self.explanation, self.bar.notice):
            part.hide()
        self.explain_button.hide()
        self.diagram.export_button.hide()

    def show_protein(self, result: Predictions, table_row: int) -> None:
        self.clear()
        shown = self._shown = (result, table_row)
        protein, found = result.proteins[table_row], result.probabilities[table_row]
        self.name.setText(f"{protein.id[:200]} {protein.description[:90]}")
        self.note.setText(result.notes[table_row])
        self.note.setVisible(bool(result.notes[table_row]))
        if np.isnan(found[0]):
            self.call.setText("No location")
            return
        top = result.classes[found.argmax()]
        further = [name for name in compress(result.classes, result.called[table_row]) if name != top]
        doubt = ", uncertain" if found.max() < UNCERTAIN_BELOW else ""
        self.call.setText(f"{top} ({found.max():.0%}{doubt})" + (f", also {', '.join(further)}" if further else ""))
        self.diagram.show_call(result.classes, top, further)
        self.diagram.export_button.setVisible(not self.diagram.isHidden())
        likely = np.sort(np.argsort(-found)[:6])
        colours = locations.colours(result.classes)
        self.probabilities.show_values(
            [result.classes[i] for i in likely], [colours[i] for i in likely], found[None, likely]
        )
        self.track.show_track(protein.sequence)
        self._figures.show()
        self.explain_button.show()
        if result.record.profiles:
            self._fetching.run(lambda job: used_profile(*shown, job), self._show_profile)

    def _show_profile(self, profile: Profile | None) -> None:
        if profile and not profile.note:
            self._profile_part.show()
            self.profile.show_scores(profile.scores)

    def explain(self) -> None:
        assert self._shown
        shown = self._shown

        def done(explanation: Explanation) -> None:
            if self._shown is shown:
                self.track.show_track(shown[0].proteins[shown[1]].sequence, explanation)
                self.explanation.setText(f"{explanation} Orange bars show each stretch's share.")
                self.explanation.show()
                QTimer.singleShot(30, self, lambda: self._area.ensureWidgetVisible(self.explanation))  # once laid out

        self.bar.run(
            lambda job: explain(*shown, job=job),
            done,
            lambda error: self.bar.notice.report(error) if self._shown is shown else None,
        )
