"""Downloads that resume and are verified, and unpacking that stays inside its folder."""

import gzip
import hashlib
import re
import shutil
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

import requests

from cellocate_engine.errors import CellocateError, explained
from cellocate_engine.files import size_text
from cellocate_engine.job import POLL_SECONDS, Job

Result = TypeVar("Result")

ATTEMPTS = 5
FIRST_PAUSE_SECONDS = 1.0
MEGABYTE = 10**6
_TIMEOUT_SECONDS = 30
_MAX_UNPACKED_RATIO = 200
_ADVICE = "Check the connection, the proxy settings or the mirror address, then try again: the download resumes."


def _request(method: str, url: str, start: int = 0) -> requests.Response:
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    response = requests.request(method, url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS)
    if response.status_code >= 400 and response.status_code != 416:
        response.close()
        if response.status_code < 500 and response.status_code not in (408, 429):
            raise CellocateError(
                f"The server answered {response.status_code} {response.reason} for {url}. "
                "Check the mirror address, or install it by hand."
            )
        response.raise_for_status()
    return response


def _retrying(url: str, attempt: Callable[[], Result], job: Job) -> Result:
    """Tries again after a pause. An attempt that moved the job on does not count against the limit."""
    failures, furthest = 0, job.progress.done
    while True:
        try:
            return job.run(attempt)
        except requests.RequestException as error:
            failures = 1 if job.progress.done > furthest else failures + 1
            furthest = max(furthest, job.progress.done)
            if failures == ATTEMPTS or isinstance(error, ValueError):  # a malformed address will not mend
                response = error.response
                cause = type(error).__name__ if response is None else f"{response.status_code} {response.reason}"
                raise CellocateError(f"Cannot download {url} ({cause}). {_ADVICE}") from error
        resume_at = time.monotonic() + FIRST_PAUSE_SECONDS * 2 ** (failures - 1)
        while time.monotonic() < resume_at:
            job.check()
            time.sleep(POLL_SECONDS)


def fetch_small(url: str, job: Job) -> bytes:
    def attempt() -> bytes:
        with _request("GET", url) as response:
            return response.content

    return _retrying(url, attempt, job)


def remote_size(url: str, job: Job) -> int:
    """0 where the server does not say."""

    def attempt() -> int:
        with _request("HEAD", url) as response:
            return int(response.headers.get("Content-Length", 0))

    return _retrying(url, attempt, job)


def check_space(folder: Path, needed: int) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise CellocateError(
            f"This needs {size_text(needed)} in {folder}, and only {size_text(free)} is free. "
            "Free some space, or set CELLOCATE_HOME to a larger disk."
        )


def _published_md5(url: str, job: Job) -> str:
    if not (match := re.match(rb"\s*([0-9a-fA-F]{32})\b", fetch_small(f"{url}.md5", job))):
        raise CellocateError(f"{url}.md5 is not a checksum. {_ADVICE}")
    return match[1].decode().lower()


def _md5(path: Path, job: Job) -> str:
    digest = hashlib.md5(usedforsecurity=False)
    with path.open("rb") as stream:
        while piece := stream.read(MEGABYTE):
            job.check()
            digest.update(piece)
    return digest.hexdigest()


def download(url: str, folder: Path, has_checksum: bool, job: Job) -> Path:
    """Goes on from any part already in `folder`. Progress is counted in megabytes."""
    checksum = _published_md5(url, job) if has_checksum else ""
    # Named by its checksum, so that a part of last week's release is never continued with this week's.
    name = re.sub(r"[^\w.+-]", "_", url.rpartition("/")[2])
    path, done_before = folder / f"{checksum or zlib.crc32(url.encode())}-{name}", job.progress.done

    def attempt() -> None:
        with _request("GET", url, path.stat().st_size if path.exists() else 0) as response:
            if response.status_code == 416:  # nothing is left to fetch
                return
            with path.open("ab" if response.status_code == 206 else "wb") as stream:
                for piece in response.iter_content(1 << 16):
                    job.check()  # first: a cancelled download may wake up after its successor has begun
                    stream.write(piece)
                    job.advance(done_before + stream.tell() // MEGABYTE - job.progress.done)

    with explained(f"write {path}", "Free some disk space, then try again: the download resumes."):
        for _ in range(2):
            _retrying(url, attempt, job)
            if not checksum or _md5(path, job) == checksum:
                return path
            path.unlink()
    raise CellocateError(f"{name} arrived damaged twice: its checksum does not match. Try later, or use a mirror.")


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Ordinary files only: links and devices are passed over."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            yield from ((entry.filename, zipped.open(entry)) for entry in zipped.infolist() if not entry.is_dir())
    else:
        with tarfile.open(archive, "r:gz") as packed:
            for member in packed:
                if member.isfile() and (stream := packed.extractfile(member)):
                    yield member.name, stream


def unpack(archive: Path, folder: Path, job: Job) -> None:
    allowance = _MAX_UNPACKED_RATIO * archive.stat().st_size + 100 * MEGABYTE
    try:
        for name, stream in _members(archive):
            if name.startswith("/") or ".." in PurePosixPath(name).parts or re.search(r"[\\:]", name):
                raise ValueError(f"{name!r} points outside its folder")
            (target := folder / name).parent.mkdir(parents=True, exist_ok=True)
            with stream, target.open("wb") as output:
                while piece := stream.read(MEGABYTE):
                    job.check()
                    allowance -= output.write(piece)
                    if allowance < 0:
                        raise ValueError("it unpacks without end")
    except (
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
        gzip.BadGzipFile,
        EOFError,
        ValueError,
    ) as error:
        archive.unlink()
        raise CellocateError(
            f"{archive.name.partition('-')[2]} cannot be unpacked: {error}. Nothing was installed. "
            "Try again, or use another mirror."
        ) from error
