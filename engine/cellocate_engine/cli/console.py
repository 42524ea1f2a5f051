"""Progress on stderr, and tables on stdout."""

import sys
import time

from cellocate_engine.formats.tables import Table, cell_text
from cellocate_engine.job import Progress


class Console:
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._stage = ""
        self._next = 0.0
        self._width = 0

    def progress(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.stage == self._stage and now < self._next:
            return
        self._stage, self._next = progress.stage, now + (0.2 if self._live else 10)
        if self._live:
            print(f"\r{progress!s:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(str(progress))
        else:
            print(progress, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0

    def tell(self, message: str) -> None:
        self.clear()
        print(message, file=sys.stderr, flush=True)

    def show(self, *parts: Table | str) -> None:
        self.clear()
        print("\n\n".join(part if isinstance(part, str) else _aligned(part) for part in parts if len(part)))


def _aligned(table: Table) -> str:
    columns = []
    for header, values in zip(table.headers, table.columns, strict=True):
        cells = [header, *map(cell_text, values)]
        pad, width = str.ljust if isinstance(values[0], str) else str.rjust, max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
