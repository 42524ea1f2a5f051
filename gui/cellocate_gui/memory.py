"""What the window remembers between starts: layout, folders and choices."""

from contextlib import suppress

from cellocate_engine import home
from cellocate_engine.errors import CellocateError

remembered: dict[str, str] = {}


def load() -> None:
    remembered.clear()
    with suppress(CellocateError):  # the pages say what is wrong with the folder
        remembered.update(home.settings().window)


def save() -> None:
    with suppress(CellocateError), home.changing_settings() as settings:  # a full disk must not stop closing
        settings.window = dict(remembered)
