"""Reading text on every core.

Workers are plain subprocesses, not `multiprocessing`: forking is unsafe once polars has threads, and
spawning would run a user's script again. A worker ends when its pipes close, so none outlives a kill.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

from dealprints.archives.documents import Document
from dealprints.archives.jobs import Harvest, Job, harvest
from dealprints.errors import DealprintsError
from dealprints.files import usable_cores

_BYTES_WORTH_A_WORKER = 12 << 20  # read in about the time that a worker takes to start
_FILE_COST_BYTES = 2_000
_HARVESTS_AHEAD = 32  # of one job, each compressed

_Answer = Harvest | Exception | None  # None ends a job


def harvests_of(jobs: Iterable[Job], files: Sequence[Document]) -> Generator[Harvest, None, None]:
    """The harvests of the jobs in order, read by this process and as many workers as the files are worth."""
    workers = _workers_for(files)
    if not workers:
        for job in jobs:
            yield from harvest(job)
        return
    with closing(_Crew(workers)) as crew:
        started: deque[Iterator[Harvest]] = deque()
        for turn, job in enumerate(jobs):
            started.append(crew.start(job) if job.can_travel and turn % (workers + 1) else harvest(job))
            if len(started) > 2 * (workers + 1):
                yield from started.popleft()
        while started:
            yield from started.popleft()


def _workers_for(files: Sequence[Document]) -> int:
    sizes = [file.weight + _FILE_COST_BYTES for file in files if not file.archive]
    zipped = sum(file.weight for file in files if file.name.lower().endswith(".zip"))  # only a hint
    shared = sum(sizes) - max(sizes, default=0) + 5 * zipped  # one plain file is one worker's job
    return min(usable_cores() - 1, shared // _BYTES_WORTH_A_WORKER) if sys.executable else 0


class _Crew:
    """Each thread starts a worker when it first needs one, and carries its answers."""

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._own = threading.local()
        self._workers: list[subprocess.Popen[bytes]] = []
        self._closed = False
        self._hiring = threading.Lock()

    def start(self, job: Job) -> Iterator[Harvest]:
        answers: queue.Queue[_Answer] = queue.Queue(_HARVESTS_AHEAD)
        self._threads.submit(self._carry, job, answers)
        return self._collected(answers)

    def close(self) -> None:
        with self._hiring:
            self._closed = True
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            with suppress(OSError), worker:  # closes its pipes, and waits for it
                pass

    def _collected(self, answers: queue.Queue[_Answer]) -> Iterator[Harvest]:
        while (answer := answers.get()) is not None:
            if isinstance(answer, Exception):
                raise answer
            yield answer

    def _carry(self, job: Job, answers: queue.Queue[_Answer]) -> None:
        try:
            worker = self._worker()
            assert worker.stdin and worker.stdout
            pickle.dump(job, worker.stdin)
            worker.stdin.flush()
            while self._hand_over(answer := pickle.load(worker.stdout), answers) and answer is not None:
                pass
        except Exception as error:
            stopped = DealprintsError(f"the process reading {job.documents[0].name} stopped: {error}")
            self._hand_over(stopped, answers)

    def _hand_over(self, answer: _Answer, answers: queue.Queue[_Answer]) -> bool:
        while not self._closed and threading.main_thread().is_alive():
            with suppress(queue.Full):
                answers.put(answer, timeout=0.05)
                return True
        return False

    def _worker(self) -> subprocess.Popen[bytes]:
        with self._hiring:
            if not hasattr(self._own, "worker") and not self._closed:
                one_thread = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1")
                self._own.worker = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env={**os.environ, **one_thread, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                    process_group=0,  # Ctrl-C is for the parent, which then ends its workers
                )
                self._workers.append(self._own.worker)
        worker: subprocess.Popen[bytes] = self._own.worker
        return worker


def _serve() -> None:
    gc.set_threshold(200_000)  # reading makes many objects and no cycles
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # the parent has gone
        while True:
            for answer in _answers(pickle.load(sys.stdin.buffer)):
                pickle.dump(answer, sys.stdout.buffer)
                sys.stdout.buffer.flush()
    os._exit(0)  # a normal exit would try the broken pipe again, and complain


def _answers(job: Job) -> Iterator[_Answer]:
    try:
        for each in harvest(job):
            yield replace(each, chunk=each.chunk.compact()) if each.chunk is not None else each
    except Exception as error:
        yield error
    yield None


if __name__ == "__main__":
    _serve()
