"""A prediction run's result, and the forms in which it is exported."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from cellocate_engine import locations
from cellocate_engine.errors import explained
from cellocate_engine.files import StrPath, check_target, write_text
from cellocate_engine.formats.archive import require
from cellocate_engine.formats.names import file_names
from cellocate_engine.formats.proteins import Protein, fasta_text
from cellocate_engine.formats.tables import Column, Table
from cellocate_engine.learning.frozen import check_array
from cellocate_engine.record import Record
from cellocate_engine.residues import Array

UNCERTAIN_BELOW = 0.6
NO_LOCATION = "No location"
PENDING = "Not predicted yet."


def top_classes(probabilities: Array) -> Array:
    """A class number per row; one past the last class where there is no call."""
    top: Array = np.where(np.isnan(probabilities[:, 0]), probabilities.shape[1], probabilities.argmax(axis=1))
    return top


def call_columns(classes: tuple[str, ...], probabilities: Array, called: Array) -> list[Column]:
    """location, confidence, also_in, and a probability per class."""
    top = top_classes(probabilities)
    also_in = np.full(len(top), "", object)
    for number, name in enumerate(classes):
        further = called[:, number] & (top != number)
        also_in[further] = [f"{names}|{name}" if names else name for names in also_in[further]]
    return [np.array([*classes, ""], object)[top], probabilities.max(axis=1), also_in, *probabilities.T]


class Predictions(msgspec.Struct, frozen=True):
    """A row per input record, in input order. A row with no call has NaN probabilities and a note."""

    model: str
    model_path: str
    classes: tuple[str, ...]
    proteins: tuple[Protein, ...]
    probabilities: Array
    called: Array
    notes: list[str]
    record: Record

    def __post_init__(self) -> None:
        shape = len(self.proteins), len(self.classes)
        check_array(self.called, *shape, kind="b")
        require(self.probabilities.shape == shape and self.probabilities.dtype == np.float32, "wrong shape")
        uncalled = np.isnan(self.probabilities).all(axis=1, keepdims=True)
        require((uncalled | (self.probabilities >= 0) & (self.probabilities <= 1)).all(), "impossible probabilities")
        require(len(self.notes) == len(self.proteins), "the notes do not match the proteins")

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(protein.file for protein in self.proteins))

    @property
    def title(self) -> str:
        first, *others = self.files
        return f"{first}{f' and {len(others)} more' if others else ''}, {self.model}"

    @property
    def confident(self) -> Array:
        flags: Array = self.probabilities.max(axis=1) >= UNCERTAIN_BELOW
        return flags

    def table(self) -> Table:
        proteins = self.proteins
        headers = ["id", "description", "length", "location", "confidence", "also_in", *self.classes, "note"]
        columns: list[Column] = [
            [protein.id for protein in proteins],
            [protein.description for protein in proteins],
            np.array([len(protein.sequence) for protein in proteins]),
            *call_columns(self.classes, self.probabilities, self.called),
            list(self.notes),
        ]
        if len(self.files) > 1:
            headers.append("file")
            columns.append([protein.file for protein in proteins])
        return Table(headers, columns, self.record.about, self.record.inputs)

    def psortb_table(self) -> Table:
        """PSORTb's terse columns: its names for the locations, and its scale of 0 to 10."""
        table = self.table()
        ids = [f"{protein.id} {protein.description}".strip() for protein in self.proteins]
        names = [locations.PSORTB_NAMES.get(name, name) for name in table["location"]]
        scores = 10 * np.nan_to_num(self.probabilities.max(axis=1))
        return replace(table, headers=("SeqID", "Localization", "Score"), columns=[ids, names, scores], decimals=2)

    def counts(self) -> Table:
        """Proteins per location, in a column for each file."""
        tally = Counter(
            zip(
                (protein.file for protein in self.proteins),
                top_classes(self.probabilities).tolist(),
                strict=True,
            )
        )
        names = [*self.classes, NO_LOCATION]
        columns = [[tally[file, number] for number in range(len(names))] for file in self.files]
        return Table(["location", *self.files], [names, *columns], self.record.about, self.record.inputs)

    def fasta_files(self, folder: StrPath, rows: Array | None = None) -> dict[Path, Array]:
        """Which rows `write_fasta` puts into which file."""
        rows = np.arange(len(self.proteins)) if rows is None else rows
        top = top_classes(self.probabilities)[rows]
        names = file_names([*self.classes, NO_LOCATION])
        return {Path(folder, f"{names[number]}.fasta"): rows[top == number] for number in np.unique(top)}

    def write_fasta(self, folder: StrPath, rows: Array | None = None) -> list[Path]:
        """A FASTA file per location."""
        files = self.fasta_files(folder, rows)
        with explained(f"create {folder}", "Choose another place."):
            Path(folder).mkdir(exist_ok=True)
        for path in files:
            check_target(path, self.record.inputs)
        for path, members in files.items():
            write_text(path, (fasta_text(self.proteins[row]) for row in members))
        return list(files)
