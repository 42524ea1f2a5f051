"""Writes that happen whole or not at all, and scratch space that outlives no run."""

import os
import platform
import shutil
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from cellocate_engine.errors import CellocateError, explained

StrPath = str | os.PathLike[str]

# The name tells which process on which PC owns it, so a killed run's leftovers can be told from live work.
_PREFIX = f".cellocate-{zlib.crc32(platform.node().encode()):x}-"


def as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def sweep(folder: Path) -> None:
    """Removes what killed runs left in a folder."""
    for path in folder.glob(f"{_PREFIX}*"):
        owner = path.name.removeprefix(_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            remove(path)


@contextmanager
def _temporary(folder: Path) -> Iterator[Path]:
    path = folder / f"{_PREFIX}{os.getpid()}-{uuid.uuid4().hex[:8]}"
    try:
        yield path
    finally:
        remove(path)


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    parent = parent or Path(tempfile.gettempdir())
    with explained(f"work in {parent}", "Free some disk space there."), _temporary(parent) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def check_target(target: Path, inputs: Iterable[StrPath] = ()) -> None:
    """Refuses, before any work is done, a target that cannot or must not be written."""
    if not target.parent.is_dir():
        raise CellocateError(f"Cannot write {target}: the folder {target.parent} does not exist. Create it first.")
    if not target.exists():
        return
    if any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise CellocateError(f"{target} is one of the inputs. Choose another name for the output.")
    if not target.is_file():
        raise CellocateError(f"Cannot write {target}: it is not an ordinary file. Choose another name.")
    if not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise CellocateError(f"Cannot write {target}: it is read-only. Choose another name.")


@contextmanager
def replacing(target: Path, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Yields a path to write; it takes the target's place only once it is complete and on disk."""
    advice = "Close it if another program has it open, free some disk space, or choose another place."
    with explained(f"write {target}", advice):
        check_target(target, inputs)
        target = target.resolve()
        sweep(target.parent)
        with _temporary(target.parent) as draft:
            yield draft
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_text(target: Path, pieces: Iterable[str], inputs: Iterable[StrPath] = ()) -> None:
    with replacing(target, inputs) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        for piece in pieces:
            stream.write(piece)


def size_text(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6)):
        if size >= scale:
            return f"{size / scale:,.{1 if size < 10 * scale else 0}f} {unit}"
    return f"{size / 1e3:.0f} kB"
