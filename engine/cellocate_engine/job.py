"""One object carries a long call's threads, progress and cancellation."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import psutil

from cellocate_engine.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

POLL_SECONDS = 0.05
WIND_DOWN_SECONDS = 0.7


def usable_cores() -> int:
    # A cluster node may grant fewer cores than it has; macOS has no affinity.
    affinity = getattr(psutil.Process(), "cpu_affinity", None)
    return len(affinity()) if affinity else psutil.cpu_count() or 1


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


@dataclass(frozen=True)
class Progress:
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    seconds_left: float | None = None

    def __str__(self) -> str:
        count = f": {self.done:,} of {self.total:,}" if self.total else ""
        left = f", about {duration(self.seconds_left)} left" if self.seconds_left else ""
        return self.stage + count + left


class Job:
    """Pass one to any long call. `cancel` may be called from any thread."""

    def __init__(
        self,
        threads: int | None = None,
        scheduler: str | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        on_message: Callable[[str], None] | None = None,
    ) -> None:
        self.threads = threads or usable_cores()
        self.scheduler = scheduler
        self.progress = Progress()
        self._on_progress = on_progress
        self._on_message = on_message
        self._cancelled = False
        self._winding_down = False
        self._lock = threading.RLock()
        self._clock = (time.monotonic(), 0)

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        if self._cancelled or self._winding_down:
            raise Cancelled

    def tell(self, message: str) -> None:
        if self._on_message:
            self._on_message(message)

    def stage(self, name: str, total: int = 0, done: int = 0) -> None:
        self._clock = (time.monotonic(), done)
        self._report(Progress(name, done, total))

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            started, done_at_start = self._clock
            elapsed = time.monotonic() - started
            done, total = self.progress.done + steps, self.progress.total
            known = elapsed > 1 and done_at_start < done < total
            left = elapsed / (done - done_at_start) * (total - done) if known else None
            self._report(Progress(self.progress.stage, done, total, left))

    def _report(self, progress: Progress) -> None:
        self.check()
        self.progress = progress
        if self._on_progress:
            self._on_progress(progress)

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], most_threads: int | None = None
    ) -> Iterator[tuple[Item, Result]]:
        """Runs `work` on every thread and yields each item with its result as it finishes."""
        waiting = iter(items)
        running: dict[Future[Result], Item] = {}
        pool = ThreadPoolExecutor(min(self.threads, most_threads or self.threads), "cellocate")
        try:
            while True:
                for item in islice(waiting, 8 * self.threads - len(running)):
                    running[pool.submit(work, item)] = item
                if not running:
                    return
                finished = wait(running, POLL_SECONDS, FIRST_COMPLETED).done
                self.check()
                for future in finished:
                    yield running.pop(future), future.result()
        finally:
            # Outside programs notice this and are killed. A fit inside a library cannot be stopped,
            # so it is left to finish alone.
            self._winding_down = bool(running)
            pool.shutdown(wait=not running, cancel_futures=True)
            wait([future for future in running if not future.cancelled()], WIND_DOWN_SECONDS)
            self._winding_down = False

    def run(self, work: Callable[[], Result]) -> Result:
        """Runs a call that may block, in a way that Cancel need not wait for."""
        [(_, result)] = self.map(lambda _: work(), [None])
        return result
