"""Work done ahead of its use, in order and within bounded memory; and the threads that a fork loses."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from pathlib import Path
from threading import get_ident
from typing import ParamSpec, TypeVar

from dealprints.plumbing.errors import DealprintsError, caller, submitter

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")


class ThreadPool(ThreadPoolExecutor):
    """Tasks see their caller's context. Leaving it drops those not begun, and on Ctrl-C waits for none."""

    def submit(self, work: Callable[P, R], /, *positional: P.args, **named: P.kwargs) -> Future[R]:
        context = copy_context()
        context.run(submitter.set, caller())
        return super().submit(context.run, partial(work, *positional, **named))

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.shutdown(wait=not (kind and issubclass(kind, KeyboardInterrupt)), cancel_futures=True)


def in_threads(work: Callable[[T], R], items: Iterable[T], threads: int) -> Generator[R, None, None]:
    """`map`, for work that lets go of the GIL. At most one item waits for a thread."""
    started: deque[Future[R]] = deque()
    pool, reader, interrupted = ThreadPool(threads), get_ident(), False
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > threads:
                yield result_of(started.popleft())
                reader = get_ident()
        while started:
            yield result_of(started.popleft())
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        # The garbage collector may close this on any thread and under any lock, so no thread is joined.
        pool.shutdown(wait=False, cancel_futures=True)
        if not interrupted and reader == get_ident():
            wait([each for each in started if not each.cancelled()])


def result_of(future: Future[R]) -> R:
    """In short waits: on Windows, and anywhere once polars is loaded, Ctrl-C ends no wait without a limit."""
    while not wait([future], 0.2).done:
        pass
    return future.result()


_polars_ran_in: int | None = None  # a process that was forked while polars had its threads


def _before_fork() -> None:
    global _polars_ran_in
    if _polars_ran_in is None and "polars" in sys.modules and _polars_has_threads():
        _polars_ran_in = os.getpid()


def _polars_has_threads() -> bool:
    """They start on first use. Only Linux can tell, so elsewhere we assume it."""
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has ended
            if name.read_bytes() == b"polars-0\n":
                return True
    return sys.platform != "linux"


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork)


def refuse_forked_child() -> None:
    """A forked child has none of its parent's threads, and polars would wait for them for ever."""
    if _polars_ran_in not in (None, os.getpid()):
        raise DealprintsError(
            "this process was forked from one that had used polars, which would hang here. Use threads, "
            'or start processes with multiprocessing.get_context("spawn")'
        )
