"""Proteins from FASTA, GenBank, tables and pasted text."""

import io
import re
import string
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from cellocate_engine.errors import CellocateError, explained
from cellocate_engine.files import StrPath, as_paths
from cellocate_engine.formats import sheets
from cellocate_engine.formats.sheets import Columns, Rows
from cellocate_engine.formats.text import ZIP, decode, plain_lines, read_bytes
from cellocate_engine.job import Job

MAX_RESIDUES = 100_000
MAX_PROTEINS = 1_000_000
MIN_RESIDUES = 10
PASTED = "Pasted text"

_NUCLEOTIDES = "Looks like DNA or RNA, not protein."
_TRANSLATE = "Cellocate needs proteins: translate the genes first, for example with Prodigal, Prokka or Bakta."
_LAYOUT = (string.whitespace + string.digits + "-.").encode()
_UPPER = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())
_STANDARD = b"ACDEFGHIKLMNPQRSTVWY"
_HEADER_LINE = r'[ \t]*(?:>(.*)|">(.*)")'  # Excel quotes a line that has a comma
_FIRST_HEADER, _HEADER = re.compile(_HEADER_LINE), re.compile("\n" + _HEADER_LINE)
_OTHER_FORMATS = {
    r"##gff|@.*\n[ACGTUN]+\n\+": f"describes DNA (GFF or FASTQ). {_TRANSLATE}",
    r"ID   \w|>[PFDN][1LC];\w+\n.*[a-z] |CLUSTAL|# STOCKHOLM|HEADER   ": "is in another format. Save it as FASTA.",
    r"<[!?]|<html": "is a web page or XML. Download the sequences as FASTA.",
}
_IGNORED = re.compile(r"^[ \t]*(?:[;#].*|//[ \t]*|ORIGIN[ \t]*)$|[\xa0\u200b\u2028]", re.MULTILINE)


class Protein(msgspec.Struct, frozen=True, gc=False, array_like=True):
    id: str
    description: str
    sequence: str
    note: str = ""
    file: str = ""
    usable: bool = True


@dataclass(frozen=True)
class Sheet:
    rows: Rows


def _protein(identifier: str, description: str, raw: str, file: str) -> Protein:
    if not raw.isascii() or ";" in raw or "#" in raw or "/" in raw or "ORIGIN" in raw:
        raw = _IGNORED.sub("", raw)
    letters = raw.encode(errors="replace").translate(_UPPER, _LAYOUT).rstrip(b"*")
    unusual = letters.translate(None, _STANDARD)
    if unusual.translate(None, b"BJOUXZ*"):
        character = re.findall(r"[^A-Za-z0-9 \t\n\r\f\v*.-]", raw)[0]
        advice = "Each > header must start a new line." if character == ">" else "Remove or correct it."
        raise CellocateError(
            f"{file}: the sequence of {identifier[:60]} holds {character!r}, which is no amino acid. {advice}"
        )
    sequence = letters.replace(b"*", b"X").decode()
    if len(letters) >= 20 and _is_nucleic(letters):
        return Protein(identifier, description, sequence, _NUCLEOTIDES, file, usable=False)
    if len(letters) > MAX_RESIDUES:
        raise CellocateError(
            f"{file}: {identifier[:60]} has {len(letters):,} residues; the limit is {MAX_RESIDUES:,}. "
            "Check whether headers are missing between its lines."
        )
    if len(letters) - len(unusual) < MIN_RESIDUES:
        reason = f"Too short to judge: fewer than {MIN_RESIDUES} known residues." if letters else "No sequence."
        return Protein(identifier, description, sequence, reason, file, usable=False)
    note = f"Holds {' '.join(sorted(set(unusual.decode())))}, read as unknown residues." if unusual else ""
    return Protein(identifier, description, sequence, note, file)


def _is_nucleic(letters: bytes) -> bool:
    others = letters.translate(None, b"ACGTUN")
    return len(others) <= 0.05 * len(letters) and sum(base in letters for base in b"ACGTU") >= 3


def _fasta(text: str, first: re.Match[str], file: str) -> Iterator[Protein]:
    headers = _HEADER.finditer(text, first.end())
    if stray := _IGNORED.sub("", text[: first.start()]).strip():
        raise CellocateError(
            f"{file}: {stray.splitlines()[0][:40]!r} stands before the first > header. Give it a header, or remove it."
        )
    header: re.Match[str] | None = first
    number = 0
    while header:
        following = next(headers, None)
        number += 1
        identifier, *description = (header[1] or header[2] or "").strip().split(maxsplit=1) or [f"protein_{number}"]
        raw = text[header.end() : following.start() if following else None]
        yield _protein(identifier, "".join(description), raw, file)
        header = following


def _genbank(text: str, file: str) -> Iterator[Protein]:
    from Bio import SeqIO

    # Prokka runs a long contig name into the length. Only the name is needed, so the line is written afresh.
    text = re.sub(r"(?m)^LOCUS +(\S+).* bp\b.*$", r"LOCUS       \1 1 bp DNA linear UNK 01-JAN-1980", text)
    try:
        with warnings.catch_warnings(action="ignore"):  # about that line
            entries = list(SeqIO.parse(io.StringIO(text), "genbank"))  # type: ignore[no-untyped-call]
    except Exception as error:  # Biopython raises many kinds, assertions among them
        raise CellocateError(f"{file} is a damaged GenBank file ({error}). Download or export it again.") from error
    if not text.rstrip().endswith("//"):
        raise CellocateError(f"{file} is cut short: its last record has no closing //. Download it again.")
    found = False
    for entry in entries:
        if entry.annotations.get("molecule_type") == "protein":
            found = True
            yield _protein(entry.id, entry.description, str(entry.seq) if entry.seq.defined else "", file)
            continue
        for number, cds in enumerate((feature for feature in entry.features if feature.type == "CDS"), 1):
            tags = {tag: values[0] for tag, values in cds.qualifiers.items()}
            name = tags.get("locus_tag") or tags.get("protein_id") or tags.get("gene") or f"{entry.id}_{number}"
            found = found or "translation" in tags
            yield _protein(name, tags.get("product", ""), tags.get("translation", ""), file)
    if not found:
        raise CellocateError(f"{file} holds DNA without translated CDS features. {_TRANSLATE}")


def _bare(text: str, file: str) -> Protein:
    protein = _protein("protein_1", "", text, file)
    if sum(map(protein.sequence.count, "BJOUZ")) > 0.05 * len(protein.sequence):
        raise CellocateError(f"{file} holds no protein sequence. Use FASTA format: a >name line, then the residues.")
    # One sequence is wrapped evenly. Lines that are long or ragged are likelier to be a protein each.
    widths = [width for line in _IGNORED.sub("", text).split("\n") if (width := sum(map(str.isalpha, line)))]
    if len(widths) > 1 and protein.usable and (len(set(widths[:-1])) > 1 or not widths[-1] <= widths[0] <= 100):
        raise CellocateError(
            f"{file} has no header, and its lines may be one protein or several. Put a >name line above each protein."
        )
    return protein


def _checked(proteins: Iterable[Protein], file: str, job: Job) -> list[Protein]:
    kept = []
    for protein in islice(proteins, MAX_PROTEINS + 1):
        job.check()
        kept.append(protein)
    if len(kept) > MAX_PROTEINS:
        raise CellocateError(f"{file} has more than {MAX_PROTEINS:,} proteins, which is the limit. Split it.")
    if not kept:
        raise CellocateError(f"{file} holds no proteins.")
    if 2 * sum(protein.note == _NUCLEOTIDES for protein in kept) > len(kept):
        raise CellocateError(f"{file} holds DNA or RNA. {_TRANSLATE}")
    return kept


def _from_text(text: str, file: str, job: Job) -> list[Protein] | Sheet:
    text = plain_lines(text)
    start = text[:10_000].lstrip()
    if not text or text.isspace():
        raise CellocateError(f"{file} is empty. Give at least one protein sequence.")
    if start.startswith("LOCUS "):
        return _checked(_genbank(text, file), file, job)
    for pattern, problem in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise CellocateError(f"{file} {problem}")
    if first := _FIRST_HEADER.match(text) or _HEADER.search(text):
        return _checked(_fasta(text, first, file), file, job)
    # Residues pasted with tabs around their position numbers are no table.
    uncommented = _IGNORED.sub("", start)
    bare = re.fullmatch(r"[\sA-Z\d*.-]*|[\sa-z\d*.-]*", uncommented) and not re.search(r"\S\t\S", uncommented)
    if not bare and (rows := sheets.delimited_rows(text, file)):
        return Sheet(rows)
    return _checked([_bare(text, file)], file, job)


def read_file(path: Path, file: str, job: Job) -> list[Protein] | Sheet:
    job.stage(f"Reading {file}")
    content = read_bytes(path)
    if content.startswith(ZIP):
        return Sheet(sheets.workbook_rows(content, file))
    return _from_text(decode(content, file), file, job)


def from_records(records: Sequence[dict[str, str]], file: str, job: Job) -> list[Protein]:
    rows = (_protein(row["id"], row.get("description", ""), row["sequence"], file) for row in records)
    return _checked(rows, file, job)


def _proteins(content: list[Protein] | Sheet, file: str, columns: Columns | None, job: Job) -> list[Protein]:
    if isinstance(content, Sheet):
        return from_records(sheets.records(content.rows, file, columns or Columns(), labelled=False), file, job)
    return content


def named_files(paths: StrPath | Iterable[StrPath]) -> dict[Path, str]:
    """Each file once, a folder standing for its files, named as briefly as tells them apart."""
    files: list[Path] = []
    for path in as_paths(paths):
        with explained(f"read {path}", "Check the name and that you may open it."):
            inside = sorted(path.iterdir()) if path.is_dir() else None
        if inside is None:
            files.append(path)
        else:
            hidden = (".", "~$", "Thumbs.db", "desktop.ini")
            files += [file for file in inside if file.is_file() and not file.name.startswith(hidden)]
    if not files:
        raise CellocateError("There are no files to read. Choose a FASTA file.")
    files = list(dict.fromkeys(file.absolute() for file in files))
    names = [file.name for file in files]
    return {file: file.name if names.count(file.name) == 1 else str(file) for file in files}


def read_proteins(
    paths: StrPath | Iterable[StrPath], columns: Columns | None = None, job: Job | None = None
) -> list[Protein]:
    """Every record of the files, in order. One that cannot be predicted stays, with a note."""
    job = job or Job()
    proteins: list[Protein] = []
    for path, file in named_files(paths).items():
        proteins += _proteins(read_file(path, file, job), file, columns, job)
        if len(proteins) > MAX_PROTEINS:
            raise CellocateError(f"The files hold more than {MAX_PROTEINS:,} proteins, which is the limit.")
    return proteins


def parse_proteins(text: str, columns: Columns | None = None, job: Job | None = None) -> list[Protein]:
    job = job or Job()
    return _proteins(_from_text(text, PASTED, job), PASTED, columns, job)


def fasta_text(protein: Protein) -> str:
    lines = (protein.sequence[start : start + 60] for start in range(0, len(protein.sequence), 60))
    header = " ".join(f"{protein.id} {protein.description}".split())
    return "\n".join([f">{header}", *lines, ""])
