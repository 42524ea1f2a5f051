"""Against PSORTb 3 on E. coli, in one run: agreement on a sample, and speed on the proteome."""

import csv
import subprocess
from argparse import Namespace
from pathlib import Path

import numpy as np

from benchmarks.common import (
    CELLOCATE,
    ECOLI,
    PROKARYOTES,
    empty_cache,
    percent,
    print_header,
    print_row,
    residues,
    run_parts,
    sample,
    timed,
    timed_command,
    write_fasta,
)
from benchmarks.training_sets import older_examples, recent_examples
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.formats.proteins import Protein, read_proteins
from cellocate_engine.job import Job

SEED = 1  # the models were tuned on another sample
MODELS = ("gram-negative", "gram-negative-offline")


def _calls(lines: list[str]) -> dict[str, str]:
    return {row["SeqID"].split()[0]: row["Localization"] for row in csv.DictReader(lines, delimiter="\t")}


def _psortb(proteins: list[Protein], folder: Path) -> dict[str, str]:
    """A process on each core, with equal shares of the residues."""
    job, by_length = Job(), sorted(proteins, key=lambda protein: len(protein.sequence))

    def run(core: int) -> dict[str, str]:
        source = write_fasta(folder / f"part{core}.fasta", by_length[core :: job.threads])
        command = ["psort", "--negative", "--output", "terse", str(source)]
        return _calls(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines())

    return {name: call for _, calls in job.map(run, range(job.threads)) for name, call in calls.items()}


def ecoli(options: Namespace) -> None:
    proteome, drawn = read_proteins(options.data / ECOLI), sample(options.data / ECOLI, 300, SEED)
    learned = {e.protein.sequence for e in (*older_examples(options.data, Job()), *recent_examples(options.data))}
    learned |= set(read_dataset(options.data / PROKARYOTES).sequences)
    with empty_cache() as folder:
        theirs, seconds = timed(lambda: _psortb(drawn, folder))
        seconds *= residues(proteome) / residues(drawn)
        called = [protein for protein in drawn if theirs[protein.id] != "Unknown"]
        unseen = [protein for protein in called if protein.sequence not in learned]
        print_header(
            "E. coli", "seconds", "times as fast", "GB", f"agrees on PSORTb's {len(called)} calls, %",
            f"on the {len(unseen)} not in the training data, %", "Extracellular in the sample, %", "in the proteome, %",
        )  # fmt: skip
        outside = percent(np.mean([call == "Extracellular" for call in theirs.values()]))
        print_row("PSORTb, scaled from the sample", f"{seconds:.0f}", 1, "", "", "", outside, "")
        for model in MODELS:
            output = ["--format", "psortb", "-o", str(folder / "calls.tsv")]
            taken, memory = timed_command([*CELLOCATE, "predict", options.data / ECOLI, "--model", model, *output])
            ours = _calls((folder / "calls.tsv").read_text().splitlines())
            agreement = (percent(np.mean([ours[p.id] == theirs[p.id] for p in part])) for part in (called, unseen))
            shares = (percent(np.mean([ours[p.id] == "Extracellular" for p in part])) for part in (drawn, proteome))
            print_row(model, f"{taken:.1f}", f"{seconds / taken:.1f}", f"{memory:.2f}", *agreement, *shares)


if __name__ == "__main__":
    run_parts(__doc__, ecoli)
