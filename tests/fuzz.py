"""A mutation fuzzer for our readers: each input must be read and usable, or refused with a message.

python -m tests.fuzz READER CPU_SECONDS   keeps what it finds in tests/fixtures/findings, where the tests replay it."""

import io
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from cellocate_engine import CellocateError, open_model, parse_proteins, predict, read_dataset, read_proteins, recent
from cellocate_engine.formats.pssm import read_pssms
from cellocate_engine.predictions import Predictions
from cellocate_engine.report import write_report
from cellocate_engine.residues import blosum_rows
from tests.helpers import CLEAN, FIXTURES, THIO, pssm_text, write
from tests.inputs import GENBANK, GENPEPT, SAME_LABELS, SAME_PROTEINS, zipped

FINDINGS = FIXTURES / "findings"
_WORDS = (
    '> ; , " "" | = * - // {} [] [[]] null true -1 0 1e999 1e-300 99999999999999999999 é ² location= weight= Sequence'
)
_PIECES = [text.encode() for text in (*_WORDS.split(), *" \n\r\t\0\x1c\x85", "SUBCELLULAR LOCATION:")] + [b"\xff\xfe"]


def _proteins(path):
    for protein in read_proteins(path):
        assert re.fullmatch("[A-Z]*", protein.sequence) and (protein.usable or protein.note)


def _labels(path):
    proteins = write(path.with_name("a.fasta"), SAME_LABELS["csv"]["a.fasta"])
    dataset = read_dataset([path, proteins] if path.stat().st_size < 700 else path)
    assert all(example.labels and all(example.labels) for example in dataset.examples)
    dataset.notes(), dataset.class_table()


def _pssm(path):
    if not zipfile.is_zipfile(path):
        write(path, zipped({"a.pssm": path.read_bytes()}))
    for residues, scores in read_pssms(path):
        assert scores.shape == (len(residues), 20)


def _model(path):
    model = open_model(path)
    model.facts()
    if not model.method.needs_weights and not model.method.needs_profiles:
        assert np.allclose(predict(parse_proteins(CLEAN), model).probabilities.sum(axis=1), 1)


def _result(path):
    result = recent.open_result(path)
    if isinstance(result, Predictions):
        list(result.table().rows()), list(result.psortb_table().rows()), result.counts(), result.title
    else:
        write_report(result, path.with_name("report.html"))
        result.as_json(), [list(result.predictions_table(outcome).rows()) for outcome in result.outcomes]


READERS = {"proteins": _proteins, "labels": _labels, "pssm": _pssm, "model": _model, "result": _result}


@cache
def _seeds(reader):
    profile = pssm_text(THIO[:15], blosum_rows(THIO[:15]))
    stored = FIXTURES / "format-1"
    seeds = {
        "proteins": [*SAME_PROTEINS.values(), GENBANK, GENPEPT, THIO],
        "labels": [content for files in SAME_LABELS.values() for content in files.values()],
        "pssm": [profile, zipped({"a.pssm": profile})],
        "model": [path.read_bytes() for path in sorted(stored.glob("*.cellocate"))],
        "result": [path.read_bytes() for path in sorted(stored.glob("*.cellocate-result"))],
    }[reader]
    return [seed if isinstance(seed, bytes) else seed.encode() for seed in seeds]


def _mutated(rng, content):
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 1, 2, 4, 10])):
        start = rng.randrange(min(len(data), rng.choice([130, 10**9])) + 1)
        end = start + rng.choice([0, 1, 1, 2, 8, 60])
        tokens = list(re.finditer(rb'"[^"]*"|[\w.-]+', data[:6000]))
        match rng.randrange(7):
            case 0:
                data[start:end] = rng.randbytes(end - start)
            case 1:
                data[start:end] = rng.choice(_PIECES)
            case 2:
                del data[start : rng.choice([end, end, len(data)])]
            case 3:
                data[start:start] = data[start:end] * rng.choice([1, 50])
            case _ if tokens:  # a whole word or number, which keeps more of the structure
                data[slice(*rng.choice(tokens).span())] = rng.choice([rng.choice(_PIECES), rng.choice(tokens)[0]])
    return bytes(data)


def variant(rng, reader):
    """Most changes to a zip are made inside a member, or its checksum would catch them all."""
    seed = rng.choice(_seeds(reader))
    if not seed.startswith(b"PK") or rng.random() < 0.2:
        return _mutated(rng, seed)
    with zipfile.ZipFile(io.BytesIO(seed)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = "manifest.json" if "manifest.json" in files and rng.random() < 0.5 else rng.choice(list(files))
    return zipped(files | {name: _mutated(rng, files[name])})


def is_read(reader, content, folder):
    """False if it is refused with a message. Anything else that goes wrong is a finding."""
    try:
        READERS[reader](write(folder / f"input{recent.ENDING}", content))
    except CellocateError:
        return False
    return True


def main(reader, seconds):
    warnings.simplefilter("error", RuntimeWarning)
    rng, deadline, seen, tries = random.Random(), time.process_time() + seconds, set(), 0
    FINDINGS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        while time.process_time() < deadline:
            content, tries = variant(rng, reader), tries + 1
            try:
                is_read(reader, content, Path(folder))
            except Exception as error:
                if (place := str(traceback.extract_tb(error.__traceback__)[-1])) not in seen:
                    seen.add(place)
                    print(
                        write(FINDINGS / f"{reader}-{zlib.crc32(content):08x}", content).name, place, repr(error)[:200]
                    )
    print(f"{reader}: {tries:,} inputs, {len(seen)} findings")


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
