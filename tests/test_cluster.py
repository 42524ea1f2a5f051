import socket
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from cellocate_engine import Job, Profiles, read_proteins, variations, write_features
from cellocate_engine.cache import clear_cache
from cellocate_resources import EXAMPLE
from tests.helpers import children, wait_for

distributed = pytest.importorskip("distributed")


@contextmanager
def dask(*arguments):
    with subprocess.Popen(
        [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"], stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def free_address():
    """Bound but not listening, so that nothing else can be there."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{own.getsockname()[1]}"


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_cluster_that_loses_a_worker_gives_the_local_results(run, database, diamond, weights, tmp_path):
    proteins, [method] = (
        read_proteins(EXAMPLE)[:30],
        variations("language-model", ["language-model", "aeca"], size="8M"),
    )

    def features(way, job):
        write_features(proteins, method, tmp_path / "f.csv", Profiles(str(database), way), job=job)
        return (tmp_path / "f.csv").read_text()

    local = {way: features(way, Job()) for way in ("exact", "fast")}
    clear_cache()
    where = ["--scheduler-file", str(tmp_path / "scheduler.json")]
    worker = ["worker", *where, "--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
    with (
        dask("scheduler", *where, "--port", "0", "--dashboard-address", "127.0.0.1:0"),
        dask(*worker) as doomed,
        dask(*worker),
    ):
        with distributed.Client(scheduler_file=where[1], set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address

        def kill_midway(progress):
            if progress.stage.startswith("Building") and progress.done == 6:
                wait_for(lambda: children(psutil.Process(doomed.pid)))  # it is in the middle of a search
                doomed.kill()

        assert features("exact", Job(scheduler=address, on_progress=kill_midway)) == local["exact"]
        assert doomed.poll() is not None
        assert features("fast", Job(scheduler=address)) == local["fast"]
    stages = []
    assert features("exact", Job(on_progress=lambda progress: stages.append(progress.stage))) == local["exact"]
    assert not any(stage.startswith(("Building", "Running")) for stage in stages), "the results came into the cache"
    run("recent")  # sweeps up after the killed worker


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_scheduler_that_is_not_there(run, database, free_address, tmp_path, monkeypatch):
    monkeypatch.setattr("cellocate_engine.batches.CONNECT_SECONDS", 0.3)
    message = run("profile", EXAMPLE, "--db", database, "-o", tmp_path / "out", "--scheduler", free_address, status=1)
    assert f"Cannot reach the Dask scheduler at {free_address}" in message
