"""From a file to its bytes and text, within limits."""

import gzip
import io
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from cellocate_engine.errors import CellocateError, explained
from cellocate_engine.files import size_text

MAX_INPUT_BYTES = 1_000_000_000

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # by preference: protein files have no language to judge by

ZIP = b"PK\x03\x04"
_SAVE_AS_TEXT = "Save the sequences as plain text in FASTA format."
_FOREIGN = {
    b"%PDF": f"a PDF document. {_SAVE_AS_TEXT}",
    b"{\\rtf": f"a rich text (RTF) document. {_SAVE_AS_TEXT}",
    b"\xd0\xcf\x11\xe0": "an old Word or Excel document. Save it as plain text in FASTA format, or as XLSX.",
    b"BZh": "packed with bzip2. Unpack it first; only gzip is read directly.",
    b"\xfd7zXZ": "packed with xz. Unpack it first; only gzip is read directly.",
}
_BLAST_ENDINGS = {f".{kind}{part}" for kind in "pn" for part in ("in", "hr", "sq", "al", "db", "ot", "tf", "to")}


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() in _BLAST_ENDINGS - {".pdb"}:
        raise CellocateError(
            f"{path.name} is part of a BLAST database. Add it under Databases, and open a FASTA file here."
        )
    with explained(f"read {path}", "Check the name and that you may open it."), path.open("rb") as stream:
        try:
            source = gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(b"\x1f\x8b") else stream
            return read_within(source, MAX_INPUT_BYTES, path.name)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise CellocateError(
                f"{path.name} is a damaged or incomplete gzip file. Download or copy it again."
            ) from error


def read_within(stream: io.BufferedIOBase, limit: int, name: str) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(1 << 20):
        content.write(piece)
        if content.tell() > limit:
            raise CellocateError(f"{name} holds more than {size_text(limit)}, which is the limit. Split it.")
    return content.getvalue()


def decode(content: bytes, name: str) -> str:
    for signature, kind in _FOREIGN.items():
        if content.startswith(signature):
            raise CellocateError(f"{name} is {kind}")
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100)
    match = min(matches, key=lambda found: _ENCODINGS.index(found.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise CellocateError(f"{name} is not a text file. {_SAVE_AS_TEXT}")
    return text


def plain_lines(text: str) -> str:
    """One kind of line end, and none of the marks that joining or editing files leaves in them."""
    for old, new in (("\r\n", "\n"), ("\r", "\n"), ("\ufeff", ""), ("\x1a", "")):
        if old[0] in text:  # far quicker than a replacement that finds nothing
            text = text.replace(old, new)
    return text
