"""What the benchmarks share: arguments, Markdown tables, timing, and a home with an empty cache."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import numpy as np
import psutil

from cellocate_engine import home
from cellocate_engine.files import StrPath, scratch
from cellocate_engine.formats.proteins import Protein, fasta_text, read_proteins

Result = TypeVar("Result")

CELLOCATE = (sys.executable, str(Path(__file__).parents[1] / "main.py"))
ECOLI = "as-users-bring/ecoli-uniprot.fasta.gz"
PROKARYOTES = "prokaryotes/psortb.fasta.gz"
EUKARYOTES = "eukaryotes/swissprot.fasta.gz"

os.environ["BLAST_USAGE_REPORT"] = "false"


def run_parts(description: str | None, *parts: Callable[[argparse.Namespace], None]) -> None:
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("parts", nargs="*", default=list(by_name), help=f"from {', '.join(by_name)} (default: all)")
    parser.add_argument("--db", default="swissprot", help="a Swiss-Prot BLAST database, for parts that search")
    options = parser.parse_intermixed_args()
    for name in options.parts:
        print(f"\n## {name}\n", flush=True)
        by_name[name](options)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def percent(share: float | np.floating) -> str:
    return f"{100 * share:.1f}"


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def timed_command(command: Sequence[StrPath]) -> tuple[float, float]:
    """Wall seconds, and the peak memory in GB of the process with its children."""
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        tree = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (tree, *tree.children(recursive=True))))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak / 1e9


@contextmanager
def empty_cache() -> Iterator[Path]:
    """A scratch folder, and in it a home that has only the language model."""
    with scratch() as folder:
        shutil.copytree(home.folder("weights"), folder / "home/weights")
        with patch.dict(os.environ, CELLOCATE_HOME=str(folder / "home")):
            yield folder


def sample(path: Path, count: int, seed: int) -> list[Protein]:
    proteins = read_proteins(path)
    return [proteins[index] for index in np.random.default_rng(seed).permutation(len(proteins))[:count]]


def write_fasta(path: Path, proteins: Iterable[Protein]) -> Path:
    path.write_text("".join(map(fasta_text, proteins)))
    return path


def residues(proteins: Iterable[Protein]) -> int:
    return sum(len(protein.sequence) for protein in proteins)
