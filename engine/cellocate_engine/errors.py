"""Errors that a user can act on, and the log for those that they cannot."""

import datetime
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path


class CellocateError(Exception):
    """A problem whose message names the cause and the way out."""


class Cancelled(CellocateError):
    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


class SetupNeeded(CellocateError):
    """A program or a database is missing, and the Databases page can get it."""


class WeightsUnavailable(CellocateError):
    """The language model's weights are not on this PC and could not be fetched."""


@contextmanager
def explained(action: str, advice: str) -> Iterator[None]:
    """Turns the system's refusal of `action` (missing file, full disk, no permission) into a message."""
    try:
        yield
    except OSError as error:
        raise CellocateError(f"Cannot {action}: {error.strerror or error}. {advice}") from error


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few names, for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def log_unexpected(error: BaseException, log: Path) -> str:
    """Appends the traceback to the log and returns it."""
    details = "".join(traceback.format_exception(error))
    # A full disk must not hide the first error behind a second.
    with suppress(OSError), log.open("a", encoding="utf-8", errors="replace") as stream:
        stream.write(f"{datetime.datetime.now().isoformat(timespec='seconds')}\n{details}\n")
    return details
