"""Files bundled into pieces of work, and what reading each piece yields."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dealprints.archives.chunks import Chunk, FrameChunk
from dealprints.archives.documents import READ_ERRORS, STDIN, Document, unreadable
from dealprints.archives.parquet import ParquetSource
from dealprints.errors import InputError
from dealprints.formats.reading import Draft, batches, read_drafts
from dealprints.formats.record import Problem

_JOB_BYTES = 2 << 20
_JOB_FILES = 2_000


@dataclass(frozen=True)
class Job:
    """One large file, or many small ones, since every batch of records has a fixed cost."""

    documents: list[Document]

    @property
    def can_travel(self) -> bool:
        """Whether another process should read it. Parquet is read on threads, and a stream cannot be sent."""
        first = self.documents[0]
        return not first.is_parquet and isinstance(first.content, bytes | Path | InputError)


class Failure(NamedTuple):
    error: InputError
    is_named: bool


@dataclass
class Harvest:
    """The next records of a job, and what was met on the way to them."""

    chunk: Chunk | None = None
    skipped: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)  # the named files that the records, good or bad, came from
    weight: int = 0  # progress since the last one


def jobs_of(documents: Iterable[Document]) -> Iterator[Job]:
    bundle: list[Document] = []
    size = 0
    for document in documents:
        is_small = isinstance(document.content, bytes | InputError) and not document.is_parquet
        if is_small:
            bundle.append(document)
            size += len(document.content) if isinstance(document.content, bytes) else 0
        if bundle and (not is_small or size >= _JOB_BYTES or len(bundle) >= _JOB_FILES):
            yield Job(bundle)
            bundle, size = [], 0
        if not is_small:
            yield Job([document])
    if bundle:
        yield Job(bundle)


def harvest(job: Job) -> Iterator[Harvest]:
    return _parquet(job.documents[0]) if job.documents[0].is_parquet else _Texts(job.documents).harvests()


def _parquet(document: Document) -> Iterator[Harvest]:
    assert isinstance(document.content, bytes | Path)
    try:
        source = ParquetSource(document.name, document.content, origin=document.archive or document.name)
        for chunk, skipped in source.chunks():
            sources = {document.source} if len(chunk) or skipped else set()
            yield Harvest(chunk, skipped, sources=sources, weight=document.weight // source.groups)
    except InputError as error:
        yield Harvest(failures=[Failure(error, document.is_named)])


class _Texts:
    def __init__(self, documents: list[Document]) -> None:
        self._documents = documents
        self._failures: list[Failure] = []
        self._stream: BinaryIO | None = None

    def harvests(self) -> Iterator[Harvest]:
        source_of = {document.name: document.source for document in self._documents}
        weight, done = sum(document.weight for document in self._documents), 0
        for batch in batches(self._drafts()):
            files = [*batch.records["file"].unique(), *(problem.file for problem in batch.skipped)]
            sources = {source_of[name] for name in files}
            step = min(max(self._position() - done, 0), weight - done)
            done += step
            yield Harvest(
                FrameChunk(batch.records), batch.skipped, batch.warnings, sources=sources, weight=step
            )
        yield Harvest(failures=self._failures, weight=weight - done)

    def _position(self) -> int:
        """How far a large file has been read."""
        stream = self._stream
        return stream.tell() if stream and not stream.closed and stream.seekable() else 0

    def _drafts(self) -> Iterator[Draft]:
        for document in self._documents:
            try:
                yield from self._drafts_of(document)
            except InputError as error:
                self._failures.append(Failure(error, document.is_named))
            except READ_ERRORS as error:
                self._failures.append(Failure(unreadable(document.name, error), document.is_named))

    def _drafts_of(self, document: Document) -> Iterator[Draft]:
        content = document.content
        if isinstance(content, InputError):
            raise content
        if isinstance(content, bytes):
            yield from read_drafts(io.BytesIO(content), document.name)
        elif isinstance(content, Path):
            with content.open("rb") as self._stream:
                yield from read_drafts(self._stream, document.name)
        elif document.name == STDIN:
            yield from read_drafts(content, document.name)
        else:
            with content:
                yield from read_drafts(content, document.name)
