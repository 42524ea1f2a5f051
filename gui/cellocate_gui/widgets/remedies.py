"""The buttons that go with a problem, so that the way out is one click."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cellocate_engine.errors import CellocateError, SetupNeeded, WeightsUnavailable
from cellocate_engine.features.weights import import_weights
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import Action
from cellocate_gui.widgets.status import JobBar


def choose_weights(parent: QWidget, bar: JobBar, then: Action) -> None:
    if folder := dialogs.ask_folder(parent, "The folder with ESM-2's model.safetensors", "weights"):
        bar.run(lambda _: import_weights(folder), lambda _: then())


def report_with_remedies(
    error: CellocateError, bar: JobBar, again: Action, offline: dict[str, Action], show_page: Callable[[str], object]
) -> None:
    actions: dict[str, Action] = {}
    if isinstance(error, WeightsUnavailable):
        actions = offline | {"Weights from a folder…": lambda: choose_weights(bar, bar, again)}
    elif isinstance(error, SetupNeeded):
        actions = {"Go to Databases": lambda: show_page("Databases")}
    bar.notice.report(error, actions)
