"""Finding BLAST+ and DIAMOND, and running them so that none is ever left behind."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

from cellocate_engine import home
from cellocate_engine.errors import CellocateError, SetupNeeded, explained
from cellocate_engine.files import StrPath
from cellocate_engine.job import POLL_SECONDS, Job

BLAST, DIAMOND = "BLAST+", "DIAMOND"
MAIN_PROGRAM = {BLAST: "psiblast", DIAMOND: "diamond"}
_MISSING_DLL = 0xC0000135


class ProgramFailed(CellocateError):
    pass


def usual_folders() -> list[Path]:
    windows = Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "NCBI").glob("blast-*/bin")
    conda = [Path.home() / name / "bin" for name in ("miniforge3", "miniconda3", "anaconda3")]
    unix = map(Path, ("/usr/local/ncbi/blast/bin", "/opt/homebrew/bin", "/usr/local/bin"))
    return [*sorted(windows, reverse=True), *unix, *conda]


def _in(folders: Sequence[StrPath], name: str) -> Path | None:
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return Path(found).absolute() if found else None


def find_program(name: str) -> Path | None:
    chosen = home.settings().program_folder
    downloaded = home.folder("programs")
    own = [chosen] if chosen else []
    folders: list[StrPath] = [
        *own,
        downloaded / "blast" / "bin",
        downloaded / "diamond",
        *os.get_exec_path(),
        *usual_folders(),
    ]
    return _in(folders, name)


def require_program(name: str) -> Path:
    if path := find_program(name):
        return path
    package, key = (DIAMOND, "diamond") if name == "diamond" else (BLAST, "blast")
    raise SetupNeeded(
        f"{package} was not found (looked for {name}). On the Databases page, download it or choose its "
        f"folder; or run: cellocate databases download {key}"
    )


def choose_program_folder(folder: StrPath) -> None:
    for place in (Path(folder), Path(folder, "bin")):
        if any(_in([place], name) for name in MAIN_PROGRAM.values()):
            with home.changing_settings() as settings:
                settings.program_folder = str(place.absolute())
            return
    raise CellocateError(f"Neither psiblast nor diamond is in {folder}. Choose the bin folder of BLAST+.")


def _environment() -> dict[str, str]:
    environment = os.environ | {"BLAST_USAGE_REPORT": "false"}
    environment.pop("ADAPTIVE_CBS", None)  # it would change the profiles without changing their cache key
    if getattr(sys, "frozen", False):  # the bundle's libraries are not the program's
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
        environment = {name: value for name, value in environment.items() if value or name != "LD_LIBRARY_PATH"}
    return environment


@cache
def _dies_with_us() -> list[str]:
    """On Linux the kernel can end a child even when this process is killed outright."""
    prefix = [shutil.which("setpriv", path="/usr/bin:/bin") or "", "--pdeathsig", "KILL"]
    works = prefix[0] and subprocess.run([*prefix, "/bin/true"], capture_output=True, check=False).returncode == 0
    return prefix if works else []


@contextmanager
def started(
    command: Sequence[StrPath], job: Job, folder: Path | None = None, feed: IO[bytes] | None = None
) -> Iterator["subprocess.Popen[bytes]"]:
    """Starts a program. On leaving, waits for it, and raises with its own words if it failed."""
    name = Path(command[0]).stem
    with tempfile.TemporaryFile() as errors:
        with explained(f"start {command[0]}", "Install it again."):
            process = subprocess.Popen(
                [*_dies_with_us(), *command],
                cwd=folder,
                env=_environment(),
                stdin=feed or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        with process:
            try:
                yield process
                _output(process, job)
            finally:
                process.kill()
        job.check()
        if process.returncode:
            errors.seek(0)
            lines = errors.read().decode(errors="replace").splitlines()
            said = " ".join([line.strip() for line in lines if line.strip() and "Warning" not in line][-3:])
            if process.returncode == _MISSING_DLL:
                said = "Install Microsoft's Visual C++ Redistributable"
            raise ProgramFailed(f"{name} stopped with status {process.returncode}: {said[-400:] or 'no message'}")


def _output(process: "subprocess.Popen[bytes]", job: Job) -> bytes:
    while process.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=POLL_SECONDS)[0]
        job.check()
    return b""


def run(command: Sequence[StrPath], job: Job, folder: Path | None = None, feed: IO[bytes] | None = None) -> str:
    with started(command, job, folder, feed) as process:
        output = _output(process, job)
    return output.decode(errors="replace")


def version(program: Path, job: Job | None = None) -> str:
    text = run([program, "version" if program.stem == "diamond" else "-version"], job or Job())
    match = re.search(r"\d+\.\d+[.\d]*", text)
    return match[0] if match else "unknown"


def program_status(package: str) -> tuple[bool, str]:
    """Whether BLAST+ or DIAMOND can be used, and a line that says which one or why not."""
    if not (path := find_program(MAIN_PROGRAM[package])):
        return False, "not found"
    try:
        return True, f"{version(path)} in {path.parent}"
    except CellocateError as error:
        return False, str(error)
