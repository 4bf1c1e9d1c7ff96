"""The dask graph of a build.

classes -+-> a task for each chunk -> total of specific_dealprints
         +-> generic_dealprints -> its summaries -+-> reports
tables that read nothing -> tables that read them -+
"""

import math
import os
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any

from dask.task_spec import Task, TaskRef

from dealprints.dataset.builder import tasks
from dealprints.dataset.builder.parts import Span
from dealprints.dataset.builder.plan import Step, declaration
from dealprints.dataset.manifest import REPORTS
from dealprints.dataset.store import Store
from dealprints.tables.dealprint_tables import GENERIC, SPECIFIC


class Graph:
    def __init__(
        self, steps: list[Step], store: Store, ranks: int, parts: Mapping[str, list[Span]], on_cluster: bool
    ) -> None:
        self.tasks: dict[str, Task] = {}
        self.jobs = {step.name: tasks.Job(store.location.url, ranks, step) for step in steps if step.reason}
        for job in self.jobs.values():
            job.store = store  # threads share it; a job that is sent to another process opens its own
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
