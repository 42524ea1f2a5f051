"""Finished profiles, embeddings and families, kept so that nothing is computed twice."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from cellocate_engine import home
from cellocate_engine.errors import CellocateError
from cellocate_engine.files import remove

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Cache:
    """Values by sequence. The namespace holds all else that a value depends on. Use from one thread."""

    def __init__(self, namespace: str) -> None:
        self._namespace = namespace
        self._path = home.folder("cache") / "cache.sqlite"
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def get(self, sequence: str) -> bytes | None:
        key = self._key(sequence)
        for value, checksum in self._execute("SELECT value, checksum FROM entries WHERE key = ?", key):
            if isinstance(value, bytes) and zlib.crc32(key + value) == checksum:
                return value
        return None

    def put(self, sequence: str, value: bytes) -> None:
        key = self._key(sequence)
        self._execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", key, value, zlib.crc32(key + value))

    def _key(self, sequence: str) -> bytes:
        return hashlib.blake2b(f"{self._namespace}\n{sequence}".encode(), digest_size=16).digest()

    def _connect(self) -> sqlite3.Connection:
        from filelock import FileLock

        if not self._connection:
            # SQLite does not wait its turn when two processes switch a new file to WAL.
            with FileLock(self._path.with_suffix(".lock")):
                self._connection = sqlite3.connect(self._path, timeout=60, isolation_level=None)
                self._connection.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                    "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER)"
                )
        return self._connection

    def _execute(self, statement: str, *values: object, may_reset: bool = True) -> list[Any]:
        try:
            return self._connect().execute(statement, values).fetchall()
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            self.close()
            if may_reset and getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGED:
                for path in self._path.parent.glob("cache.sqlite*"):
                    remove(path)
                return self._execute(statement, *values, may_reset=False)
            raise CellocateError(
                f"Cannot use the cache in {self._path.parent}: {error}. Free some disk space there, "
                "or set CELLOCATE_HOME to another folder. What has finished is kept."
            ) from error


def _files() -> Iterator[Path]:
    return (path for path in home.folder("cache").rglob("*") if path.is_file())


def cache_size() -> int:
    total = 0
    for path in _files():
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def clear_cache() -> None:
    # Emptied, not deleted: another copy of the app may have it open.
    with closing(Cache("")) as cache:
        for statement in ("DELETE FROM entries", "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"):
            cache._execute(statement)
    for index in home.folder("cache").glob("*.dmnd"):
        remove(index)
