"""What a result was made from, kept with it."""

import datetime
import platform
from collections.abc import Iterable
from importlib.metadata import version

import msgspec

from cellocate_engine.search import programs
from cellocate_engine.search.profiles import Profiles, Searched, Source
from cellocate_engine.version import __version__


class Record(msgspec.Struct, frozen=True):
    created: str
    inputs: tuple[str, ...]
    settings: dict[str, str]
    versions: dict[str, str]
    profiles: Profiles | None = None

    @property
    def about(self) -> dict[str, str]:
        return {"Created": self.created, "Input": ", ".join(self.inputs)} | self.settings | self.versions


def new_record(inputs: Iterable[str], settings: dict[str, str], source: Source | None) -> Record:
    versions = {"Cellocate": __version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "scikit-learn", "onnxruntime")}
    if isinstance(source, Searched):
        for package in (programs.BLAST, programs.DIAMOND)[: 1 + (source.way == "fast")]:
            versions[package] = programs.version(programs.require_program(programs.MAIN_PROGRAM[package]))
    return Record(
        datetime.datetime.now().isoformat(sep=" ", timespec="seconds"),
        tuple(inputs),
        settings | ({"Profiles": str(source)} if source else {}),
        versions,
        source.request if source else None,
    )
