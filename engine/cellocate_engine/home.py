"""The user's own folder, and the settings kept in it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import platformdirs

from cellocate_engine.errors import explained
from cellocate_engine.files import sweep, write_text


def folder(*parts: str) -> Path:
    root = os.environ.get("CELLOCATE_HOME") or platformdirs.user_data_dir("Cellocate", appauthor=False)
    path = Path(root, *parts).absolute()
    with explained(f"create {path}", "Set CELLOCATE_HOME to a folder that you can write to."):
        path.mkdir(parents=True, exist_ok=True)
    return path


def log_file() -> Path:
    return folder() / "cellocate.log"


def tidy() -> None:
    """Removes what killed runs left behind."""
    for place in (Path(tempfile.gettempdir()), folder(), *folder().glob("*/")):
        sweep(place)


class Settings(msgspec.Struct):
    format_version: int = 1
    databases: list[str] = []
    program_folder: str = ""
    mirror: str = ""
    window: dict[str, str] = {}


def _settings_file() -> Path:
    return folder() / "settings.json"


def _stored_settings() -> Settings | None:
    try:
        return msgspec.json.decode(_settings_file().read_bytes(), type=Settings)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def settings() -> Settings:
    return _stored_settings() or Settings()


@contextmanager
def changing_settings() -> Iterator[Settings]:
    """Reads, lends and writes the settings under a lock, so that two copies of the app lose no change."""
    from filelock import FileLock

    path = _settings_file()
    with explained(f"write {path}", "Free some disk space there."), FileLock(path.with_suffix(".lock")):
        current = _stored_settings()
        if current is None and path.exists():
            path.replace(path.with_suffix(".damaged"))
        current = current or Settings()
        yield current
        write_text(path, [msgspec.json.format(msgspec.json.encode(current)).decode()])
