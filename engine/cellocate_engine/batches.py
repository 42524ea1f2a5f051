"""Per-sequence work that is cached, resumes, and runs on this PC or on a Dask cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from cellocate_engine.cache import Cache
from cellocate_engine.errors import CellocateError
from cellocate_engine.job import POLL_SECONDS, Job

Item = TypeVar("Item")

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Failure:
    """One sequence's work failed. It is not cached, so the next run tries again."""

    reason: str


Outcome = tuple[str, bytes | Failure]
Compute = Callable[[Sequence[str], Job], Iterator[Outcome]]


def chunks(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def uncached(namespace: str, sequences: Sequence[str]) -> list[str]:
    with closing(Cache(namespace)) as cache:
        return [sequence for sequence in sequences if cache.get(sequence) is None]


def compute_once(
    namespace: str, sequences: Sequence[str], compute: Compute, job: Job, stage: str, cluster_batch: int
) -> Iterator[Outcome]:
    """Yields each distinct sequence's value: cached ones first, the others as they finish."""
    distinct = list(dict.fromkeys(sequences))
    missing = []
    job.stage("Reading the cache", len(distinct))
    with closing(Cache(namespace)) as cache:
        for sequence in distinct:
            if (stored := cache.get(sequence)) is None:
                missing.append(sequence)
            else:
                yield sequence, stored
            job.advance()
        if not missing:
            return
        outcomes = _on_cluster(missing, compute, job, cluster_batch) if job.scheduler else compute(missing, job)
        done = len(distinct) - len(missing)
        job.stage(stage, len(distinct), done)
        for sequence, value in outcomes:
            if isinstance(value, bytes):
                cache.put(sequence, value)
            if job.progress.stage != stage:  # `compute` had a stage of its own, such as a download
                job.stage(stage, len(distinct), done)
            done += 1
            job.advance()
            yield sequence, value


def _on_worker(batch: Sequence[str], compute: Compute) -> list[Outcome]:
    from distributed import get_worker

    state, key = get_worker().state, get_worker().get_current_task()

    def stop_if_withdrawn(_: object = None) -> None:
        if key not in state.tasks or state.tasks[key].state == "cancelled":
            job.cancel()

    job = Job(threads=1, on_progress=stop_if_withdrawn)
    outcomes = []
    for outcome in compute(batch, job):
        outcomes.append(outcome)
        job.advance()
    return outcomes


def _on_cluster(sequences: Sequence[str], compute: Compute, job: Job, size: int) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise CellocateError(
            "A cluster needs the cluster extra. In Cellocate's folder, run: pip install '.[cluster]'"
        ) from error
    advice = "Check that it is running, or leave the address out to work on this PC. What has finished is kept."
    try:
        client = job.run(lambda: Client(job.scheduler, timeout=CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise CellocateError(f"Cannot reach the Dask scheduler at {job.scheduler}. {advice}") from error
    with client:
        idle = "" if client.nthreads() else " It has no workers yet; the job starts when one joins."
        job.tell(f"Sending {len(sequences):,} sequences to the cluster at {job.scheduler}.{idle}")
        futures = client.map(_on_worker, list(chunks(sequences, size)), compute=compute, pure=False)
        finished = as_completed(futures, loop=client.loop)
        del futures  # so that the cluster frees each batch once it is fetched
        while not finished.is_empty():
            job.check()
            if not finished.has_ready():
                time.sleep(POLL_SECONDS)
                continue
            try:
                yield from next(finished).result()
            except (KilledWorker, FutureCancelledError, OSError) as error:
                raise CellocateError(f"The cluster at {job.scheduler} failed: {error}. {advice}") from error
