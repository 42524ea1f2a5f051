"""Labelled proteins from tags, a file per class, or tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cellocate_engine import locations
from cellocate_engine.dataset import Dataset, Example
from cellocate_engine.errors import CellocateError, counted, some
from cellocate_engine.files import StrPath
from cellocate_engine.formats import sheets, uniprot
from cellocate_engine.formats.proteins import Protein, Sheet, from_records, named_files, read_file
from cellocate_engine.formats.sheets import AmbiguousColumns, Columns
from cellocate_engine.job import Job

_NO_LABEL = {"", "na", "n/a", "#n/a", "nan", "none", "null", "unknown", "-", "?"}
_TWO_WORDS = "|".join(name for name in locations.KNOWN if " " in name)
_TAG = re.compile(
    rf"""(?:^|\s)(location|fold|weight|focus)\s?=\s?(?:"([^"]*)"|((?:{_TWO_WORDS}|\s?\|\s?|\S)+))""",
    re.IGNORECASE,
)
_KNOWN_BY_KEY = {locations.spelling_key(name): name for name in locations.KNOWN}


class Incomplete(CellocateError):
    """The files have sequences but no labels, or labels but no sequences."""


@dataclass
class _Entry:
    protein: Protein
    labels: list[str] = field(default_factory=list)
    fold: str = ""
    weight: float = 1.0
    focus: float = 0.0


def _labels(cell: str) -> list[str]:
    parts = uniprot.compartments(cell) if uniprot.MARK in cell else re.split(r"[|;,\n]", cell)
    return [label for part in parts if locations.spelling_key(label := part.strip()) not in _NO_LABEL]


def _tagged(protein: Protein) -> _Entry:
    tags = {name.lower(): quoted or plain for name, quoted, plain in _TAG.findall(protein.description)}

    def number(tag: str, default: float, least: float) -> float:
        with suppress(ValueError):
            if least <= (value := float(tags.get(tag, default))) <= 1000:
                return value
        raise CellocateError(f"{protein.file}: the {tag}= of {protein.id} must be a number from {least} to 1000.")

    labels = _labels(tags.get("location", ""))
    return _Entry(protein, labels, tags.get("fold", ""), number("weight", 1, 0.001), number("focus", 0, 0))


def _short_names(identifier: str) -> list[str]:
    """What a table may call `sp|P0A910|OMPA_ECOLI` or `NP_415477.1`."""
    parts = [part for part in identifier.split("|") if len(part) > 3]
    return [name.casefold() for part in parts or [identifier] for name in (part, re.sub(r"\.\d+$", "", part))]


def _apply_table(entries: list[_Entry], rows: list[dict[str, str]]) -> list[str]:
    """Gives each row's labels to its protein. Returns the IDs that name no protein."""
    exact, short = defaultdict(list), defaultdict(list)
    for entry in entries:
        exact[entry.protein.id].append(entry)
        for name in dict.fromkeys([entry.protein.id.casefold(), *_short_names(entry.protein.id)]):
            short[name].append(entry)
    orphans = []
    for row in rows:
        name = next(iter(row["id"].removeprefix(">").split()), "")
        candidates = [exact.get(name), short.get(name.casefold())]
        if "|" in name:
            candidates += [short.get(part) for part in _short_names(name)]
        matches = next(filter(None, candidates), [])
        if len({entry.protein.sequence for entry in matches}) > 1:
            raise CellocateError(
                f"{counted(len(matches), 'different protein')} go by the ID {name}, so their labels cannot be "
                "told apart. Give each its own ID in the FASTA file and in the table."
            )
        if not matches and name:
            orphans.append(name)
        for entry in matches:
            entry.labels += _labels(row["location"])
            entry.fold = row.get("fold", entry.fold)
    return orphans


def _class_names(entries: list[_Entry]) -> tuple[dict[str, str], list[str]]:
    """One name for all spellings of a class, and a note on each merge."""
    spellings = defaultdict(list)
    for label, _ in Counter(label for entry in entries for label in entry.labels).most_common():
        spellings[locations.spelling_key(label)].append(label)
    names: dict[str, str] = {}
    notes = []
    for key, variants in spellings.items():
        name = _KNOWN_BY_KEY.get(key) or locations.spaced(variants[0])
        names |= dict.fromkeys(variants, name)
        if len(variants) > 1:
            notes.append(f"Merged into {name}: {', '.join(variants)}.")
    return names, notes


def read_dataset(paths: StrPath | Iterable[StrPath], columns: Columns | None = None, job: Job | None = None) -> Dataset:
    job = job or Job()
    files = named_files(paths)
    entries: list[_Entry] = []
    label_rows: list[dict[str, str]] = []
    for path, file in files.items():
        content = read_file(path, file, job)
        if not isinstance(content, Sheet):
            entries += map(_tagged, content)
            continue
        rows = sheets.records(content.rows, file, columns or Columns(), labelled=True)
        if rows and "sequence" in rows[0]:
            if len(files) == 1 and "location" not in rows[0]:
                raise AmbiguousColumns(file, "it is not clear which column holds the location", content.rows)
            for protein, row in zip(from_records(rows, file, job), rows, strict=True):
                entries.append(_Entry(protein, _labels(row.get("location", "")), row.get("fold", "")))
        else:
            label_rows += rows
    if not entries:
        raise Incomplete("The table has labels but no sequences. Give the FASTA file together with it.")
    orphans = _apply_table(entries, label_rows) if label_rows else []
    if len(files) > 1 and not label_rows and not any(entry.labels for entry in entries):
        for entry in entries:
            entry.labels = [Path(entry.protein.file.removesuffix(".gz")).stem]
    return _dataset(entries, orphans, files)


def _dataset(entries: list[_Entry], orphans: list[str], files: dict[Path, str]) -> Dataset:
    names, notes = _class_names(entries)
    if not names:
        if orphans:
            raise CellocateError(
                f"No ID in the table ({some(orphans, 2)}) matches a protein ({entries[0].protein.id}). "
                "Use the same IDs in both."
            )
        raise Incomplete(
            f"{some(list(files.values()))} holds no labels. Add location=Cytoplasm to each header, "
            "or give a table of IDs and locations too, or one FASTA file per class."
        )
    left_out = {
        "Proteins with no label": [entry.protein.id for entry in entries if not entry.labels],
        "Labels with no protein": orphans,
        "Too short, empty or not protein": [
            entry.protein.id for entry in entries if entry.labels and not entry.protein.usable
        ],
    }
    examples = tuple(
        Example(
            entry.protein,
            tuple(dict.fromkeys(map(names.__getitem__, entry.labels))),
            entry.fold,
            entry.weight,
            entry.focus,
        )
        for entry in entries
        if entry.labels and entry.protein.usable
    )
    return Dataset(
        examples,
        tuple(map(str, files)),
        {reason: tuple(ids) for reason, ids in left_out.items() if ids},
        tuple(notes),
    )
