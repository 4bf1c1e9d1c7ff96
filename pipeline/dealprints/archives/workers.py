"""Reading text on every core.

Workers are plain subprocesses, not `multiprocessing`: forking is unsafe once polars has threads, and
spawning would run a user's script again. A worker ends when its pipes close, so none outlives a kill.
Work and answers go through files, since a pipe moves megabytes only while a thread stands by for it.
"""

import gc
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from dealprints.archives.documents import Document
from dealprints.archives.jobs import Bundle, Harvest, Job, Part, Reaped
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import usable_cores

_BYTES_WORTH_A_WORKER = 12 << 20  # read in about the time that a worker takes to start
_MOST_WORKERS = 7  # more would wait for the one process that takes their records
_JOBS_IN_HAND = 3
_SETTINGS = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Every job needs the same few large buffers: glibc should keep them, not ask the system for each anew.
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
}


class _Worker:
    """A process that does the work sent to it, in order."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="dealprints-"))
        self._sent = self._taken = 0
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as workers; workers.serve()", self._folder],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_SETTINGS, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C is for the parent, which then ends its workers. Each system heeds one of these two.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    @property
    def in_hand(self) -> int:
        # Not `Path.exists`, which on Windows raises for a file that is just being removed.
        return sum(os.path.exists(self._folder / f"{n}.work") for n in range(self._taken, self._sent))

    @property
    def has_answer(self) -> bool:
        return self.in_hand < self._sent - self._taken

    def send(self, work: Bundle | Part) -> None:
        assert self._process.stdin
        with _stop_reported():
            (self._folder / f"{self._sent}.work").write_bytes(pickle.dumps(work))
            self._sent += 1
            self._process.stdin.write(b".")

    def take(self) -> Reaped:
        """The oldest answer, which may have to be waited for."""
        assert self._process.stdout
        path = self._folder / f"{self._taken}.answer"
        self._taken += 1
        with _stop_reported():
            if not self._process.stdout.read(1):
                raise OSError("it gave no answer")
            answer: Reaped | Exception = pickle.loads(path.read_bytes())
            path.unlink()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:  # closes its pipes, and waits for it
            pass
        shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def _stop_reported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f"a process that reads deals, by way of {tempfile.gettempdir()},"
        raise DealprintsError(f"{where} stopped: {error.strerror or error}") from None


class _Started(NamedTuple):
    job: Job
    by: _Worker | Reaped | None

    @property
    def is_ready(self) -> bool:
        return not isinstance(self.by, _Worker) or self.by.has_answer

    def harvests(self) -> Iterable[Harvest]:
        return self.job.finish(self.by.take() if isinstance(self.by, _Worker) else self.by)


def harvests_of(jobs: Iterable[Job], files: Sequence[Document]) -> Generator[Harvest, None, None]:
    """The harvests of the jobs in order. This process reads too, when its workers have their hands full."""
    known = sum(file.weight for file in files if not file.archive and not file.name.endswith(".parquet"))
    seen = 0  # nobody knows how much a pipe or a zip will give
    workers: list[_Worker] = []
    started: deque[_Started] = deque()
    with ExitStack() as stack:
        for job in jobs:
            seen += job.size
            while job.work and len(workers) < _workers_for(max(known, seen)):
                with _stop_reported():
                    workers.append(stack.enter_context(closing(_Worker())))
            idlest = min(workers, key=lambda worker: worker.in_hand, default=None)
            if job.work and idlest and idlest.in_hand < _JOBS_IN_HAND:
                idlest.send(job.work)
                started.append(_Started(job, idlest))
            else:
                started.append(_Started(job, job.work.reap() if job.work and started else None))
            while started and (started[0].is_ready or len(started) > _JOBS_IN_HAND * (len(workers) + 2)):
                yield from started.popleft().harvests()
        while started:
            yield from started.popleft().harvests()


def _workers_for(size: int) -> int:
    return min(usable_cores() - 1, _MOST_WORKERS, size // _BYTES_WORTH_A_WORKER) if sys.executable else 0


def serve() -> None:
    """A worker's life: for each byte on standard input, a job and then a byte on standard output."""
    gc.set_threshold(200_000)  # reading makes many objects and no cycles
    folder, number = Path(sys.argv[1]), 0
    with suppress(OSError):  # the parent has gone, or will say that we have
        while os.read(0, 1):
            work = folder / f"{number}.work"
            try:
                answer = pickle.loads(work.read_bytes()).reap()
                for harvest in answer.harvests:
                    harvest.chunk = harvest.chunk and harvest.chunk.compact()
            except Exception as error:
                answer = error
            work.with_suffix(".answer").write_bytes(pickle.dumps(answer))
            work.unlink()
            os.write(1, b".")
            number += 1
    shutil.rmtree(folder, ignore_errors=True)
