"""Running a build's graph: on this machine's threads, or on a dask.distributed cluster."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from dealprints.dataset.builder.graph import Graph
from dealprints.dataset.builder.tasks import Receipts, check_worker
from dealprints.dataset.location import SECONDS_TO_ANSWER, hide_secrets, without_secrets
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.progress import note
from dealprints.plumbing.threads import ThreadPool, result_of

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
