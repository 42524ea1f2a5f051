"""The container of models and saved results: a zip of a typed JSON manifest and numeric arrays."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import msgspec
import numpy as np

from cellocate_engine.errors import CellocateError, explained
from cellocate_engine.files import StrPath, replacing, size_text
from cellocate_engine.residues import Array
from cellocate_engine.version import __version__

Stored = TypeVar("Stored")

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2_000_000_000
_MANIFEST = "manifest.json"
_HEADER = "header.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, msgspec.DecodeError, EOFError, KeyError, RuntimeError, ValueError)


class Header(msgspec.Struct, frozen=True):
    """Small, so that lists of files are quick to show."""

    kind: str
    format_version: int
    written_by: str = ""
    title: str = ""


def require(condition: object, what: str) -> None:
    """For the checks that stored objects run on themselves when they are loaded."""
    if not condition:
        raise ValueError(what)


def save(content: object, kind: str, title: str, target: Path, inputs: Iterable[StrPath] = ()) -> None:
    arrays: dict[str, Array] = {}

    def name_array(array: Array) -> str:
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = np.ascontiguousarray(array)
        return name

    manifest = msgspec.json.encode(content, enc_hook=name_array)
    if len(manifest) + sum(array.nbytes for array in arrays.values()) > MAX_UNPACKED_BYTES - 1e6:
        raise CellocateError(f"The {kind} is over the limit of {size_text(MAX_UNPACKED_BYTES)} and cannot be saved.")
    with replacing(target, inputs) as draft, zipfile.ZipFile(draft, "w") as archive:

        def add(name: str, data: bytes) -> None:
            # A fixed date, so that the same content is the same file.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, compresslevel=1)

        add(_HEADER, msgspec.json.encode(Header(kind, FORMAT_VERSION, __version__, title)))
        add(_MANIFEST, manifest)
        for name, array in arrays.items():
            np.save(stream := io.BytesIO(), array, allow_pickle=False)
            add(name, stream.getvalue())


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), "unknown packing")
    with archive.open(member) as stream:
        # No more than the size that it declares, which has been checked.
        return stream.read(member.file_size + 1)


def _array(content: bytes) -> Array:
    stream = io.BytesIO(content)
    try:
        require(np.lib.format.read_magic(stream) == (1, 0), "unknown array format")
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    except (TokenError, SyntaxError, TypeError) as error:
        raise ValueError("unreadable array") from error
    require(dtype.kind in "bif" and dtype.itemsize <= 8 and not fortran_order, "an array is not numeric")
    require(math.prod(shape) * dtype.itemsize == len(content) - stream.tell(), "an array has the wrong size")
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)


@contextmanager
def _opened(path: Path, noun: str) -> Iterator[tuple[zipfile.ZipFile, Header]]:
    with explained(f"read {path}", "Check the name and that you may open it."), path.open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise CellocateError(
                        f"{path.name} unpacks to more than the limit of {size_text(MAX_UNPACKED_BYTES)}."
                    )
                header = msgspec.json.decode(_member(archive, _HEADER), type=Header)
                if header.format_version > FORMAT_VERSION:
                    raise CellocateError(
                        f"{path.name} was saved by a newer Cellocate ({header.written_by}). Update to open it."
                    )
                require(header.format_version == FORMAT_VERSION, "unknown format version")
                yield archive, header
        except (*_DAMAGE, OSError) as error:
            raise CellocateError(
                f"{path.name} is damaged or is not a Cellocate {noun} ({str(error)[:150]}). Get a fresh copy of it."
            ) from error


def read_header(path: Path, noun: str) -> Header:
    with _opened(path, noun) as (_, header):
        return header


def load(path: Path, kind: str, shape: type[Stored]) -> Stored:
    with _opened(path, kind) as (archive, header):
        if header.kind != kind:
            raise CellocateError(f"{path.name} holds a Cellocate {header.kind[:20]}, not a {kind}.")
        unread = set(archive.namelist())

        def read_array(_: type, name: Any) -> Array:
            require(isinstance(name, str) and name in unread, "an array is missing")
            unread.remove(name)  # each once, or a small file could claim any amount of memory
            return _array(_member(archive, name))

        return msgspec.json.decode(_member(archive, _MANIFEST), type=shape, dec_hook=read_array)
