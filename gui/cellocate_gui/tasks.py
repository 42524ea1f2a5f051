"""Runs engine calls off the GUI thread."""

import threading
from collections.abc import Callable
from typing import Any, ClassVar

import shiboken6
from PySide6.QtCore import QObject, Signal

from cellocate_engine.errors import Cancelled, CellocateError
from cellocate_engine.job import Job

Work = Callable[[Job], Any]


class Task(QObject):
    """Lives on the GUI thread and owns the signals, so callbacks always run there.

    A task is `important` if the user would want to be asked before it is cancelled."""

    running: ClassVar[set["Task"]] = set()
    scheduler: ClassVar[str] = ""  # never remembered, so that sequences leave the PC only when asked this time

    told = Signal(str)
    _ended = Signal(object, object)

    def __init__(
        self,
        owner: QObject,
        work: Work,
        done: Callable[[Any], object],
        failed: Callable[[CellocateError], object] = lambda _: None,
        important: bool = False,
    ) -> None:
        super().__init__()
        self.job = Job(scheduler=self.scheduler or None, on_message=self.told.emit)
        self.important = important
        self._owner, self._work, self._done, self._failed = owner, work, done, failed
        self._ended.connect(self._finish)

    def start(self) -> "Task":
        self.running.add(self)
        threading.Thread(target=self._run, name="cellocate-task").start()
        return self

    def _run(self) -> None:
        try:
            result = self._work(self.job)
        except Exception as error:
            self._ended.emit(None, error)
        else:
            self._ended.emit([result], None)  # wrapped, so that Qt converts nothing inside it

    def _finish(self, result: list[Any], error: Exception | None) -> None:
        self.running.discard(self)
        if not shiboken6.isValid(self._owner):
            return
        if error is None:
            self._done(result[0])
        elif isinstance(error, CellocateError):
            self._failed(error)
        else:
            self._failed(Cancelled("Stopped by an unexpected error."))
            raise error


class Latest:
    """For quick look-ups where only the newest request matters, such as the selected row's details."""

    def __init__(self, owner: QObject) -> None:
        self._owner = owner
        self._task: Task | None = None

    def cancel(self) -> None:
        if self._task:
            self._task.job.cancel()
        self._task = None

    def run(self, work: Work, done: Callable[[Any], object], failed: Callable[[Any], object] = lambda _: None) -> None:
        def if_newest(callback: Callable[[Any], object]) -> Callable[[Any], object]:
            return lambda value: callback(value) if self._task is task else None

        self.cancel()
        task = self._task = Task(self._owner, work, if_newest(done), if_newest(failed)).start()
