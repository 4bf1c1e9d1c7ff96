"""The dask graph of a build, and running it: on this machine's threads, or on a dask.distributed cluster.

classes -+-> a task for each chunk -> total of specific_dealprints
         +-> generic_dealprints -> its summaries -+-> reports
tables that read nothing -> tables that read them -+
"""

import logging
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from dask.task_spec import Task, TaskRef

from dealprints.dataset.builder import tasks
from dealprints.dataset.builder.parts import Span
from dealprints.dataset.builder.plan import Step, declaration
from dealprints.dataset.builder.tasks import Receipts, check_worker
from dealprints.dataset.location import SECONDS_TO_ANSWER, Location, hide_secrets, without_secrets
from dealprints.dataset.manifest import REPORTS
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.progress import note
from dealprints.plumbing.threads import ThreadPool, result_of
from dealprints.tables.dealprint_tables import GENERIC, SPECIFIC


class Graph:
    def __init__(
        self,
        steps: list[Step],
        location: Location,
        ranks: int,
        parts: Mapping[str, list[Span]],
        on_cluster: bool = False,
    ) -> None:
        self.tasks: dict[str, Task] = {}
        self.jobs = {step.name: tasks.Job(location.url, ranks, step) for step in steps if step.reason}
        # A task waits for those with an earlier turn. Parts go in order, so that a stopped build leaves a
        # table's first rows. Chunks are many and short, so they go last and the workers finish together.
        self.turns: dict[str, float] = {}
        self._ranks, self._parts, self._on_cluster = ranks, parts, on_cluster
        self.token = os.urandom(8).hex()  # keeps builds apart on a shared cluster
        self.results = {step.name: self._add_step(step).key for step in steps}  # each gives Receipts

    def _add(self, name: str, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        """The first argument, if there is any, is the job."""
        key = f"{name}-{self.token}"
        if self._on_cluster and arguments:  # a worker may join after those at the start were checked
            function, arguments = tasks.on_checked_worker, (self.token, function, *arguments)
        self.tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def _add_step(self, step: Step) -> TaskRef:
        if step.entry and not step.reason:
            return self._add(step.name, partial(tasks.already_published, step.entry.files))
        job = self.jobs[step.name]
        if step.name == SPECIFIC.name:
            return self._add(step.name, tasks.check_total, job, *self._add_chunks(job))
        if step.name == GENERIC.name:
            import_module("dealprints.dataset.encoders.generic")
            staged = self._add("labels", tasks.stage_generic, job, self._add_classes(job))
            return self._add(step.name, tasks.check_total, job, staged)
        # libraries are not all safe to import from two threads
        import_module("dealprints.dataset.encoders.derived")
        inputs = [TaskRef(f"{name}-{self.token}") for name in declaration(step.name, self._ranks).inputs]
        if parts := self._parts.get(step.name):
            staged_parts = [
                self._add(f"{step.name}-{part.name}", tasks.stage_part, job, part, *inputs) for part in parts
            ]
            self.turns |= {part.key: turn for turn, part in enumerate(staged_parts, 1)}
            return self._add(step.name, tasks.stage_joined, job, parts, *staged_parts)
        return self._add(
            step.name, tasks.stage_reports if step.name == REPORTS else tasks.stage_derived, job, *inputs
        )

    def _add_classes(self, job: tasks.Job) -> TaskRef:
        import_module("dealprints.enumeration.classes")
        return self._add("classes", tasks.classes_of, job)

    def _add_chunks(self, job: tasks.Job) -> list[TaskRef]:
        from dealprints.dataset.encoders.specific import chunk_rows

        classes = self._add_classes(job)
        chunks = [
            self._add(f"chunk-{number:03}", tasks.stage_chunk, job, number, rows, classes)
            for number, rows in enumerate(chunk_rows(self._ranks))
        ]
        self.turns |= {chunk.key: math.inf for chunk in chunks}
        return chunks


SECONDS_WITHOUT_WORKERS = 20

Advance = Callable[[int], None]
Runner = Callable[[Graph, Advance], list[Receipts]]  # gives the results, in the order of `Graph.results`


@contextmanager
def open_runner(scheduler: str | None, workers: int) -> Iterator[Runner]:
    if scheduler is None:
        yield partial(_run_on_threads, workers)
    else:
        with _without_logs(), _connected(scheduler) as client:
            yield partial(_run_on_cluster, client, scheduler)


def _run_on_threads(workers: int, graph: Graph, advance: Advance) -> list[Receipts]:
    """Threads are enough, since the kernels and zstd free the GIL."""
    from dask.threaded import get

    def put_in_order(_tasks: Any, state: dict[str, Any]) -> None:
        state["ready"].sort(key=lambda key: graph.turns.get(key, 0), reverse=True)  # dask pops from the end

    def after_task(_key: str, _result: Any, tasks: Any, state: dict[str, Any], _worker: int) -> None:
        put_in_order(tasks, state)
        advance(1)

    callbacks = [(None, put_in_order, None, after_task, None)]
    # Running tasks finish under the lock, unless the user will not wait: they can only stage whole files.
    with ThreadPool(1) as aside, ThreadPool(workers) as pool:
        running = aside.submit(get, graph.tasks, list(graph.results.values()), pool=pool, callbacks=callbacks)
        return list(result_of(running))  # dask's own wait would miss Ctrl-C


@contextmanager
def _without_logs() -> Iterator[None]:
    """dask's client logs tracebacks of the very failures that the build reports in a line."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(before)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs dask.distributed: python -m pip install distributed") from None
    name = _name(address)
    if name != address or not address.strip():
        raise InputError(
            f"the scheduler's address must be like tcp://HOST:8786, with no password or query: {name}"
        )
    try:
        client = Client(address, timeout=SECONDS_TO_ANSWER - 1, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} is not a scheduler's address, such as tcp://HOST:8786: {error}") from None
    except Exception:
        raise DealprintsError(f"cannot reach the dask scheduler at {name}") from None
    try:
        yield client
    finally:
        client.close(timeout=SECONDS_TO_ANSWER)


def _name(address: str) -> str:
    return (
        without_secrets(address) if "://" in address else without_secrets(f"tcp://{address}")[len("tcp://") :]
    )


def _run_on_cluster(client: Any, address: str, graph: Graph, advance: Advance) -> list[Receipts]:
    try:
        _wait_for_workers(client, address)
        for job in graph.jobs.values():
            client.run(check_worker, graph.token, job)
        futures = dict(zip(graph.tasks, client.get(graph.tasks, list(graph.tasks), sync=False), strict=True))
        waiting = list(futures.values())
        while waiting:
            time.sleep(0.1)
            for future in [future for future in waiting if future.done()]:
                if future.status != "finished":
                    future.result()  # raises what the worker raised
                waiting.remove(future)
                advance(1)
            _wait_for_workers(client, address)
        return list(client.gather([futures[key] for key in graph.results.values()]))
    except DealprintsError:
        raise
    except Exception as error:  # a lost scheduler, a task that keeps killing workers, a missing library
        cause = hide_secrets(str(error) or type(error).__name__, next(iter(graph.jobs.values())).url)
        raise DealprintsError(f"the build failed on the cluster at {address}: {cause}") from None


def _wait_for_workers(client: Any, address: str) -> None:
    if client.nthreads():
        return
    note(f"the scheduler at {address} has no workers; waiting up to {SECONDS_WITHOUT_WORKERS} s")
    try:
        client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
    except TimeoutError:
        raise DealprintsError(f"the dask scheduler at {address} has no workers") from None
