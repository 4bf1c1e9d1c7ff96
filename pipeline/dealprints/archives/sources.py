"""Reading every kind of source into chunks of records, and keeping count of what was left out."""

import io
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import polars as pl

from dealprints.archives.chunks import Chunk
from dealprints.archives.documents import Document, Finder, display_name, opened
from dealprints.archives.folder import FORGOTTEN, FORGOTTEN_SKIPS, UNREADABLE, VERSION, Archive
from dealprints.archives.jobs import Parsed, jobs_of
from dealprints.archives.workers import run_jobs
from dealprints.formats.record import RECORD_SCHEMA, NoRecords, NotADealFile, Problem
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike, matching_paths
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import counted
from dealprints.plumbing.threads import refuse_forked_child


@runtime_checkable
class HasFrame(Protocol):
    """Such as what `deal` returns."""

    def to_frame(self) -> pl.DataFrame: ...


Source = PathLike | Iterable[PathLike] | pl.DataFrame | HasFrame

FIELDS = tuple(name for name in RECORD_SCHEMA if name != "raw")
_PROBLEMS_IN_A_WARNING = 10
# So many of one kind are reported one by one, and the rest summed up.
_WARNINGS_OF_A_KIND, _SKIPS_OF_A_KIND = 5, 100


def no_records(columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(schema={name: RECORD_SCHEMA[name] for name in columns})


@dataclass
class _Kind:
    """The problems of one kind: how many were reported, and those held back to be summed up."""

    prefix: str
    told: int = 0
    held: int = 0
    files: set[str] = field(default_factory=set)
    example: Problem | None = None

    def hold(self, problem: Problem) -> None:
        self.held += 1
        self.files.add(problem.file)
        self.example = self.example or problem

    def __str__(self) -> str:
        if self.held == 1:
            return f"{self.prefix}{self.example}"
        what = f"{self.held:,} more{'' if self.prefix else ' skipped'} in {counted(len(self.files), 'file')}"
        return f"{self.prefix}{what} (--verbose lists them), like {self.example}"


class Reading:
    """One pass over some sources. A source that does not exist is an error at once.

    `report` is given each problem as it is met. Without it, one warning at the end gives the first few, and
    every unreadable file.

    Every file is read, `unreadable` (which includes one that seems to hold deals and gives none) or
    `passed_over`; every deal is `read` or `skipped`. `verbose` names those passed over, and sums nothing up.

    With `sightings`, an archive stands for the files that it was made from: it gives every sighting of its
    records, and what its imports skipped. The `losses` of all sources are then kept.
    """

    def __init__(
        self,
        sources: Iterable[Source],
        *,
        leave_out: PathLike | None = None,
        report: Callable[[str], None] | None = None,
        show_progress: bool = True,
        verbose: bool = False,
        sightings: bool = False,
    ) -> None:
        refuse_forked_child()
        self.read = self.skipped = self.emptied = self.passed_over = self.unreadable = 0
        self.doubts = 0  # the warnings that left no field empty, such as contradictions
        self.names: list[str] = []
        self.files: set[str] = set()  # the names of those that were opened
        self.losses: list[Problem] = []  # the skipped records and, with line 0, the unreadable files
        self.remembered = 0  # how many of those an archive told of
        self._sightings = sightings
        self._report, self._show_progress = report, show_progress
        self._verbose = verbose
        self._told = 0
        self._kinds: dict[str, _Kind] = {}
        self._unreported: list[str] = []
        self._with_deals: set[str] = set()
        self._with_skips: set[str] = set()
        self._documents: list[Document] = []
        finder = Finder(sightings)
        if leave_out is not None:
            finder.leave_out(leave_out)
        for source in _flattened(sources):
            self._documents += (
                [self._frame(source)] if isinstance(source, pl.DataFrame) else finder.files(source)
            )
            self.names.append(display_name(source) if isinstance(source, str) else "a frame")
        if not self.names:
            raise InputError("no source was given: name a deal file, a folder, a zip or an archive")
        for archive in finder.archives if sightings else ():
            self._remember(archive)

    def chunks(self, label: str) -> Generator[Chunk, None, None]:
        """The records in the order of the sources, and within a folder by name."""
        total = sum(document.weight for document in self._documents)
        jobs = jobs_of(self._opened())
        with (
            progress(label, total or None) if self._show_progress else nullcontext(lambda _: None) as advance,
            closing(run_jobs(jobs, self._documents)) as results,
        ):
            try:
                for parsed in results:
                    self._count(parsed)
                    if parsed.chunk is not None and len(parsed.chunk):
                        yield parsed.chunk
                    advance(parsed.weight if total else len(parsed.chunk or ()))
            except GeneratorExit:
                self._sum_up()
                self._warn()
                raise
        self._sum_up()
        self._require_deals()
        self._warn()

    def summary(self) -> str:
        parts = [f"{counted(self.read, 'record')} read", f"{self.skipped:,} skipped"]
        if self.emptied:
            parts.append(f"{counted(self.emptied, 'bad field')} left empty")
        if self.doubts:
            parts.append(counted(self.doubts, "other warning" if self.emptied else "warning"))
        if self.unreadable:
            parts.append(f"{counted(self.unreadable, 'file')} unreadable")
        if self.passed_over:
            parts.append(f"{counted(self.passed_over, 'other file')} passed over")
        return ", ".join(parts)

    def _opened(self) -> Iterator[Document]:
        for document in self._documents:
            for inner in opened(document):
                self.files.update((document.name, inner.name))
                yield inner

    def _remember(self, archive: Archive) -> None:
        for file, line, kind, cause, _ in (
            archive.skips().rows() if archive.version == VERSION else [FORGOTTEN_SKIPS]
        ):
            self.losses.append(Problem(file, line or 0, cause, kind))
            if kind != FORGOTTEN:
                self.remembered += 1
                self.unreadable += kind == UNREADABLE
                self.skipped += kind != UNREADABLE
                if self._verbose:
                    self._tell(str(self.losses[-1]) if line else f"warning: {cause}")

    def _frame(self, frame: pl.DataFrame) -> Document:
        name = f"<frame {len(self.names) + 1}>"
        if "deal" not in frame.columns:
            raise InputError("a frame of deals needs a column `deal`, in PBN form")
        content = io.BytesIO()
        frame.select(name for name in RECORD_SCHEMA if name in frame.columns).write_parquet(content)
        return Document(name, content.getvalue(), "", kind="parquet")

    def _count(self, parsed: Parsed) -> None:
        self.read += len(parsed.chunk or ())
        self.skipped += len(parsed.skipped)
        emptied = sum(problem.kind.startswith("bad-") for problem in parsed.warnings)
        self.emptied += emptied
        self.doubts += len(parsed.warnings) - emptied
        self._with_deals |= parsed.sources
        self.losses += parsed.skipped * self._sightings
        for problem in parsed.skipped:
            self._tell_or_hold(problem, "", _SKIPS_OF_A_KIND)
        for problem in parsed.warnings:
            self._tell_or_hold(problem, "warning: ", _WARNINGS_OF_A_KIND)
        for failure in parsed.failures:
            if isinstance(failure.error, NoRecords):
                self._with_deals.add(failure.source)
            elif failure.name == failure.source:
                raise failure.error
            elif isinstance(failure.error, NotADealFile):
                self.passed_over += 1
                if self._verbose:
                    self._tell(f"passed over: {failure.error}")
            else:
                self.unreadable += 1
                self.losses.append(Problem(failure.name, 0, str(failure.error), UNREADABLE))
                self._tell(f"warning: {failure.error}", always=True)

    def _tell_or_hold(self, problem: Problem, prefix: str, most: int) -> None:
        kind = self._kinds.setdefault(prefix + problem.kind, _Kind(prefix))
        # The first record that each file loses is always reported, so that no such file goes unnamed.
        if kind.told < most or self._verbose or not (prefix or problem.file in self._with_skips):
            kind.told += 1
            self._tell(f"{prefix}{problem}")
        else:
            kind.hold(problem)
        if not prefix:
            self._with_skips.add(problem.file)

    def _sum_up(self) -> None:
        for kind in self._kinds.values():
            if kind.held:
                self._tell(str(kind))

    def _tell(self, problem: str, *, always: bool = False) -> None:
        self._told += 1
        if self._report:
            self._report(problem)
        elif always or len(self._unreported) < _PROBLEMS_IN_A_WARNING:
            self._unreported.append(problem.removeprefix("warning: "))

    def _warn(self) -> None:
        if self._unreported:
            more = self._told > len(self._unreported)
            lines = [f"{self.summary()}:", *self._unreported, *["..."] * more]
            warn("\n".join(lines))

    def _require_deals(self) -> None:
        """A named file of bad records alone is an error only if nothing else was read either."""
        for document in self._documents:
            if (
                document.source
                and not document.archive
                and (
                    document.source not in self._with_deals
                    or (self.skipped > self.remembered and not self.read)
                )
            ):
                causes = "".join(f"\n{problem}" for problem in self._unreported)
                raise InputError(
                    f"{document.source} holds no deal that can be read ({self.summary()}){causes}"
                )


def _flattened(sources: Iterable[Source]) -> Iterator[str | pl.DataFrame]:
    for source in sources:
        if isinstance(source, pl.DataFrame):
            yield source
        elif isinstance(source, str | os.PathLike):
            yield from matching_paths(os.fsdecode(source))
        elif isinstance(source, HasFrame) and "deal" in (frame := source.to_frame()).columns:
            yield frame
        elif isinstance(source, Iterable) and not (isinstance(source, bytes) or hasattr(source, "columns")):
            yield from _flattened(source)
        else:
            kind = f"{type(source).__module__.partition('.')[0]}.{type(source).__name__}"
            raise InputError(f"a source is a path or a polars frame, not {kind.removeprefix('builtins.')}")
