"""Tables as spreadsheets and UniProt save them: finding the header and the columns that matter."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from cellocate_engine.errors import CellocateError
from cellocate_engine.files import size_text
from cellocate_engine.formats.text import MAX_INPUT_BYTES

Rows = list[list[str]]

MAX_ROWS = 1_048_576
_HEADER_WITHIN = 30
_DELIMITERS = "\t;,"

# For each role, header spellings in tiers: a column in an earlier tier wins, two in one tier are ambiguous.
_HEADERS = {
    "id": (
        {"id", "entry", "seqid", "proteinid", "sequenceid", "identifier"},
        {"accession", "accessionnumber", "acc", "uniprot", "uniprotid", "uniprotaccession", "locustag"},
        {"protein", "name", "entryname", "proteinname"},
        {"gene", "genename", "geneid"},
    ),
    "location": (
        {"location", "locations", "compartment", "subcellularlocation", "subcellularlocationcc"}
        | {f"{prefix}locali{letter}ation" for prefix in ("", "subcellular", "final") for letter in "sz"},
        {"label", "labels", "class"},
    ),
    "sequence": ({"sequence", "seq", "proteinsequence", "aasequence", "aminoacidsequence", "translation"},),
    "description": ({"description"}, {"proteinnames"}, {"product"}),
    "fold": ({"fold", "partition"},),
}


@dataclass(frozen=True)
class Columns:
    """The user's choice of columns: header names, or numbers from 1 where a table has no header."""

    id: str = ""
    location: str = ""
    sequence: str = ""


class AmbiguousColumns(CellocateError):
    def __init__(self, name: str, problem: str, rows: Rows) -> None:
        width = max(sum(map(bool, row)) for row in rows[:_HEADER_WITHIN])
        start = next(index for index, row in enumerate(rows) if sum(map(bool, row)) > width / 2)
        self.file_name, self.problem, self.preview = name, problem, rows[start : start + 9]
        shown = ", ".join(cell[:30] for cell in self.preview[0][:12])
        super().__init__(f"{name}: {problem}. Its first row reads: {shown}.")


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def workbook_rows(content: bytes, name: str) -> Rows:
    """The first sheet with a header that we know, or else the first that is not empty."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = archive.infolist()
        if any(member.filename.startswith("word/") for member in members):
            raise CellocateError(f"{name} is a Word document. Save the sequences as plain text in FASTA format.")
        if not any(member.filename.startswith("xl/") for member in members):
            raise CellocateError(f"{name} is a zip archive, not a FASTA file or an XLSX table. Unpack it first.")
        if sum(member.file_size for member in members) > MAX_INPUT_BYTES:
            raise CellocateError(f"{name} unpacks to more than {size_text(MAX_INPUT_BYTES)}, the limit. Split it.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = []
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()
                cells = islice(sheet.iter_rows(values_only=True), MAX_ROWS)
                sheets.append(_filled(["" if cell is None else str(cell) for cell in row] for row in cells))
    except CellocateError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise CellocateError(f"{name} is a damaged workbook. Open it in a spreadsheet and save it again.") from error
    if not any(sheets):
        raise CellocateError(f"{name} is empty.")
    return max(filter(None, sheets), key=lambda rows: max(map(_known_headers, rows[:_HEADER_WITHIN])))


def _filled(rows: Iterable[list[str]]) -> Rows:
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]


def _known_headers(row: list[str]) -> int:
    keys = set(map(_key, row))
    return sum(any(keys & tier for tier in tiers) for tiers in _HEADERS.values())


def _parse(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_INPUT_BYTES)
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict)


def delimited_rows(text: str, name: str) -> Rows | None:
    """The rows, or None where the text is not a table."""

    def fit(delimiter: str) -> tuple[int, int]:
        rows = _filled(islice(_parse(text[:200_000], delimiter), 200))[:_HEADER_WITHIN]
        wide = [row for row in rows if len(row) > 1]
        return max(map(_known_headers, wide), default=0), len(wide) if 2 * len(wide) > len(rows) else 0

    delimiter = max(_DELIMITERS, key=fit)
    if fit(delimiter) == (0, 0):
        return None
    rows: Rows = []
    try:
        rows.extend(_parse(text, delimiter, strict=True))
    except csv.Error as error:  # read leniently, an open quote would swallow the rows after it
        raise CellocateError(f'{name}: row {len(rows) + 1} has a stray or unclosed ". Remove it.') from error
    return _filled(rows)


def _column(role: str, header: list[str], chosen: str, name: str, rows: Rows) -> int | None:
    for tier in ({_key(chosen)},) if chosen else _HEADERS[role]:
        found = [index for index, cell in enumerate(header) if _key(cell) in tier]
        if len(found) > 1 and role in ("id", "location", "sequence") and not chosen:
            both = " and ".join(repr(header[index]) for index in found)
            raise AmbiguousColumns(name, f"{both} could each be the {role} column", rows)
        if found:
            return found[0]
    if chosen:
        raise AmbiguousColumns(name, f"no column is named {chosen!r}", rows)
    return None


def records(rows: Rows, name: str, columns: Columns, labelled: bool) -> list[dict[str, str]]:
    """Each row's cells by role. There is an `id`, and a `sequence` or (if `labelled`) a `location`."""
    chosen = {role: choice for role, choice in vars(columns).items() if choice}
    places: dict[str, int | None]
    if chosen and all(choice.isdecimal() for choice in chosen.values()):
        body, places = rows, {role: int(choice) - 1 for role, choice in chosen.items()}
        if not all(0 < int(choice) <= max(map(len, rows)) for choice in chosen.values()):
            raise AmbiguousColumns(name, "it has no column of that number", rows)
    else:
        wanted = set(map(_key, chosen.values()))
        header = max(rows[:_HEADER_WITHIN], key=lambda row: (len(wanted & set(map(_key, row))), _known_headers(row)))
        body = [row for row in rows[rows.index(header) :] if row != header]
        if not body and _known_headers(header):
            raise CellocateError(f"{name} has a header but no rows.")
        roles = [role for role in _HEADERS if labelled or role != "location"]
        places = {role: _column(role, header, chosen.get(role, ""), name, rows) for role in roles}
    found = {role: place for role, place in places.items() if place is not None}
    if "sequence" not in found and not (labelled and "id" in found and "location" in found):
        needed = "the ID and the location" if labelled else "the sequence"
        raise AmbiguousColumns(name, f"it is not clear which columns hold {needed}", rows)
    if labelled and "id" not in found and "location" not in found and not chosen:
        raise AmbiguousColumns(name, "it is not clear which column holds the location", rows)
    return [
        {"id": f"row_{number}"} | {role: row[place] if place < len(row) else "" for role, place in found.items()}
        for number, row in enumerate(body, 1)
    ]
