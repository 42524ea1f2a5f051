"""Where a job's profiles come from: which database and which kind of search, or which files."""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from cellocate_engine.batches import Failure, compute_once, uncached
from cellocate_engine.errors import CellocateError, SetupNeeded, counted, some
from cellocate_engine.formats.pssm import parse_pssm, read_pssms, residue_key
from cellocate_engine.job import Job, duration
from cellocate_engine.residues import Array, blosum_rows
from cellocate_engine.search import shortlist
from cellocate_engine.search.databases import Database, known_databases, open_database
from cellocate_engine.search.programs import find_program, require_program
from cellocate_engine.search.psiblast import exact_profiles

ALIKE_WITHIN = 10
NO_HITS_NOTE = "No PSI-BLAST hits: BLOSUM62 rows stand in for the profile."
NO_FILE_NOTE = "No PSSM file: BLOSUM62 rows stand in for the profile."
_WORTH_TELLING_SECONDS = 30


class Origin(msgspec.Struct, frozen=True):
    """The database behind a set of profiles. Only its size decides what is alike."""

    name: str
    residues: Annotated[int, msgspec.Meta(gt=0, lt=10**16)] | None  # None: imported, and not said
    search: Literal["exact", "fast"] | None = None  # None: imported

    def distance(self, other: "Origin") -> float:
        if self.residues and other.residues:
            return max(self.residues / other.residues, other.residues / self.residues)
        return 1 if self.residues == other.residues else math.inf

    def is_like(self, other: "Origin") -> bool:
        return self.distance(other) <= ALIKE_WITHIN

    def __str__(self) -> str:
        if not self.residues:
            return self.name
        units = ((10**9, " billion"), (10**6, " million"), (1, ""))
        amount = next(
            f"{self.residues / size:,.0f}{unit}" for size, unit in units if self.residues >= min(5 * size, size**2)
        )
        return f"{self.name} ({amount} residues)"


UNSTATED = Origin("an unstated database", None)
WELL_KNOWN = {
    "swissprot": Origin("Swiss-Prot", 200_000_000),
    "uniref50": Origin("UniRef50", 15_000_000_000),
    "uniref90": Origin("UniRef90", 60_000_000_000),
    "nr": Origin("nr", 100_000_000_000),
}


class Profiles(msgspec.Struct, frozen=True):
    """What the user asked for. With nothing set, a suitable known database is searched the best way."""

    database: str = ""
    search: Literal["auto", "exact", "fast"] = "auto"
    pssm: str = ""
    pssm_from: str = ""

    def origin(self) -> Origin | None:
        """None while the database is left to Cellocate."""
        if self.pssm and self.database:
            raise CellocateError("Choose a database to search or PSSM files, not both.")
        if not self.pssm:
            return _origin(open_database(self.database)) if self.database else None
        if not self.pssm_from:
            return UNSTATED
        if re.fullmatch(r"[1-9]\d{0,14}|[1-9](\.\d+)?[eE](\d|1[0-4])", self.pssm_from):
            return Origin("a database", int(float(self.pssm_from)))
        try:
            return WELL_KNOWN.get(self.pssm_from.lower().replace("-", "")) or _origin(open_database(self.pssm_from))
        except CellocateError as error:
            raise CellocateError(
                f"Cannot tell the size of {self.pssm_from!r}, which made the PSSMs. Give one of "
                f"{', '.join(WELL_KNOWN)}, a known database, or a number of residues."
            ) from error


@dataclass(frozen=True)
class Profile:
    scores: Array
    note: str = ""
    failed: bool = False
    text: str = ""  # psiblast's own file, where it was searched for


def _origin(database: Database) -> Origin:
    return Origin(database.path.name, database.residues)


@dataclass(frozen=True)
class Imported:
    origin: Origin
    request: Profiles

    def __str__(self) -> str:
        return f"imported from {Path(self.request.pssm).name}, made with {self.origin}"

    def profiles(self, sequences: Sequence[str], job: Job) -> Iterator[tuple[str, Profile]]:
        found: dict[str, Array | None] = dict.fromkeys(map(residue_key, sequences))
        job.stage("Reading PSSM files", len(found))
        for residues, scores in read_pssms(Path(self.request.pssm)):
            job.check()
            if found.get(key := residue_key(residues), False) is None:
                found[key] = scores
                job.advance()
        if 2 * (missing := sum(scores is None for scores in found.values())) > len(found):
            raise CellocateError(
                f"{self.request.pssm} has no PSSM for {missing:,} of the {counted(len(found), 'protein')}. "
                "Profiles are matched by their residues: check that they were made from these sequences."
            )
        if missing:
            job.tell(f"No PSSM for {counted(missing, 'protein')}: BLOSUM62 rows stand in.")
        for sequence in sequences:
            match = found[residue_key(sequence)]
            yield sequence, Profile(blosum_rows(sequence), NO_FILE_NOTE) if match is None else Profile(match)


@dataclass(frozen=True)
class Searched:
    database: Database
    way: Literal["exact", "fast"]

    @property
    def origin(self) -> Origin:
        return msgspec.structs.replace(_origin(self.database), search=self.way)

    @property
    def request(self) -> Profiles:
        return Profiles(str(self.database.path), self.way)

    @property
    def namespace(self) -> str:
        settings = f"{shortlist.SETTINGS} {shortlist.SHORTLIST}" if self.way == "fast" else "exact"
        return f"pssm 1 {settings} {self.database.identity}"

    def __str__(self) -> str:
        return f"{self.way} search of {self.origin}"

    def core_seconds(self, sequences: Sequence[str]) -> float:
        """Fitted to searches of Swiss-Prot on a current core; good to a factor of about two."""
        size, count, residues = self.database.residues / 1.8e8, len(sequences), sum(map(len, sequences))
        if self.way == "exact":
            return count * (0.05 + 0.6 * size) + residues * 0.011 * size
        return size * (25 * math.ceil(count / shortlist.BATCH) + residues * 2e-4) + count * 0.06 + residues * 3e-4

    def profiles(self, sequences: Sequence[str], job: Job) -> Iterator[tuple[str, Profile]]:
        fast = self.way == "fast"
        compute = partial(shortlist.fast_profiles if fast else exact_profiles, self.database)
        stage = f"Building profiles ({self.way} search)"
        for sequence, value in compute_once(self.namespace, sequences, compute, job, stage, 300 if fast else 2):
            if isinstance(value, Failure):
                yield (
                    sequence,
                    Profile(blosum_rows(sequence), f"The search failed twice: {value.reason}.", True),
                )
            elif value:
                text = zlib.decompress(value).decode("latin-1")
                yield sequence, Profile(parse_pssm(text, "in the cache")[1], text=text)
            else:
                yield sequence, Profile(blosum_rows(sequence), NO_HITS_NOTE)


Source = Imported | Searched


def _what_to_get(needed: Origin) -> str:
    if not needed.residues:
        return "Give PSSM files made the same way as its training files, again without naming their database."
    if needed.is_like(WELL_KNOWN["swissprot"]):
        return "Download Swiss-Prot on the Databases page, or run: cellocate databases download swissprot"
    alike = [origin.name for origin in WELL_KNOWN.values() if origin.is_like(needed)]
    example = f", such as {' or '.join(alike)}," if alike else ""
    return f"Add a database within {ALIKE_WITHIN} times that size{example} on the Databases page."


def usable_origins() -> dict[Origin, Database]:
    return {_origin(found): found for found in known_databases().values() if isinstance(found, Database)}


def _database(needed: Origin | None) -> Database:
    require_program("psiblast")
    usable = usable_origins()
    if needed:
        if alike := [origin for origin in usable if origin.is_like(needed)]:
            return usable[min(alike, key=needed.distance)]
        raise SetupNeeded(
            f"This model learned from profiles made with {needed}, and no known database is like it. "
            + _what_to_get(needed)
        )
    if len(usable) > 1:
        raise CellocateError(f"Choose the database to search (--db): {some([origin.name for origin in usable])}.")
    if not usable:
        raise SetupNeeded(
            "Profiles are needed: choose a database (--db) or PSSM files (--pssm). "
            + _what_to_get(WELL_KNOWN["swissprot"])
        )
    return next(iter(usable.values()))


def _unless_told(database: Database, sequences: Sequence[str], needed: Origin | None, job: Job) -> Searched:
    """The way that made a model's own profiles, since the other costs it about 4 points; or else the quicker."""
    exact, fast = Searched(database, "exact"), Searched(database, "fast")
    learned_from, has_diamond = needed and needed.search, find_program("diamond") is not None
    if learned_from == "fast":
        if not has_diamond:
            job.tell(
                "This model learned from fast profiles. Without DIAMOND it gets exact ones, and is a little worse."
            )
        return fast if has_diamond else exact
    # Judged on the whole job, not on what is left of it, so that a resumed job goes on the same way.
    if exact.core_seconds(sequences) < fast.core_seconds(sequences) + 5 or not uncached(exact.namespace, sequences):
        return exact
    if has_diamond and not learned_from:
        return fast
    slow, quick = (duration(way.core_seconds(sequences) / job.threads) for way in (exact, fast))
    means = "With fast search" if has_diamond else "With DIAMOND installed (Databases page)"
    price = ", but this model learned from exact profiles and would be a little worse" if learned_from else ""
    job.tell(f"{means}, this would take about {quick} instead of {slow}{price}.")
    return exact


def choose_source(request: Profiles, sequences: Sequence[str], needed: Origin | None, job: Job) -> Source:
    """`needed` is what a model learned from. Profiles unlike it are refused: they cost about 20 points."""
    origin = request.origin()
    if needed and origin and not origin.is_like(needed):
        advice = (
            f"Say which database made the PSSM files (--pssm-from {'|'.join(WELL_KNOWN)})."
            if origin == UNSTATED
            else _what_to_get(needed)
        )
        raise CellocateError(
            f"This model learned from profiles made with {needed}; those of {origin} would mislead it. {advice}"
        )
    if origin and request.pssm:
        return Imported(origin, msgspec.structs.replace(request, pssm=str(Path(request.pssm).absolute())))
    database = open_database(request.database) if request.database else _database(needed)
    distinct = list(dict.fromkeys(sequences))
    source = (
        _unless_told(database, distinct, needed, job)
        if request.search == "auto"
        else Searched(database, request.search)
    )
    seconds = source.core_seconds(to_do := uncached(source.namespace, distinct)) / job.threads
    if seconds > _WORTH_TELLING_SECONDS:
        job.tell(f"{counted(len(to_do), 'profile')} by {source}: about {duration(seconds)} on this PC.")
    return source
