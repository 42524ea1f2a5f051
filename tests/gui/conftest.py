import gc

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from cellocate_gui.tasks import Task
from cellocate_gui.window import MainWindow


class User:
    """Acts through real widgets. Only the system's file dialogs are answered for it."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self._monkeypatch, self.window = qtbot, monkeypatch, None

    def start(self):
        self.window = MainWindow()
        self.window.resize(1366, 730)
        self.window.show()
        self.wait()
        return self.window

    def quit(self):
        for task in Task.running:
            task.job.cancel()
        self.wait()
        self.window.close()
        self.window.deleteLater()
        self.qtbot.wait(1)

    def wait(self):
        self.qtbot.waitUntil(lambda: not Task.running, timeout=120_000)

    def click(self, widget, position=None, wait=True):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=position or widget.rect().center())
        if wait:
            self.wait()

    def go(self, title):
        [item] = self.window.navigation.findItems(title, Qt.MatchFlag.MatchExactly)
        self.click(self.window.navigation.viewport(), self.window.navigation.visualItemRect(item).center())
        return self.window.page

    def choose(self, box, value):
        assert box.isVisible() and box.findData(value) >= 0
        box.setCurrentIndex(box.findData(value))
        self.wait()

    def from_menu(self, button, start):
        assert button.isVisible()
        next(action for action in button.menu().actions() if action.text().startswith(start)).trigger()
        self.wait()

    def will_pick(self, *paths):
        names = list(map(str, paths))
        self._monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
        self._monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: names[0])
        self._monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (names[0], ""))

    def open(self, page, *paths):
        self.will_pick(*paths)
        self.click(page.open_button)

    def in_next_dialog(self, act):
        def when_open():
            if dialog := QApplication.activeModalWidget():
                try:
                    act(dialog)
                except BaseException:
                    dialog.reject()
                    raise
            else:
                QTimer.singleShot(5, self.window, when_open)

        QTimer.singleShot(0, self.window, when_open)

    def will_answer(self, text):
        self.in_next_dialog(lambda box: next(b for b in QMessageBox.buttons(box) if b.text() == text).click())

    @staticmethod
    def column(panel, header):
        place = list(panel.model.table.headers).index(header)
        return [panel.model.index(row, place).data() for row in range(panel.model.rowCount())]


@pytest.fixture
def user(qtbot, monkeypatch):
    gc.disable()  # as the app does: Qt's objects must be freed on this thread
    acting = User(qtbot, monkeypatch)
    acting.start()
    yield acting
    acting.quit()
    gc.collect()
    gc.enable()
