import io
import platform
import random
import tarfile
import threading

import pytest

from cellocate_engine import Job, home
from cellocate_engine.errors import Cancelled
from cellocate_engine.search import databases, downloads, fetching, programs
from tests.conftest import make_database
from tests.helpers import wait_for, write
from tests.inputs import zipped
from tests.server import tarball

ARCHIVE = "/blast/db/swissprot.tar.gz"


def publish_swissprot(server, relatives, folder, extra=None, **facts):
    base = make_database(folder / "published/swissprot", relatives)
    files = {path.name: path.read_bytes() for path in base.parent.iterdir()}
    files |= {"taxdb.btd": random.Random(0).randbytes(3_000_000)} | (extra or {})
    server.publish_database("swissprot", {"swissprot.tar.gz": tarball(files)}, **facts)


@pytest.fixture
def swissprot(server, database, relatives, tmp_path):
    publish_swissprot(server, relatives, tmp_path)
    return server


def ranges(server):
    return [asked for method, path, asked in server.requests if (method, path) == ("GET", ARCHIVE)]


def test_the_size_comes_first_then_a_database_that_works(run, swissprot):
    printed = run("databases", "download", "swissprot")
    assert printed.index("MB to download") < printed.index("Downloading")
    assert databases.open_database("swissprot").proteins > 500
    assert not list(home.folder("downloads").glob("*/*"))


def test_the_catalogue_lists_protein_databases_only(run, swissprot):
    assert [offer.name for offer in downloads.catalogue(Job())] == ["swissprot"]
    assert "The swissprot proteins" in run("databases", "catalogue")
    assert "Choose from blast, diamond, swissprot" in run("databases", "download", "nt", status=1)


def test_every_volume_is_fetched(run, server, database, relatives, tmp_path):
    folder = make_database(tmp_path / "published/nr", relatives, "-max_file_sz", "60KB").parent
    parts = [[p for p in folder.iterdir() if (".00." in p.name) == first] for first in (True, False)]
    server.publish_database(
        "nr", {f"nr.0{n}.tar.gz": tarball({p.name: p.read_bytes() for p in part}) for n, part in enumerate(parts)}
    )
    run("databases", "download", "nr")
    assert databases.open_database("nr").proteins == relatives.count(">")


@pytest.mark.parametrize("faults", [["drop", "drop"], [503, 503], ["corrupt"], ["drop", "no ranges"]])
def test_passing_faults_are_overcome(run, swissprot, faults):
    swissprot.faults[ARCHIVE] = list(faults)
    run("databases", "download", "swissprot")
    assert len(databases.known_paths()) == 1 and not swissprot.faults[ARCHIVE]
    assert (ranges(swissprot)[1] is not None) == (faults[0] == "drop")


@pytest.mark.parametrize(("faults", "message"), [([404], "404"), ([503] * 5, "503"), (["corrupt"] * 2, "checksum")])
def test_lasting_faults_are_named_and_leave_nothing_listed(run, swissprot, faults, message):
    swissprot.faults[ARCHIVE] = list(faults)
    assert message in run("databases", "download", "swissprot", status=1)
    assert not list(home.folder("databases").iterdir())
    run("databases", "download", "swissprot")


def test_a_cancelled_download_resumes(run, swissprot):
    swissprot.faults[ARCHIVE] = ["stall"]
    job = Job()
    offer = downloads.find_offer("swissprot", job)
    threading.Thread(target=lambda: (wait_for(lambda: job.progress.done), job.cancel())).start()
    with pytest.raises(Cancelled):
        downloads.install(offer, job)
    assert databases.known_paths() == []
    swissprot.released.set()
    wait_for(lambda: not any(thread.name.startswith("cellocate") for thread in threading.enumerate()))
    run("databases", "download", "swissprot")
    assert int(ranges(swissprot)[-1][6:-1]) >= 1_000_000


def test_free_space_is_checked_first(run, server, database, relatives, tmp_path):
    publish_swissprot(server, relatives, tmp_path, unpacked=10**16)
    assert "is free" in run("databases", "download", "swissprot", status=1)
    assert not ranges(server)


def test_an_archive_cannot_write_outside_its_folder(run, server, database, relatives, tmp_path):
    publish_swissprot(server, relatives, tmp_path, {"../escaped": b"x"})
    assert "outside its folder" in run("databases", "download", "swissprot", status=1)
    assert not list(tmp_path.rglob("escaped")) and databases.known_paths() == []


def test_links_in_an_archive_are_passed_over(tmp_path):
    packed, link = io.BytesIO(), tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(link)
    fetching.unpack(write(tmp_path / "a.tar.gz", packed.getvalue()), tmp_path / "out", Job())
    assert not (tmp_path / "out/link").is_symlink()


def test_an_archive_without_a_database_is_not_listed(run, server, database):
    server.publish_database("swissprot", {"swissprot.tar.gz": tarball({"swissprot.pin": b"nonsense"})})
    assert "damaged" in run("databases", "download", "swissprot", status=1)
    assert databases.known_paths() == []


def test_the_proxy_setting_is_honoured(run, swissprot, monkeypatch):
    """The one server plays the proxy too; a request through a proxy names the whole address."""
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", swissprot.address)
    run("databases", "download", "swissprot")
    assert swissprot.requests and all(path.startswith(swissprot.address) for _, path, _ in swissprot.requests)


@pytest.mark.parametrize(
    ("system", "machine", "blast", "diamond_file"),
    [
        ("Linux", "x86_64", "x64-linux", "diamond-linux64.tar.gz"),
        ("Darwin", "arm64", "aarch64-macosx", "diamond-macos.tar.gz"),
        ("Windows", "AMD64", "x64-win64", "diamond-windows.zip"),
    ],
)
def test_programs_install_into_the_users_folder(
    run, server, database, diamond, no_programs, monkeypatch, system, machine, blast, diamond_file
):
    """Each system's names and archive formats, filled with this system's real programs."""
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    files = {f"ncbi-blast-2.17.0+/bin/{name}": (no_programs / name).read_bytes() for name in ("psiblast", "blastdbcmd")}
    server.publish(f"/blast/executables/blast+/2.17.0/ncbi-blast-2.17.0+-{blast}.tar.gz", tarball(files))
    pack = zipped if diamond_file.endswith("zip") else tarball
    server.files[f"/bbuchfink/diamond/releases/download/v2.2.2/{diamond_file}"] = pack(
        {"diamond": (no_programs / "diamond").read_bytes()}
    )
    for name, package in downloads.PROGRAMS.items():
        assert not programs.program_status(package)[0]
        run("databases", "download", name)
        usable, where = programs.program_status(package)
        assert usable and str(home.folder("programs")) in where
    assert databases.open_database(database).proteins


def test_a_mirror_address_is_checked(run):
    assert "must start with" in run("databases", "mirror", "example.org", status=1)
