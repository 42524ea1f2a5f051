"""One protein's profile from the real psiblast."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from cellocate_engine.batches import Failure, Outcome
from cellocate_engine.errors import CellocateError
from cellocate_engine.files import scratch
from cellocate_engine.formats.pssm import parse_pssm
from cellocate_engine.job import Job
from cellocate_engine.search.databases import Database
from cellocate_engine.search.programs import ProgramFailed, require_program, run

Extra = TypeVar("Extra")

NO_HITS = b""
_GIVE_UP_AFTER = 5


def profile(psiblast: Path, sequence: str, where: Sequence[str], folder: Path, job: Job) -> bytes:
    """The file that `-num_iterations 3 -evalue 0.001` saves, compressed.

    That command saves round 2's matrix, or round 1's if round 2 converged, so round 3 need not run."""
    (folder / "query").write_text(f">query\n{sequence}\n")
    rounds = [
        "-num_iterations",
        "2",
        "-save_each_pssm",
        "-save_pssm_after_last_round",
        "-out_ascii_pssm",
        "pssm",
    ]
    report = run([psiblast, "-query", "query", *where, "-evalue", "0.001", *rounds, "-outfmt", "6 score"], job, folder)
    saved = sorted(folder.glob("pssm.*"))
    if not saved:
        if report.strip():
            raise ProgramFailed("psiblast found hits but wrote no profile; the disk may be full")
        return NO_HITS
    text = saved[0 if "CONVERGED" in report else -1].read_text("latin-1")
    with suppress(CellocateError):
        if len(parse_pssm(text, "")[0]) == len(sequence):
            return zlib.compress(text.encode("latin-1"), 3)
    raise ProgramFailed("psiblast wrote an incomplete profile; the disk may be full")


def each_protein(
    search: Callable[[str, Extra, Path], bytes], proteins: Iterable[tuple[str, Extra]], job: Job
) -> Iterator[Outcome]:
    """One search a core. A search that dies is tried once more, then reported without stopping the rest."""

    def attempt(protein: tuple[str, Extra], tries: int = 2) -> bytes | Failure:
        try:
            with scratch() as folder:
                return search(*protein, folder)
        except ProgramFailed as error:
            return attempt(protein, tries - 1) if tries > 1 else Failure(str(error))

    failures_in_a_row = 0
    for (sequence, _), outcome in job.map(attempt, proteins):
        failures_in_a_row = failures_in_a_row + 1 if isinstance(outcome, Failure) else 0
        if isinstance(outcome, Failure) and failures_in_a_row == _GIVE_UP_AFTER:
            raise CellocateError(
                f"PSI-BLAST fails on one protein after another ({outcome.reason}). "
                "Check the database and the free disk space. What has finished is kept."
            )
        yield sequence, outcome


def exact_profiles(database: Database, sequences: Sequence[str], job: Job) -> Iterator[Outcome]:
    psiblast = require_program("psiblast")

    def search(sequence: str, _: None, folder: Path) -> bytes:
        return profile(psiblast, sequence, ["-db", database.argument], folder, job)

    return each_protein(search, ((sequence, None) for sequence in sequences), job)
