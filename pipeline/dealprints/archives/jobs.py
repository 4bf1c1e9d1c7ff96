"""Files cut or bundled into pieces of work of about one size, and what reading each piece yields."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dealprints.archives.chunks import Chunk, FrameChunk, NumberedChunk
from dealprints.archives.documents import READ_ERRORS, SMALL_FILE_BYTES, Document, stream_of, unreadable
from dealprints.formats.bulk import are_whole
from dealprints.formats.lines import read_up_to
from dealprints.formats.read import Text, batches, none_read, read_drafts, read_text, recognised
from dealprints.formats.readers import zrd
from dealprints.formats.readers.pages import DraftOrWarning
from dealprints.formats.readers.registry import TextReader
from dealprints.formats.record import Problem
from dealprints.plumbing.errors import InputError

_JOB_BYTES = 2 << 20
_FILE_COST_BYTES = 2_000
_ZRD_BYTES_AT_ONCE = zrd.RECORD_BYTES << 16
_SHORTEST_RUN_UP, _LONGEST_RUN_UP = 1 << 15, 1 << 19


class Failure(NamedTuple):
    """A file that gave no records, or no more."""

    error: InputError
    name: str
    source: str

    @classmethod
    def of(cls, document: Document, error: InputError) -> "Failure":
        return cls(error, document.name, document.source)


@dataclass
class Parsed:
    """The next records of a job, and what was met on the way to them."""

    chunk: Chunk | None = None
    skipped: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)  # the named files that the records, good or bad, came from
    weight: int = 0  # progress since the last one


class ReadAhead(NamedTuple):
    """A job done ahead of its turn. For a slice of a file, also its reader as it began and as it ended."""

    parsed: list[Parsed]
    began: TextReader | None = None
    ended: TextReader | None = None


@dataclass(frozen=True)
class Bundle:
    """Small files, taken together since every batch of records has a fixed cost."""

    documents: list[Document]

    def read_ahead(self) -> ReadAhead:
        failures: list[Failure] = []
        parsed = list(_parsed(self._drafts(failures), self.documents))
        return ReadAhead(
            [*parsed, Parsed(failures=failures, weight=sum(each.weight for each in self.documents))]
        )

    def _drafts(self, failures: list[Failure]) -> Iterator[DraftOrWarning]:
        for document in self.documents:
            try:
                if isinstance(document.content, InputError):
                    raise document.content
                assert isinstance(document.content, bytes)
                yield from read_drafts(io.BytesIO(document.content), document.name)
            except InputError as error:
                failures.append(Failure.of(document, error))


@dataclass(frozen=True)
class TextSlice:
    """Some of a large text, which can be read before the slices above it are.

    What a record inherits from those is guessed: a reader as it was further up takes a run-up over the lines
    just before. The guess is checked in turn, and the slice is read again if it was wrong.
    """

    document: Document  # without its content
    blocks: list[str]
    final: bool
    run_up: str
    reader: TextReader  # placed at the start of the run-up

    def read_ahead(self) -> ReadAhead:
        reader = deepcopy(self.reader)
        deque(reader.read(self.run_up, final=False), maxlen=0)
        return self.read_with(reader)

    def read_with(self, reader: TextReader) -> ReadAhead:
        began, document = deepcopy(reader), self.document
        parsed = [Parsed(weight=document.weight)]
        try:
            drafts = read_text(reader, self.blocks, document.name, final=self.final)
            for each in _parsed(drafts, [document]):
                parsed.append(each)  # one by one, since a fault may follow
        except InputError as error:
            return ReadAhead([*parsed, Parsed(failures=[Failure.of(document, error)])], began)
        return ReadAhead(parsed, began, reader)


class Job(NamedTuple):
    """`finish` gives the records when the job's turn has come, using `work` if that was read ahead."""

    finish: Callable[[ReadAhead | None], Iterable[Parsed]]
    work: Bundle | TextSlice | None = None  # what another process could do
    size: int = 0  # in bytes of text


def jobs_of(documents: Iterable[Document]) -> Iterator[Job]:
    bundle: list[Document] = []
    size = 0
    for document in documents:
        content = document.content
        weight = len(content) if isinstance(content, bytes) else 0
        is_small = (
            isinstance(content, bytes | InputError) and weight <= SMALL_FILE_BYTES and document.kind == "text"
        )
        if is_small:
            bundle.append(document)
            size += weight + _FILE_COST_BYTES
        if bundle and (not is_small or size >= _JOB_BYTES):
            yield _bundled(Bundle(bundle), size)
            bundle, size = [], 0
        if document.kind != "text":
            yield _in_turn(_parquet(document) if document.kind == "parquet" else _zrd(document))
        elif not is_small:
            yield from _LargeFile(document).jobs()
    if bundle:
        yield _bundled(Bundle(bundle), size)


def _bundled(bundle: Bundle, size: int) -> Job:
    return Job(lambda ahead: (ahead or bundle.read_ahead()).parsed, bundle, size)


def _in_turn(parsed: Iterable[Parsed]) -> Job:
    return Job(lambda _: parsed)


def _parsed(drafts: Iterable[DraftOrWarning], documents: list[Document]) -> Iterator[Parsed]:
    source_of = {document.name: document.source for document in documents}
    for batch in batches(drafts):
        files = [*batch.records["file"].unique(), *(problem.file for problem in batch.skipped)]
        sources = {source_of[name] for name in files}
        yield Parsed(FrameChunk(batch.records), batch.skipped, batch.warnings, sources=sources)


def _parquet(document: Document) -> Iterator[Parsed]:
    from dealprints.archives.parquet import ParquetSource  # a worker starts sooner without pyarrow

    assert isinstance(document.content, bytes | Path)
    try:
        source = ParquetSource(document.name, document.content, document.weight if document.archive else None)
        if not source.rows:
            yield Parsed(sources={document.source})
        for chunk, skipped in source.chunks():
            sources = {document.source} if len(chunk) or skipped else set()
            yield Parsed(chunk, skipped, sources=sources, weight=document.weight // source.groups)
    except InputError as error:
        yield Parsed(failures=[Failure.of(document, error)])


def _zrd(document: Document) -> Iterator[Parsed]:
    name, first = document.name, 1
    try:
        with stream_of(document) as stream:
            while data := read_up_to(stream, _ZRD_BYTES_AT_ONCE):
                holdings, _ = zrd.decode(data)
                whole = are_whole(holdings)
                bad = (first + np.flatnonzero(~whole)).tolist()
                skipped = [
                    Problem(name, row, "the hands do not have 13 cards each", "wrong-hand-size")
                    for row in bad
                ]
                chunk = NumberedChunk(name, first, holdings[whole], np.flatnonzero(whole) if bad else None)
                first += len(holdings)
                if len(data) % zrd.RECORD_BYTES:
                    skipped.append(
                        Problem(name, first, "the file ends in the middle of a deal", "missing-hands")
                    )
                yield Parsed(chunk, skipped, sources={document.source}, weight=len(data))
    except READ_ERRORS as error:
        yield Parsed(failures=[Failure.of(document, unreadable(name, error))])


class _LargeFile:
    """A file that is read as a stream, and cut into slices."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._reader: TextReader | None = None  # after the last slice that was finished; None after a fault
        self._run_up = _SHORTEST_RUN_UP
        self._has_records = False

    def jobs(self) -> Iterator[Job]:
        document = self._document
        try:
            with stream_of(document) as stream:
                content = recognised(stream, document.name)
                if isinstance(content, Text):
                    yield from self._slices(content)
                else:
                    yield from (_in_turn([each]) for each in _parsed(content, [document]))
        except (InputError, *READ_ERRORS) as error:
            cause = error if isinstance(error, InputError) else unreadable(document.name, error)
            yield _in_turn([Parsed(failures=[Failure.of(document, cause)])])

    def _slices(self, text: Text) -> Iterator[Job]:
        self._reader = text.reader
        above, line, unweighed = "", 1, self._document.weight
        for blocks, final in _runs(text.blocks):
            if self._reader is None:
                return
            run_up = above[-self._run_up :].partition("\n")[2]
            reader = replace(self._reader, line=line - run_up.count("\n"), rest="")
            size = sum(map(len, blocks))
            weight = unweighed if final else min(size, unweighed)
            piece = TextSlice(
                replace(self._document, content=b"", weight=weight), blocks, final, run_up, deepcopy(reader)
            )
            yield Job(partial(self._finish, piece), piece, size)
            above, unweighed = blocks[-1], unweighed - weight
            line += sum(block.count("\n") for block in blocks)

    def _finish(self, piece: TextSlice, ahead: ReadAhead | None) -> Iterator[Parsed]:
        if self._reader is None:
            return
        if ahead and ahead.began != self._reader:
            ahead, self._run_up = None, min(4 * self._run_up, _LONGEST_RUN_UP)
        parsed, _, self._reader = ahead or piece.read_with(self._reader)
        self._has_records |= any(each.sources for each in parsed)
        yield from parsed
        if piece.final and self._reader and not self._has_records:
            yield Parsed(failures=[Failure.of(piece.document, none_read(piece.document.name))])


def _runs(blocks: Iterable[str]) -> Iterator[tuple[list[str], bool]]:
    """The blocks of each slice, and whether it is the last."""
    run: list[str] = []
    for block in blocks:
        if sum(map(len, run)) >= _JOB_BYTES:
            yield run, False
            run = []
        run.append(block)
    yield run, True
