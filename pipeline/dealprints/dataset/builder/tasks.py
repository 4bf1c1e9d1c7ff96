"""What a worker does. Each task stages its own files, and hands back only their receipts."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dealprints.cards.counts import total_deals
from dealprints.dataset.builder.parts import PartPlan, Span
from dealprints.dataset.builder.plan import Fingerprinter, Step, declaration, what_changed
from dealprints.dataset.commit import Receipt, stage, stage_once
from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.location import open_location
from dealprints.dataset.manifest import REPORTS, FileEntry
from dealprints.dataset.sources import sources_of
from dealprints.dataset.store import Store, open_store, part_path, public_path, table_path
from dealprints.plumbing.errors import DealprintsError
from dealprints.tables.dealprint_tables import SPECIFIC
from dealprints.tables.declaration import Inputs
from dealprints.tables.registry import TABLES

if TYPE_CHECKING:
    import polars as pl

    from dealprints.enumeration.classes import Classes

Receipts = list[Receipt]

_CHECKING = threading.Lock()
_checked: set[tuple[str, str]] = set()  # the builds and steps for which this process was found fit


@dataclass
class Job:
    """One step of a build, as a worker on any machine needs it."""

    url: str = field(repr=False)  # may hold secrets, and dask logs a failed task's arguments
    ranks: int
    step: Step = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Job, (self.url, self.ranks, self.step)

    @cached_property
    def store(self) -> Store:
        """The build has found that it answers, so a busy worker is given no deadline for that."""
        return open_store(open_location(self.url, probe=False))

    @property
    def settings(self) -> dict[str, Any]:
        return {key: value for key, value in self.step.made_from["config"].items() if key != "ranks"}

    def inputs(self, staged: Sequence[Receipts]) -> Inputs:
        return Inputs(self.ranks, self.settings, _read_inputs(self, staged), TABLES[self.step.name].files())


def on_checked_worker(token: str, task: Callable[..., Any], job: Job, *arguments: Any) -> Any:
    check_worker(token, job)
    return task(job, *arguments)


def check_worker(token: str, job: Job) -> None:
    """Once for each step of the build that has this token."""
    with _CHECKING:
        if (token, job.step.name) not in _checked:
            _check_code(job)
            _checked.add((token, job.step.name))


def _check_code(job: Job) -> None:
    """A worker with other code or configs would stage other bytes under this build's fingerprint."""
    advice = "Give every worker the same version of dealprints and the same configs."
    if job.step.name not in (*TABLES, REPORTS):
        raise DealprintsError(f"a worker does not know the table {job.step.name}. {advice}")
    table, wanted = declaration(job.step.name, job.ranks), job.step.made_from
    here = Fingerprinter(job.ranks).made_from(table, job.settings, wanted["inputs"], sources_of(table))
    if here != wanted:
        raise DealprintsError(
            f"a worker cannot make {table.name} as this machine would: there, {what_changed(wanted, here)}. "
            + advice
        )
    if (plan := PartPlan.of(job.step)) and plan.count > plan.parts.known():
        plan.parts.prepare()


def classes_of(job: Job) -> Classes:
    from dealprints.enumeration.classes import find_classes

    return find_classes(job.ranks)


def stage_chunk(job: Job, number: int, rows: range, classes: Classes) -> Receipts:
    from dealprints.dataset.encoders.specific import encode_chunk

    return [stage_once(job.store, job.step.folder, part_path(number), lambda: encode_chunk(rows, classes))]


def stage_generic(job: Job, classes: Classes) -> Receipts:
    from dealprints.dataset.encoders.generic import encode_generic

    return [
        stage_once(job.store, job.step.folder, table_path(job.step.name), lambda: encode_generic(classes))
    ]


def check_total(job: Job, *pieces: Receipts) -> Receipts:
    receipts = [receipt for piece in pieces for receipt in piece]
    deals = sum(receipt.deals or 0 for receipt in receipts)
    if deals != total_deals(job.ranks):
        raise DealprintsError(
            f"{job.step.name} failed its check: its deals sum to {deals:,} and not to the deck's "
            f"{total_deals(job.ranks):,}, so nothing was published"
        )
    return receipts


def stage_derived(job: Job, *inputs: Receipts) -> Receipts:
    from dealprints.dataset.encoders.derived import encode_derived

    table = TABLES[job.step.name]

    def encode() -> Encoded:
        return encode_derived(table, job.inputs(inputs))

    return [stage_once(job.store, job.step.folder, table_path(table.name), encode)]


def stage_part(job: Job, part: Span, *inputs: Receipts) -> Receipts:
    from dealprints.dataset.encoders.derived import typed_frame

    table, plan = TABLES[job.step.name], PartPlan.of(job.step)
    assert plan is not None

    def encode() -> Encoded:
        frame = typed_frame(table, plan.parts.make(job.inputs(inputs), part.numbers), job.ranks)
        if plan.grows and frame.height != len(part.numbers):
            raise DealprintsError(f"{table.name} failed its check that each number has one row")
        frame.write_parquet(data := io.BytesIO())
        return Encoded(data.getvalue(), frame.height)

    return [stage_once(job.store, plan.folder, part.name, encode)]


def stage_joined(job: Job, parts: Sequence[Span], *staged: Receipts) -> Receipts:
    import polars as pl

    from dealprints.dataset.encoders.derived import encode_frame, typed_frame

    table, plan = TABLES[job.step.name], PartPlan.of(job.step)
    assert plan is not None

    def encode() -> Encoded:
        frames, done = [], 0
        for part, (receipt,) in zip(parts, staged, strict=True):
            # Rows that an earlier format published have its types.
            frame, first = typed_frame(table, _read(job, receipt), job.ranks), part.numbers.start
            frames.append(frame[done - first : plan.count - first] if plan.grows else frame)
            done = part.numbers.stop
        return encode_frame(table, pl.concat(frames), job.ranks)

    return [stage_once(job.store, job.step.folder, table_path(job.step.name), encode)]


def stage_reports(job: Job, *inputs: Receipts) -> Receipts:
    from dealprints.reports.render import render_reports

    files = {
        name: [(public_path(receipt.file.path), receipt.file.bytes) for receipt in receipts]
        for name, receipts in zip(job.step.made_from["inputs"], inputs, strict=True)
    }
    reports = render_reports(_read_inputs(job, inputs), job.ranks, files=files)
    return [
        stage(job.store, job.step.folder, f"{REPORTS}/{name}", Encoded(reports[name], 0))
        for name in sorted(reports)
    ]


def already_published(files: Sequence[FileEntry]) -> Receipts:
    return [Receipt(file) for file in files]


def _read_inputs(job: Job, inputs: Sequence[Receipts]) -> Mapping[str, pl.DataFrame]:
    import polars as pl

    return {
        name: pl.concat(_read(job, receipt) for receipt in receipts)
        for name, receipts in zip(job.step.made_from["inputs"], inputs, strict=True)
        if name != SPECIFIC.name  # the reports need only the sizes of its files
    }


def _read(job: Job, receipt: Receipt) -> pl.DataFrame:
    import polars as pl

    if (data := job.store.location.read_bytes(receipt.file.path)) is None:
        raise unshared(job.store, receipt.file.path)
    return pl.read_parquet(io.BytesIO(data))


def unshared(store: Store, path: str) -> DealprintsError:
    return DealprintsError(
        f"{store.location.shown(path)} was written but cannot be found. "
        "On a cluster, --out must be a place that every machine shares."
    )
