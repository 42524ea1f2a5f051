"""PSI-BLAST's ASCII profiles, of any generation."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cellocate_engine.errors import CellocateError, explained
from cellocate_engine.formats.text import MAX_INPUT_BYTES, decode, plain_lines, read_within
from cellocate_engine.residues import ALPHABET, Array

MAX_PSSM_BYTES = 50_000_000
MAX_ZIP_RATIO = 100  # real profiles pack about 6 to 1

_HEADER = re.compile(r"^[ \t]*" + r"[ \t]+".join(ALPHABET) + r"\b.*\n", re.MULTILINE)
_ROW = re.compile(r"[ \t]*([0-9]{1,6})[ \t]+([A-Z*-])[ \t]((?:[ \t]*+-?[0-9]{1,5}+){20})")


def residue_key(sequence: str) -> str:
    """BLAST versions differ in what they print for unusual residues."""
    return re.sub(f"[^{ALPHABET}]", "X", sequence)


def parse_pssm(text: str, name: str) -> tuple[str, Array]:
    """The residue column and the L x 20 scores."""
    text = plain_lines(text)

    def broken(problem: str) -> CellocateError:
        return CellocateError(f"The PSSM {name} {problem}. Make it again, or remove it.")

    if not (header := _HEADER.search(text)):
        raise broken("is cut short or has no row of amino-acid letters")
    lines = [line for line in text[header.end() :].split("\n") if line.strip()]
    residues: list[str] = []
    scores = []
    for line in lines:
        if not (row := _ROW.match(line)):
            break
        if int(row[1]) != len(residues) + 1:
            raise broken(f"lacks position {len(residues) + 1}")
        residues.append(row[2])
        scores.append(row[3])
    # Only the footer shows that no rows are missing at the end.
    footer = lines[len(residues) :]
    if not residues or not footer or "Lambda" not in footer[0]:
        raise broken(f"is cut short or damaged after position {len(residues)}")
    values = np.fromstring(" ".join(scores).replace("-", " -"), np.int32, sep=" ")
    if values.size != 20 * len(residues):
        raise broken("has scores that cannot be read")
    return "".join(residues), values.clip(-127, 127).astype(np.int8).reshape(-1, 20)


def _contents(source: Path) -> Iterator[tuple[str, bytes]]:
    def is_profile(name: str, stream: io.BufferedIOBase) -> bytes | None:
        if any(part.startswith((".", "__MACOSX")) for part in Path(name).parts):
            return None
        start = stream.read(600)
        seen = start.replace(b"\0", b"")
        if name.lower().endswith(".pssm") or b"position-specific" in seen or re.search(rb"A\s+R\s+N\s+D\s", seen):
            return start + read_within(stream, MAX_PSSM_BYTES, name)
        return None

    if source.is_dir():
        for path in sorted(filter(Path.is_file, source.rglob("*"))):
            with path.open("rb") as stream:
                if (content := is_profile(name := str(path.relative_to(source)), stream)) is not None:
                    yield name, content
        return
    try:
        with zipfile.ZipFile(source) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked > max(MAX_INPUT_BYTES, MAX_ZIP_RATIO * source.stat().st_size):
                raise CellocateError(f"{source.name} unpacks to far more than a zip of PSSMs would. It was not read.")
            for member in archive.infolist():
                with archive.open(member) as packed:
                    assert isinstance(packed, io.BufferedIOBase)
                    if not member.is_dir() and (content := is_profile(member.filename, packed)) is not None:
                        yield member.filename, content
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise CellocateError(f"{source} is not a folder or a readable zip of PSSM files ({error}).") from error


def read_pssms(source: Path) -> Iterator[tuple[str, Array]]:
    """Every profile in a folder or a zip, whatever its file is called."""
    with explained(f"read {source}", "Choose the folder or zip that holds the PSSM files."):
        for name, content in _contents(source):
            yield parse_pssm(decode(content, name), name)
