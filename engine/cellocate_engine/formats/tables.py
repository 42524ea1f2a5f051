"""Tables, and their export to CSV, TSV, XLSX and the clipboard."""

import csv
import io
import math
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from cellocate_engine.errors import CellocateError
from cellocate_engine.files import StrPath, replacing, scratch, write_text
from cellocate_engine.job import Job
from cellocate_engine.residues import Array

Column = Sequence[Any] | Array

ENDINGS = (".csv", ".tsv", ".xlsx")
DECIMALS = 4
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_XLSX_COLUMNS = 16_384


@dataclass(frozen=True)
class Table:
    """A column of text is a list; one of numbers may be an array. NaN and None mean "no value"."""

    headers: Sequence[str]
    columns: Sequence[Column]
    about: Mapping[str, str] = field(default_factory=dict)  # the XLSX's second sheet
    inputs: Sequence[str] = ()  # files that an export must not replace
    decimals: int | None = DECIMALS

    @classmethod
    def from_rows(cls, headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> "Table":
        return cls(headers, [[row[index] for row in rows] for index in range(len(headers))])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def __getitem__(self, header: str) -> Column:
        return self.columns[self.headers.index(header)]

    def take(self, rows: Array) -> "Table":
        indices = rows.tolist()
        columns = [
            column[rows] if isinstance(column, np.ndarray) else [column[index] for index in indices]
            for column in self.columns
        ]
        return replace(self, columns=columns)

    def rows(self, job: Job | None = None) -> Iterator[tuple[Any, ...]]:
        """Rows of plain values, rounded for export."""
        job = job or Job()
        job.stage("Writing rows", len(self))
        step = 10_000 // max(len(self.columns), 1) + 1
        for start in range(0, len(self), step):
            block = [self._plain(column[start : start + step]) for column in self.columns]
            yield from zip(*block, strict=True)
            job.advance(len(block[0]))

    def _plain(self, values: Column) -> list[Any]:
        if isinstance(values, np.ndarray):
            if values.dtype.kind == "f":
                known = np.where(np.isnan(values), np.nan, values)  # a file may hold a NaN that traps
                # Unrounded values go through text, so that a float32 0.1 is not written as 0.10000000149.
                values = (
                    known.astype(str).astype(float)
                    if self.decimals is None
                    else known.astype(float).round(self.decimals)
                )
            return [None if value != value else value for value in values.tolist()]
        return [
            (round(value, self.decimals or 12) if math.isfinite(value) else None) if isinstance(value, float) else value
            for value in values
        ]


def cell_text(value: Any) -> str:
    """For the eye. None is a score that is undefined; NaN is a cell that is empty."""
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else f"{value:.3f}"
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    return "n/a" if value is None else str(value)


def _as_text(value: Any) -> Any:
    # A leading apostrophe is how a spreadsheet is told that a cell is not a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


def delimited(table: Table, delimiter: str, job: Job | None = None) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_as_text, table.headers))
    for row in table.rows(job):
        writer.writerow(map(_as_text, row))
        if buffer.tell() > 100_000:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _write_workbook(table: Table, target: Path, job: Job | None) -> None:
    import xlsxwriter

    if len(table.headers) > _XLSX_COLUMNS:
        raise CellocateError(f"XLSX holds at most {_XLSX_COLUMNS:,} columns. Export as CSV instead.")
    packed = io.BytesIO()
    with scratch() as folder:
        workbook = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": str(folder)})
        bold = workbook.add_format({"bold": True})

        def add_sheet(name: str, headers: Sequence[str], rows: Iterable[Sequence[Any]], widths: list[int]) -> Any:
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for place, header in enumerate(headers):
                sheet.set_column(place, place, min(max(widths[place], len(header)) + 4, 60))
                sheet.write_string(0, place, header, bold)
            for number, row in enumerate(rows, 1):
                for place, value in enumerate(row):
                    if not isinstance(value, str):
                        if value is not None:
                            sheet.write_number(number, place, value)
                    elif value:
                        # XlsxWriter would copy a string of this shape into the file as markup.
                        markup = value.startswith("<r>") and value.endswith("</r>")
                        sheet.write_string(number, place, value + " " * markup)
            return sheet

        try:
            widths = [
                max((len(cell) for cell in column[:200] if isinstance(cell, str)), default=6)
                for column in table.columns
            ]
            results = add_sheet("Results", table.headers, table.rows(job), widths)
            results.autofilter(0, 0, len(table), len(table.headers) - 1)
            if table.about:
                add_sheet("About", ("item", "value"), table.about.items(), [20, 60])
        finally:
            try:
                workbook.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                traceback.clear_frames(error.args[0].__traceback__)  # closes the zip that it left open
                raise error.args[0] from error
    with replacing(target, table.inputs) as draft:
        draft.write_bytes(packed.getbuffer())


def check_ending(target: Path, endings: Sequence[str] = ENDINGS) -> str:
    if target.suffix.lower() not in endings:
        raise CellocateError(f"Cannot tell the format from the name {target.name}. End it in {', '.join(endings)}.")
    return target.suffix.lower()


def write_table(table: Table, path: StrPath, job: Job | None = None) -> None:
    """Writes CSV, TSV or XLSX, by the name's ending."""
    target = Path(path)
    ending = check_ending(target)
    if ending == ".xlsx":
        _write_workbook(table, target, job)
    else:
        write_text(target, delimited(table, "," if ending == ".csv" else "\t", job), table.inputs)
