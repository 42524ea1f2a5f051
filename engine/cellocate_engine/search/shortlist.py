"""Fast profiles: DIAMOND shortlists a batch's relatives, then psiblast searches only each shortlist."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from cellocate_engine import home
from cellocate_engine.batches import Outcome, chunks
from cellocate_engine.errors import CellocateError
from cellocate_engine.files import replacing, scratch, size_text
from cellocate_engine.job import POLL_SECONDS, Job
from cellocate_engine.search.databases import Database
from cellocate_engine.search.programs import require_program, run, started
from cellocate_engine.search.psiblast import NO_HITS, each_protein, profile

BATCH = 2000
SHORTLIST = 300
# As many hits as psiblast itself keeps, and weak ones too: its second round may find them significant.
SETTINGS = "--very-sensitive --max-target-seqs 1050 --evalue 1000 --masking 0 --motif-masking 0 --algo 1"
_BLOCK = ("--block-size", "0.3")  # billions of residues read at a time, which bounds the memory


def _index(database: Database, job: Job) -> Path:
    """DIAMOND's own copy of the database: few of its builds read BLAST's format."""
    index = home.folder("cache") / f"{database.identity}.dmnd"
    lock = FileLock(index.with_suffix(".lock"))
    while not index.exists():
        job.stage(f"Preparing {database.path.name} for fast search (once)")
        with suppress(Timeout), lock.acquire(timeout=10 * POLL_SECONDS):
            if not index.exists():
                _build_index(database, index, job)
    return index


def _build_index(database: Database, index: Path, job: Job) -> None:
    needed, free = database.residues + 30 * database.proteins, shutil.disk_usage(index.parent).free
    if needed > free:
        raise CellocateError(
            f"Fast search needs {size_text(needed)} in {index.parent}, and {size_text(free)} is free. "
            "Free some space, or choose exact search."
        )
    export = ["-target_only", "-db", database.argument, "-entry", "all", "-outfmt", ">%o\n%s"]
    with scratch(index.parent) as folder, replacing(index) as draft:
        with started([require_program("blastdbcmd"), *export], job) as source:
            run(
                [require_program("diamond"), "makedb", "-d", "index", "-p", str(job.threads)],
                job,
                folder,
                source.stdout,
            )
        (folder / "index.dmnd").rename(draft)


def _shortlists(batch: Sequence[str], index: Path, folder: Path, job: Job) -> Iterator[tuple[str, str]]:
    (folder / "queries").write_text("".join(f">{number}\n{query}\n" for number, query in enumerate(batch)))
    search = ["blastp", "-q", "queries", "-d", str(index), "-o", "hits", "-p", str(job.threads), *_BLOCK]
    columns = ["--outfmt", "6", "qseqid", "sseqid", "full_sseq"]
    run([require_program("diamond"), *search, *SETTINGS.split(), *columns], job, folder)
    unmatched = dict(enumerate(batch))
    with (folder / "hits").open() as lines:
        for number, hits in groupby(map(str.split, lines), key=lambda hit: int(hit[0])):
            ranked = list({int(hit[1]): hit[2] for hit in hits}.items())
            # Spread over the ranking: the best hits alone are near copies, and a profile needs variety.
            kept = np.linspace(0, len(ranked) - 1, min(SHORTLIST, len(ranked))).astype(int)
            in_order = sorted(ranked[rank] for rank in kept)  # as psiblast would meet them in the database
            yield unmatched.pop(number), "".join(f">s{place}\n{subject}\n" for place, subject in in_order)
    yield from ((query, "") for query in unmatched.values())


def fast_profiles(database: Database, sequences: Sequence[str], job: Job) -> Iterator[Outcome]:
    psiblast = require_program("psiblast")
    index = _index(database, job)

    def search(sequence: str, shortlist: str, folder: Path) -> bytes:
        if not shortlist:
            return NO_HITS
        (folder / "shortlist").write_text(shortlist)
        return profile(psiblast, sequence, ["-subject", "shortlist", "-dbsize", str(database.residues)], folder, job)

    for batch in chunks(sequences, BATCH):
        job.stage("Shortlisting relatives with DIAMOND")
        with scratch() as folder:
            yield from each_protein(search, _shortlists(batch, index, folder, job), job)
