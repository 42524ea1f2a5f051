"""Families against DIAMOND's, and the time that training takes."""

import subprocess
from argparse import Namespace

import numpy as np

from benchmarks.common import (
    CELLOCATE,
    EUKARYOTES,
    PROKARYOTES,
    empty_cache,
    percent,
    print_header,
    print_row,
    run_parts,
    sample,
    timed,
    timed_command,
    write_fasta,
)
from cellocate_engine.features.embeddings import embeddings
from cellocate_engine.files import scratch
from cellocate_engine.job import Job
from cellocate_engine.learning.families import find_families


def families(options: Namespace) -> None:
    print_header(
        "5,000 proteins from", "seconds", "families", "DIAMOND's pairs at 40% identity", "in one family, %",
        "of those over half the shorter protein, %",
    )  # fmt: skip
    for source in (EUKARYOTES, PROKARYOTES):
        sequences = [protein.sequence for protein in sample(options.data / source, 5000, 3)]
        with empty_cache() as folder:
            found, seconds = timed(lambda: find_families(sequences))  # noqa: B023
            (folder / "all.fasta").write_text("".join(f">{i}\n{sequence}\n" for i, sequence in enumerate(sequences)))
            search = "diamond blastp -q all.fasta -d all.fasta --sensitive --id 40 -k 0 --quiet --outfmt 6"
            command = [*search.split(), "qseqid", "sseqid", "qcovhsp", "scovhsp"]
            hits = np.loadtxt(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.splitlines())
        hits = hits[hits[:, 0] < hits[:, 1]]
        together = found[hits[:, 0].astype(int)] == found[hits[:, 1].astype(int)]
        shares = together.mean(), together[hits[:, 2:].max(axis=1) >= 50].mean()
        print_row(source, f"{seconds:.0f}", len(set(found)), len(hits), *map(percent, shares))


def small(options: Namespace) -> None:
    proteins = sample(options.data / EUKARYOTES, 1500, 4)
    dict(embeddings("35M", [protein.sequence for protein in proteins], Job()))
    with scratch() as folder:
        source = write_fasta(folder / "in.fasta", proteins)
        seconds, memory = timed_command([*CELLOCATE, "train", source, "-o", folder / "m.cellocate", "--no-recent"])
    print(f"1,500 proteins, embeddings cached: {seconds:.0f} s, {memory:.1f} GB")


if __name__ == "__main__":
    run_parts(__doc__, families, small)
