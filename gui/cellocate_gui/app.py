"""Starts Qt, and catches what nothing else did."""

import gc
import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from cellocate_engine import home
from cellocate_engine.errors import CellocateError, log_unexpected
from cellocate_gui.widgets import dialogs
from cellocate_gui.window import MainWindow


def report_unexpected(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
    log = Path()
    with suppress(CellocateError):
        log = home.log_file()
    details = log_unexpected(error, log)
    # An error while painting comes again at each repaint; one box is enough.
    if not isinstance(QApplication.activeModalWidget(), QMessageBox):
        summary = f"Something unexpected went wrong ({type(error).__name__}). Your saved work is safe. Details: {log}"
        parent = next((widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow)), None)
        dialogs.show_unexpected(parent, summary, details)


def _collect_garbage() -> None:
    _, middle, old = gc.get_count()
    gc.collect(2 if old > 10 else 1 if middle > 10 else 0)


def prepare(application: QApplication) -> None:
    application.setApplicationName("Cellocate")
    application.setDesktopFileName("cellocate")
    application.setStyle("Fusion")
    # Every call from Qt into Python waits its turn behind the workers; the default turn is 5 ms.
    sys.setswitchinterval(0.0001)
    # Left to itself, the collector would free Qt's objects on whichever thread woke it, which crashes.
    gc.disable()
    gc.freeze()
    timer = QTimer(application, interval=250)
    timer.timeout.connect(_collect_garbage)
    timer.start()


def run_window() -> int:
    application = QApplication(sys.argv[:1])
    prepare(application)
    sys.excepthook = report_unexpected
    window = MainWindow()
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    return application.exec()
