"""Reading text on every core."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Lock, Thread
from types import ModuleType
from typing import TYPE_CHECKING

from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import usable_cores
from dealprints.plumbing.threads import result_of

if TYPE_CHECKING:  # a worker sets itself up before numpy and polars load
    from dealprints.archives.documents import Document
    from dealprints.archives.jobs import Bundle, Job, Parsed, ReadAhead, TextSlice

_BYTES_WORTH_A_WORKER = 12 << 20  # read in about the time that a worker takes to start
_MOST_WORKERS = 7  # more would wait for the one process that takes their records
_JOBS_FOR_A_WORKER = 3
_SETTINGS = {
    "PYTHONSAFEPATH": "1",  # a folder of downloads is no place to import from
    # Every job needs the same few large buffers: glibc should keep them, not ask the system for each anew.
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
}
_starting = Lock()


def run_jobs(jobs: Iterable[Job], files: Sequence[Document]) -> Generator[Parsed, None, None]:
    """What the jobs give, in order. Workers start once there is enough text to pay for them."""
    known = sum(
        file.weight for file in files if not file.archive and not file.name.endswith((".parquet", ".zrd"))
    )
    seen = workers = 0  # nobody knows how much a pipe or a zip will give
    started: deque[tuple[Job, Future[ReadAhead] | None]] = deque()

    def finish_oldest() -> Iterable[Parsed]:
        job, future = started.popleft()
        return job.finish(result_of(future) if future else None)

    with ExitStack() as stack:
        for job in jobs:
            seen += job.size
            if job.work and not workers and (workers := _workers_for(max(known, seen))):
                submit = stack.enter_context(_pool(workers))
            started.append((job, submit(job.work) if job.work and workers else None))
            while started and (not started[0][1] or len(started) > _JOBS_FOR_A_WORKER * workers):
                yield from finish_oldest()
        while started:
            yield from finish_oldest()


def _workers_for(size: int) -> int:
    workers = min(usable_cores(), _MOST_WORKERS, size // _BYTES_WORTH_A_WORKER)
    return workers if workers > 1 and not multiprocessing.current_process().daemon else 0


@contextmanager
def _pool(workers: int) -> Iterator[Callable[[Bundle | TextSlice], Future[ReadAhead]]]:
    """Spawned, since forking is unsafe once polars has threads."""
    with _without_the_users_script():
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)

    def submit(work: Bundle | TextSlice) -> Future[ReadAhead]:
        with _without_the_users_script():  # this may start a process
            return pool.submit(_read_ahead, work)

    try:
        yield submit
    except BrokenExecutor:
        raise DealprintsError("a process that reads deals stopped before it had finished") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _without_the_users_script() -> Iterator[None]:
    """A spawned process would run `__main__` again, and with it the call that we are in."""
    with _starting:
        script, added = sys.modules["__main__"], _SETTINGS.keys() - os.environ.keys()
        sys.modules["__main__"] = ModuleType("__main__")
        os.environ.update({name: _SETTINGS[name] for name in added})
        try:
            yield
        finally:
            sys.modules["__main__"] = script
            for name in added:
                del os.environ[name]


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends its workers
    os.environ["POLARS_MAX_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(200_000)  # reading makes many objects and no cycles
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Even one that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _read_ahead(work: Bundle | TextSlice) -> ReadAhead:
    ahead = work.read_ahead()
    for each in ahead.parsed:
        each.chunk = each.chunk and each.chunk.compact()
    return ahead
