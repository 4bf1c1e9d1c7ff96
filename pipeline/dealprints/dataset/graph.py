"""The dask graph of a build.

classes -+-> a task for each chunk -> total of specific_dealprints
         +-> generic_dealprints -> its summaries -+-> reports
tables that read nothing -> tables that read them -+
"""

import os
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from dask.task_spec import Task, TaskRef

from dealprints.dataset import tasks
from dealprints.dataset.location import Location
from dealprints.dataset.planning import REPORTS, Step, declaration
from dealprints.tables.dealprint_tables import GENERIC, SPECIFIC


class Graph:
    def __init__(self, steps: list[Step], location: Location, ranks: int) -> None:
        self.tasks: dict[str, Task] = {}
        self.jobs = {step.name: tasks.Job(location.url, ranks, step) for step in steps if step.reason}
        self.chunks: list[str] = []
        self._ranks = ranks
        self._token = os.urandom(8).hex()  # keeps builds apart on a shared cluster
        self.results = {step.name: self._add_step(step).key for step in steps}  # each gives Receipts

    def _add(self, name: str, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        key = f"{name}-{self._token}"
        self.tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def _add_step(self, step: Step) -> TaskRef:
        if step.entry and not step.reason:
            return self._add(step.name, partial(tasks.already_published, step.entry.files))
        job = self.jobs[step.name]
        if step.name == SPECIFIC.name:
            return self._add(step.name, tasks.check_total, job, *self._add_chunks(job))
        if step.name == GENERIC.name:
            import_module("dealprints.dataset.generic")
            staged = self._add("labels", tasks.stage_generic, job, self._add_classes())
            return self._add(step.name, tasks.check_total, job, staged)
        import_module("dealprints.dataset.derived")  # libraries are not all safe to import from two threads
        inputs = [TaskRef(f"{name}-{self._token}") for name in declaration(step.name, self._ranks).inputs]
        return self._add(
            step.name, tasks.stage_reports if step.name == REPORTS else tasks.stage_derived, job, *inputs
        )

    def _add_classes(self) -> TaskRef:
        from dealprints.enumeration.classes import find_classes

        return self._add("classes", find_classes, self._ranks)

    def _add_chunks(self, job: tasks.Job) -> list[TaskRef]:
        from dealprints.dataset.specific import chunk_rows

        classes = self._add_classes()
        for number, rows in enumerate(chunk_rows(self._ranks)):
            self.chunks.append(
                self._add(f"chunk-{number:03}", tasks.stage_chunk, job, number, rows, classes).key
            )
        return [TaskRef(key) for key in self.chunks]
