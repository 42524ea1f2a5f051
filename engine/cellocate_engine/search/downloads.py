"""What Cellocate can fetch into the user's own folder: BLAST+, DIAMOND and NCBI's protein databases."""

import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from cellocate_engine import home
from cellocate_engine.errors import CellocateError
from cellocate_engine.files import remove, scratch, size_text
from cellocate_engine.formats.tables import Table
from cellocate_engine.job import Job
from cellocate_engine.search import databases, programs

NCBI = "https://ftp.ncbi.nlm.nih.gov"
GITHUB = "https://github.com"
BLAST_VERSION, DIAMOND_VERSION = "2.17.0", "2.2.2"
PROGRAMS = {"blast": programs.BLAST, "diamond": programs.DIAMOND}

# For buttons, which show a size before any server has been asked.
USUAL_SIZES = {"blast": "about 140 to 280 MB", "diamond": "under 50 MB", "swissprot": "about 230 MB"}

_BUILDS = {
    ("Linux", "x86_64"): ("x64-linux", "linux64.tar.gz"),
    ("Linux", "aarch64"): ("aarch64-linux", ""),
    ("Darwin", "x86_64"): ("x64-macosx", "macos.tar.gz"),
    ("Darwin", "arm64"): ("aarch64-macosx", "macos.tar.gz"),
    ("Windows", "AMD64"): ("x64-win64", "windows.zip"),
    ("Windows", "ARM64"): ("x64-win64", "windows.zip"),  # run by Windows' emulation
}


@dataclass(frozen=True)
class Offer:
    name: str
    title: str
    urls: tuple[str, ...]
    download_bytes: int
    unpacked_bytes: int

    def __str__(self) -> str:
        download, unpacked = size_text(self.download_bytes), size_text(self.unpacked_bytes)
        return f"{self.title}: {download} to download, about {unpacked} on disk"


class _Entry(msgspec.Struct, rename="kebab"):
    version: str = ""
    dbname: str = ""
    dbtype: str = ""
    description: str = ""
    files: list[str] = []
    bytes_total: int = 0
    bytes_total_compressed: int = 0


def set_mirror(address: str) -> None:
    """A mirror stands in for both servers, with the same paths below it. Empty means the servers themselves."""
    address = address.strip().rstrip("/")
    if address and not re.match(r"https?://\S+$", address):
        raise CellocateError(f"The mirror address {address!r} must start with https:// or http://.")
    with home.changing_settings() as settings:
        settings.mirror = address


def _server(default: str) -> str:
    return home.settings().mirror or default


def catalogue(job: Job) -> list[Offer]:
    from cellocate_engine.search.fetching import fetch_small

    base = f"{_server(NCBI)}/blast/db"
    job.stage("Reading NCBI's catalogue")
    try:
        entries = msgspec.json.decode(fetch_small(f"{base}/blastdb-metadata-1-1.json", job), type=list[_Entry])
    except (msgspec.DecodeError, ValueError) as error:
        raise CellocateError(f"The catalogue at {base} cannot be read ({error}). Check the mirror address.") from error
    offers = [
        Offer(
            entry.dbname,
            entry.description or entry.dbname,
            tuple(f"{base}/{address.rpartition('/')[2]}" for address in entry.files),  # listed as ftp://
            entry.bytes_total_compressed or entry.bytes_total,
            entry.bytes_total,
        )
        for entry in entries
        if entry.version == "1.1" and entry.dbtype.lower() == "protein" and re.fullmatch(r"\w[\w.-]*", entry.dbname)
    ]
    return sorted(offers, key=lambda offer: offer.download_bytes)


def catalogue_table(offers: list[Offer]) -> Table:
    rows = [(offer.name, offer.title, offer.download_bytes / 1e9, offer.unpacked_bytes / 1e9) for offer in offers]
    return Table.from_rows(("name", "title", "download (GB)", "on disk (GB)"), rows)


def _program_url(name: str) -> str:
    blast, diamond = _BUILDS.get((platform.system(), platform.machine()), ("", ""))
    if name == "blast" and blast:
        return f"{_server(NCBI)}/blast/executables/blast+/{BLAST_VERSION}/ncbi-blast-{BLAST_VERSION}+-{blast}.tar.gz"
    if name == "diamond" and diamond:
        return f"{_server(GITHUB)}/bbuchfink/diamond/releases/download/v{DIAMOND_VERSION}/diamond-{diamond}"
    raise CellocateError(
        f"{PROGRAMS[name]} publishes no build for {platform.system()} on {platform.machine()}. "
        "Install it with your package manager."
    )


def find_offer(name: str, job: Job) -> Offer:
    from cellocate_engine.search.fetching import remote_size

    if name in PROGRAMS:
        job.stage(f"Asking for the size of {PROGRAMS[name]}")
        size = remote_size(url := _program_url(name), job)
        return Offer(name, PROGRAMS[name], (url,), size, 4 * size)
    offers = {offer.name: offer for offer in catalogue(job)}
    if name not in offers:
        raise CellocateError(
            f"There is nothing called {name} to download. Choose from {', '.join([*PROGRAMS, *offers])}."
        )
    return offers[name]


@contextmanager
def _installing_program(name: str, job: Job) -> Iterator[Path]:
    target, main = home.folder("programs") / name, programs.MAIN_PROGRAM[PROGRAMS[name]]
    with scratch(target.parent) as folder:
        yield folder / "unpacked"
        program = next((path for path in folder.rglob(f"{main}*") if path.name in (main, f"{main}.exe")), None)
        if not program:
            raise CellocateError(f"The download holds no {main}. Check the mirror address.")
        for path in program.parent.iterdir():
            path.chmod(0o755)
        programs.version(program, job)  # one that cannot run here is not installed
        remove(target)
        (program.parent.parent if name == "blast" else program.parent).rename(target)


def install(offer: Offer, job: Job) -> None:
    from filelock import FileLock, Timeout

    from cellocate_engine.search import fetching

    if offer.name not in PROGRAMS:
        programs.require_program("blastdbcmd")
    parts = home.folder("downloads", offer.name)
    installing = _installing_program(offer.name, job) if offer.name in PROGRAMS else databases.installing(offer.name)
    try:
        with FileLock(parts.with_name(f"{offer.name}.lock"), timeout=0), installing as folder:
            fetched = sum(path.stat().st_size for path in parts.iterdir())
            fetching.check_space(parts, offer.download_bytes + offer.unpacked_bytes - fetched)
            job.stage(f"Downloading {offer.name} (MB)", offer.download_bytes // fetching.MEGABYTE)
            archives = [fetching.download(url, parts, offer.name != "diamond", job) for url in offer.urls]
            job.stage(f"Unpacking {offer.name}", len(archives))
            for archive in archives:
                fetching.unpack(archive, folder, job)
                job.advance()
    except Timeout as error:
        raise CellocateError(f"Another copy of Cellocate is downloading {offer.name}. Let it finish.") from error
    remove(parts)
