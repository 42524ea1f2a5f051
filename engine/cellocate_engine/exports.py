"""Profiles and feature matrices written out for other programs."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from cellocate_engine import locations
from cellocate_engine.dataset import Example
from cellocate_engine.errors import CellocateError, explained, some
from cellocate_engine.features.groups import compute_features, rows_by_sequence
from cellocate_engine.files import StrPath, check_target, write_text
from cellocate_engine.formats import tables
from cellocate_engine.formats.names import file_names
from cellocate_engine.formats.proteins import Protein
from cellocate_engine.formats.tables import Table
from cellocate_engine.job import Job
from cellocate_engine.learning.methods import Method, as_method
from cellocate_engine.residues import Array
from cellocate_engine.search.profiles import Profiles, choose_source

FEATURE_ENDINGS = (*tables.ENDINGS, ".libsvm", ".arff")


def write_profiles(
    proteins: Sequence[Protein], folder: StrPath, profiles: Profiles | None = None, job: Job | None = None
) -> list[Path]:
    """`<id>.pssm` for each protein with hits, and profiles.tsv, which says how each was made or why it was not."""
    job, profiles = job or Job(), profiles or Profiles()
    if profiles.pssm:
        raise CellocateError("Profiles are made by searching a database (--db), not from other PSSM files.")
    rows = rows_by_sequence(proteins)
    source = choose_source(profiles, list(rows), None, job)
    with explained(f"create {folder}", "Choose another place."):
        Path(folder).mkdir(parents=True, exist_ok=True)
    names = file_names(protein.id for protein in proteins)
    listing = [(protein.id, "", "", protein.note) for protein in proteins]
    for sequence, profile in source.profiles(list(rows), job):
        for row in rows[sequence]:
            name = f"{names[row]}.pssm" if profile.text else ""
            if name:
                write_text(Path(folder, name), [profile.text])
            listing[row] = (proteins[row].id, name, str(source), profile.note.partition(": BLOSUM62")[0])
    tables.write_table(Table.from_rows(("id", "file", "made by", "note"), listing), Path(folder, "profiles.tsv"))
    if missing := [name for name, file, *_ in listing if not file]:
        job.tell(f"No profile for {some(missing)}; profiles.tsv says why.")
    return [Path(folder, file) for _, file, *_ in listing if file]


def _libsvm(examples: Sequence[Example], classes: tuple[str, ...], matrix: Array, job: Job) -> Iterator[str]:
    for example, row in zip(examples, matrix, strict=True):
        labels = ",".join(str(classes.index(name) + 1) for name in example.labels) or "0"
        values = (f"{place}:{value:.8g}" for place, value in enumerate(row.tolist(), 1) if value)
        yield f"{labels} {' '.join(values)}\n"
        job.advance()


def _arff(
    examples: Sequence[Example], classes: tuple[str, ...], names: list[str], matrix: Array, job: Job
) -> Iterator[str]:
    quoted = {name: "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'" for name in classes}
    yield "@relation cellocate\n"
    yield from (f"@attribute {name} numeric\n" for name in names)
    yield f"@attribute location {{{','.join(quoted.values()) or 'unknown'}}}\n@data\n"
    for example, row in zip(examples, matrix, strict=True):
        values = ",".join(f"{value:.8g}" for value in row.tolist())
        yield from (f"{values},{label}\n" for label in [quoted[name] for name in example.labels] or ["?"])
        job.advance()


def write_features(
    proteins: Sequence[Protein | Example],
    method: str | Method,
    path: StrPath,
    profiles: Profiles | None = None,
    inputs: Iterable[StrPath] = (),
    job: Job | None = None,
) -> None:
    """The raw features, before any scaling or LDA. In a table, a protein that has none keeps an empty row."""
    job, method, target, inputs = job or Job(), as_method(method), Path(path), list(inputs)
    ending = tables.check_ending(target, FEATURE_ENDINGS)
    check_target(target, inputs)
    examples = [item if isinstance(item, Example) else Example(item, ()) for item in proteins]
    plain = [example.protein for example in examples]
    sequences = list(rows_by_sequence(plain))
    source = choose_source(profiles or Profiles(), sequences, None, job) if method.needs_profiles else None
    features = compute_features(plain, method.blocks, source, job)
    matrix = features.matrix(method.blocks, np.arange(len(examples)))
    names = [name for block in method.blocks for name in block.names()]
    for protein, note in zip(plain, features.notes, strict=True):
        if note:
            job.tell(f"{protein.id}: {note}")
    classes = locations.in_display_order(list({name for example in examples for name in example.labels}))
    if ending in tables.ENDINGS:
        matrix[features.failed] = np.nan
        leading = {"id": [protein.id for protein in plain]}
        if classes:
            leading["location"] = ["|".join(example.labels) for example in examples]
        table = Table([*leading, *names], [*leading.values(), *matrix.T], inputs=list(map(str, inputs)), decimals=None)
        tables.write_table(table, target, job)
        return
    kept, matrix = (
        [example for example, failed in zip(examples, features.failed, strict=True) if not failed],
        matrix[~features.failed],
    )
    job.stage("Writing rows", len(kept))
    if ending == ".libsvm" and classes:
        job.tell("Class numbers: " + ", ".join(f"{number} {name}" for number, name in enumerate(classes, 1)))
    write_text(
        target,
        _arff(kept, classes, names, matrix, job) if ending == ".arff" else _libsvm(kept, classes, matrix, job),
    )
