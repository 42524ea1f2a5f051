"""BLAST databases: finding, checking, building and remembering them."""

import configparser
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from cellocate_engine import home
from cellocate_engine.errors import CellocateError, explained, some
from cellocate_engine.files import StrPath, remove, scratch, write_text
from cellocate_engine.formats.names import file_names
from cellocate_engine.formats.tables import Table
from cellocate_engine.job import Job
from cellocate_engine.search.programs import ProgramFailed, require_program, run

_ENDING = re.compile(r"\.[pn](?:in|hr|sq|al|db|ot|tf|to|os|og|js|pd|pi|sd|si|ni|nd|hd|hi|xm)$")
_VOLUME = re.compile(r"\.\d{2,3}$")


@dataclass(frozen=True)
class Database:
    path: Path  # without an ending
    title: str
    proteins: int
    residues: int
    date: str
    identity: str  # changes whenever the content may have

    @property
    def argument(self) -> str:
        return quoted(self.path)


def quoted(path: Path) -> str:
    """BLAST splits a path at its spaces unless the argument itself holds quotes."""
    return f'"{path}"'


def _part(base: Path, ending: str) -> Path:
    return base.with_name(base.name + ending)


def _exists(base: Path, kind: str = "p") -> bool:
    return bool(base.name) and any(os.path.isfile(_part(base, f".{kind}{end}")) for end in ("al", "in"))  # noqa: PTH113


def _whole(base: Path) -> Path:
    """From one volume to the database that it belongs to."""
    whole = base.with_name(_VOLUME.sub("", base.name) or base.name)
    return whole if _part(whole, ".pal").exists() else base


def _bases_in(folder: Path) -> list[Path]:
    return sorted({_whole(path.with_suffix("")) for ending in ("pin", "pal") for path in folder.glob(f"*.{ending}")})


def search_folders() -> list[Path]:
    """Where BLAST+ itself would look."""
    listed = [os.environ.get("BLASTDB", "")]
    places = [".", str(Path.home()), os.environ.get("NCBI", "."), os.environ.get("SYSTEMROOT", "/etc")]
    for path in (Path(place, name) for place in places for name in (".ncbirc", "ncbi.ini")):
        config = configparser.ConfigParser(strict=False, interpolation=None, allow_no_value=True)
        with suppress(configparser.Error, UnicodeError):
            config.read(path)
            listed.append(config.get("BLAST", "BLASTDB", fallback="") or "")
    return [Path(folder.strip('"')).expanduser() for text in listed for folder in text.split(os.pathsep) if folder]


def known_paths() -> list[Path]:
    # Hidden folders are downloads and builds that have not finished.
    own = [base for folder in sorted(home.folder("databases").glob("[!.]*/")) for base in _bases_in(folder)]
    return list(dict.fromkeys([*map(Path, home.settings().databases), *own]))


def _locate(choice: StrPath) -> Path:
    path = Path(choice).expanduser().absolute()
    stems = [path, path.with_name(_ENDING.sub("", path.name) or path.name)] if path.name else []
    named = [base for base in known_paths() if base.name == str(choice)]
    if len(named) > 1 and not _exists(path):
        raise CellocateError(f"Several databases are called {choice}: {some(list(map(str, named)))}. Give its path.")
    candidates = [*stems, *named, *(folder / choice for folder in search_folders())]
    if base := next(filter(_exists, candidates), None):
        base = _whole(base)
        volumes = [other for other in _bases_in(base.parent) if _VOLUME.sub("", other.name) == base.stem]
        if _VOLUME.search(base.name) and len(volumes) > 1:
            raise CellocateError(f"{base.name} is one volume, and {base.stem}.pal is missing. Download it again.")
        return base
    if path.is_dir() and (bases := _bases_in(path)):
        if len(bases) > 1:
            raise CellocateError(f"{path} holds several databases: {some([b.name for b in bases])}. Choose one.")
        return bases[0]
    if any(_exists(base, "n") for base in candidates) or (path.is_dir() and any(path.glob("*.nin"))):
        raise CellocateError(f"{choice} is a nucleotide database. Profiles need a protein one, such as Swiss-Prot.")
    if path.is_file():
        raise CellocateError(f"{path.name} is not a BLAST database. If it is a FASTA file, build a database from it.")
    raise CellocateError(
        f"There is no protein BLAST database at {next(iter(named), choice)}. "
        "If it was moved, add it from its new place."
    )


def open_database(choice: StrPath) -> Database:
    """From a known name, a folder, or any one of its files. Checks that it is whole."""
    base = _locate(choice)
    advice = "Download or build it again."
    try:
        info = run([require_program("blastdbcmd"), "-db", quoted(base), "-dbtype", "prot", "-info"], Job())
    except ProgramFailed as error:
        raise CellocateError(f"The database {base} is damaged or lacks a volume. {advice} ({error})") from error
    facts = re.search(r"Database: (.*?)\s+([\d,]+) sequences; ([\d,]+) total.*?Date: (.*?\d{4})", info, re.DOTALL)
    if not facts:
        raise CellocateError(f"BLAST+ cannot describe the database {base}. {advice}")
    proteins, residues = (int(number.replace(",", "")) for number in facts.group(2, 3))
    digest = hashlib.blake2b(facts[0].encode(), digest_size=12)
    for volume in info.partition("Volumes:")[2].strip().splitlines():
        for ending in (".pin", ".phr", ".psq"):
            # The name is taken from our own path where possible: BLAST+ prints it in the system's encoding.
            beside = base.with_name(Path(volume.strip()).name + ending)
            path = beside if beside.exists() else Path(volume.strip() + ending)
            with explained(f"read {path.name}, a part of the database {base}", advice):
                stat = path.stat()
            digest.update(f"{stat.st_size} {stat.st_mtime_ns}".encode())
    if (alias := _part(base, ".pal")).exists():
        digest.update(alias.read_bytes())
    elif _part(base, ".psq").stat().st_size < residues:
        raise CellocateError(f"{base.name}.psq is cut short. {advice}")
    return Database(base, " ".join(facts[1].split()), proteins, residues, facts[4], digest.hexdigest())


def known_databases() -> dict[Path, Database | CellocateError]:
    checked: dict[Path, Database | CellocateError] = {}
    for path in known_paths():
        try:
            checked[path] = open_database(path)
        except CellocateError as error:
            checked[path] = error
    return checked


def database_table() -> Table:
    rows = [
        (path.name, found.title, found.proteins, found.residues, found.date, "OK", str(path))
        if isinstance(found, Database)
        else (path.name, "", None, None, "", str(found), str(path))
        for path, found in known_databases().items()
    ]
    return Table.from_rows(("name", "title", "proteins", "residues", "date", "health", "path"), rows)


def add_database(choice: StrPath) -> Database:
    database = open_database(choice)
    if database.path not in known_paths():
        with home.changing_settings() as settings:
            settings.databases.append(str(database.path))
    return database


def find_databases(folder: StrPath | None = None, job: Job | None = None) -> list[Database]:
    """Adds those in a folder and its subfolders, or else those where BLAST+ would look."""
    job = job or Job()
    added = []
    for place in [Path(folder), *Path(folder).glob("*/")] if folder else search_folders():
        for base in _bases_in(place.absolute()):
            job.check()
            try:
                if base not in known_paths():
                    added.append(add_database(base))
            except CellocateError as error:
                job.tell(str(error))
    return added


def is_own(path: Path) -> bool:
    """Whether Cellocate built or downloaded it, so that removing it deletes its files."""
    return path.parent.parent == home.folder("databases")


def remove_database(choice: StrPath) -> None:
    matches = [path for path in known_paths() if str(choice) == path.name or Path(choice).absolute() == path]
    if len(matches) != 1:
        problem = "names several databases; give its path" if matches else "is not in the list of databases"
        raise CellocateError(f"{choice} {problem}.")
    with home.changing_settings() as settings:
        settings.databases = [path for path in settings.databases if Path(path) != matches[0]]
    if is_own(matches[0]):
        remove(matches[0].parent)


@contextmanager
def installing(name: str) -> Iterator[Path]:
    """Yields a folder to fill. It joins the list only once BLAST+ can open the database in it."""
    target = home.folder("databases") / name
    if target.exists():
        raise CellocateError(f"There is already a database called {name}. Remove it first.")
    with scratch(target.parent) as folder:
        yield folder
        open_database(folder / name)
        folder.rename(target)


def build_database(fasta: StrPath, name: str = "", job: Job | None = None) -> Database:
    from cellocate_engine.formats.proteins import read_proteins

    job = job or Job()
    title = name or Path(Path(fasta).name.removesuffix(".gz")).stem
    [name] = file_names([title])
    proteins = [protein for protein in read_proteins(fasta, job=job) if protein.usable]
    if not proteins:
        raise CellocateError(f"{Path(fasta).name} holds no protein long enough for a database.")
    job.stage(f"Building {name}")
    with installing(name) as folder:
        source = folder / "input.fasta"
        ids = (protein.id.encode("ascii", "replace").decode() for protein in proteins)
        write_text(source, (f">{i}\n{protein.sequence}\n" for i, protein in zip(ids, proteins, strict=True)))
        # Format 4 needs no memory map, which fails on Windows and on network drives.
        options = ["-dbtype", "prot", "-blastdb_version", "4", "-title", name, "-out", name]
        with source.open("rb") as feed:
            run([require_program("makeblastdb"), *options], job, folder, feed)
        source.unlink()
    return open_database(home.folder("databases", name) / name)
