"""Seeded test data, and ways to run the product."""

import csv
import random
import sys
import time
from pathlib import Path

import psutil

from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.residues import ALPHABET
from cellocate_resources import EXAMPLE

ROOT = Path(__file__).parents[1]
FIXTURES = Path(__file__).parent / "fixtures"
CELLOCATE = [sys.executable, str(ROOT / "main.py")]

OMPA = "MKKTAIAIAVALAGFATVAQAAPKDNTWYTGAKLGWSQYHDTGFINNNGPTHENQLGAGAFGGYQVNPYVGFEMGYDWLGRMPYKGSVENGAYKAQGVQLTAKLGYP"
THIO = "MSDKIIHLTDDSFDTDVLKADGAILVDFWAEWCGPCKMIAPILDEIADEYQGKLTVAKLNIDQNPGTAPKYGIRGIPTLLLFKNGEVAATKVGALSKGQLKEFLDANLA"
CLEAN = f">sp|P0A910|OMPA_ECOLI Protéine A\n{OMPA}\n>trxA thioredoxin\n{THIO}\n"


def random_protein(rng, length=80, letters=ALPHABET):
    return "M" + "".join(rng.choices(letters, k=length - 1))


def mutated(rng, sequence, share):
    return "".join(rng.choice(ALPHABET) if rng.random() < share else letter for letter in sequence)


def fasta(records):
    return "".join(f">{header}\n{sequence}\n" for header, sequence in records)


def example_sequences():
    return read_dataset(EXAMPLE).sequences


def toy_records(per_class=12, seed=0):
    """Three classes that differ plainly in composition."""
    rng = random.Random(seed)
    classes = {"Cytoplasm": "DEKR", "Cell_membrane": "LIVF", "Extracellular": "STNC"}
    return [
        (f"{name[:3]}{number} location={name}", random_protein(rng, 70, ALPHABET + 3 * favoured))
        for name, favoured in classes.items()
        for number in range(per_class)
    ]


def pssm_text(sequence, scores):
    """BLAST+'s layout, without the percentages."""
    rows = (f"{i + 1:5} {sequence[i]}  " + "".join(f"{value:4}" for value in row) for i, row in enumerate(scores))
    return "\n".join(["", "Last position-specific", " " * 12 + "   ".join(ALPHABET), *rows, "", "   K   Lambda", ""])


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t" if path.suffix == ".tsv" else ","))


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)
    return path


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def children(process=None):
    """Live ones, apart from the helper that Python's multiprocessing keeps."""
    found = []
    for child in (process or psutil.Process()).children(recursive=True):
        try:
            if child.status() != psutil.STATUS_ZOMBIE and "resource_tracker" not in " ".join(child.cmdline()):
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found
