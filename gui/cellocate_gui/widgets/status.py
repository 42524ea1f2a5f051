"""Inline messages, and the bar that shows a running job."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QWidget

from cellocate_engine.errors import Cancelled, CellocateError
from cellocate_engine.job import Job
from cellocate_gui.tasks import Task, Work
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import Action, button, column, holder, label, row

_MOST_MESSAGES = 4


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.text = label()
        self.buttons: dict[str, QPushButton] = {}
        self._row = row(self.text, button("", self.hide, "close", "flat", "Dismiss"), grow=self.text)
        self._row.setContentsMargins(10, 6, 6, 6)
        self.setLayout(self._row)
        self.hide()

    def say(self, text: str, actions: Mapping[str, Action] | None = None, problem: bool = False) -> None:
        self.setObjectName("problem" if problem else "notice")
        self.style().unpolish(self)
        self.style().polish(self)
        self.text.setText(text)
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {name: button(name, action) for name, action in (actions or {}).items()}
        for place, new in enumerate(self.buttons.values(), 1):
            self._row.insertWidget(place, new)
        self.show()

    def report(self, error: CellocateError, actions: Mapping[str, Action] | None = None) -> None:
        self.say(str(error), actions, problem=not isinstance(error, Cancelled))


class JobBar(QWidget):
    """One job at a time, with its stage, count, time left and Cancel. Its messages stay below it."""

    busy_changed = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.task: Task | None = None
        self.notice = Notice()
        self.stage = label()
        self.cancel_button = button("Cancel", self.cancel)
        self._messages: list[str] = []
        self._bar = QProgressBar(textVisible=False)
        meter = column(self.stage, self._bar)
        meter.setSpacing(2)
        self._progress = holder(row(meter, self.cancel_button, grow=meter))
        self._progress.hide()
        self.setLayout(column(self._progress, self.notice))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._update)

    def run(
        self,
        work: Work,
        done: Callable[[Any], object] = lambda _: None,
        failed: Callable[[CellocateError], object] | None = None,
    ) -> None:
        if self.task:
            self.notice.say("Another job is still running here. Let it finish, or cancel it.")
            return

        def after_stopping(callback: Callable[[Any], object]) -> Callable[[Any], None]:
            def call(value: Any) -> None:
                self._set_task(None)
                callback(value)

            return call

        self._messages.clear()
        self.notice.hide()
        task = Task(self, work, after_stopping(done), after_stopping(failed or self.notice.report), important=True)
        task.told.connect(self.tell)
        self._set_task(task.start())

    def save(self, name: str, formats: Mapping[str, str], write: Callable[[Path, Job], object]) -> None:
        """Asks where, writes there, and says so."""
        if path := dialogs.ask_target(self, f"Export {name}", name, formats):

            def work(job: Job) -> None:
                write(path, job)
                job.tell(f"Saved {path}")

            self.run(work)

    def tell(self, message: str) -> None:
        self._messages.append(message)
        more = len(self._messages) - _MOST_MESSAGES
        self.notice.say("\n".join([f"({more:,} earlier messages)"] * (more > 0) + self._messages[-_MOST_MESSAGES:]))

    def cancel(self) -> None:
        if self.task:
            self.task.job.cancel()

    def _set_task(self, task: Task | None) -> None:
        self.task = task
        if task:
            self._timer.start()  # the bar appears at its first tick, so a quick job does not flicker
        else:
            self._timer.stop()
            self._progress.hide()
        self.busy_changed.emit(task is not None)

    def _update(self) -> None:
        assert self.task
        progress = self.task.job.progress
        self.stage.setText(str(progress))
        self._bar.setRange(0, progress.total)
        self._bar.setValue(min(progress.done, progress.total))
        self._progress.show()
