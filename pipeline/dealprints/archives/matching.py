"""Which arriving rows are new records, and which are further sightings of a record.

Rows with the same digest and occurrence are one *reading*. Two readings are twins if one is the other with
less said, if they are one table's result in two collections, or if one is the same text read by an earlier
release. A record is a set of twins, and the fullest stands for it.

Only rows that share a deal are looked at closely. DuckDB holds them, and spills to disk past its limit.
A deal may have thousands of tables, so readings are never compared all with all: the equal readings of a file
are compared once, as one *form*, and forms meet by a hash of what twins must share.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import attrgetter
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb
import numpy as np
import polars as pl

from dealprints.archives.folder import ROW_KINDS, Kind
from dealprints.archives.identity import MOST_DAYS_APART, day, table, wording
from dealprints.archives.parquet import ParquetSource
from dealprints.formats.record import PLAYERS
from dealprints.plumbing.errors import DealprintsError

_ROW_BITS = 40  # a row's `id` is its file's place and then its own
_SIEVE_BITS = 24
_ROWS_AT_ONCE = 1 << 14
_HEADS = pl.Schema({"reading": pl.Int64(), "head": pl.Int64(), "is_misread": pl.Boolean()})

_WORDED = ("event", "site", "room", "scoring", "round", "home_team", "visit_team", *PLAYERS)
_EXACT = ("board", "dealer", "vulnerable", "contract", "declarer", "lead", "tricks")
_MAY_STOP_SHORT = ("date", "auction", "play")
# A twin may lack some of these, but then has none that the other lacks.
_ESSENTIAL = ("board", "event", "date", *PLAYERS, "auction", "contract", "declarer", "lead", "tricks", "play")
_FIELDS = (*_WORDED, *_EXACT, *_MAY_STOP_SHORT, "alerts", "notes", "topic")


class ArchiveFile(NamedTuple):
    """The records come first, then the other stored rows, and last what is `arriving`, oldest first."""

    source: ParquetSource
    kind: Kind
    arriving: bool


class Matching:
    """The last file is the import's own. Any other that is arriving is being migrated."""

    def __init__(self, database: duckdb.DuckDBPyConnection, files: Sequence[ArchiveFile]) -> None:
        self._database, self._files = database, files
        self._sieve = np.zeros(1 << _SIEVE_BITS, np.bool_)  # rules out most stored deals cheaply
        self._draft = len(files) - 1
        self._has_old_readings = False

    def run(self, after_undo: bool) -> None:
        """After an import was undone, the sightings of its records are looked at too."""
        execute = self._database.execute
        execute(_TABLES)
        for place in reversed(range(len(self._files))):
            self._load_deals(
                place, wanted=self._files[place].arriving or (after_undo and self._is_side(place))
            )
        execute(_SHARED)
        if not execute("FROM shared LIMIT 1").fetchall():  # every deal is new
            return
        self._load("seen", "shared", self._sighting_facts)
        execute(_UNCHANGED.format(draft=self._draft, after_undo=after_undo))
        execute(_READINGS)
        # Only an earlier release's reading is ever compared by its text.
        self._has_old_readings = bool(execute("FROM contested WHERE is_old LIMIT 1").fetchall())
        self._load("fields", "contested", self._field_facts)
        execute(_TWINS)
        self._group_twins()
        execute(_CHANGES.format(draft=self._draft))

    def changes(self, place: int, start: int, stop: int) -> pl.DataFrame:
        """Of those of these rows that change: `row`, `kind` (null to drop it), `occurrence` and `record`."""
        first = (place << _ROW_BITS) + start
        query = "SELECT id - $1 AS row, kind, occurrence, record FROM changes WHERE id >= $1 AND id < $2"
        return pl.DataFrame(self._database.sql(query, params=[first, first + stop - start]).pl())

    def changed_files(self) -> set[int]:
        return {place for (place,) in self._database.sql("SELECT DISTINCT file FROM changes").fetchall()}

    def counts(self) -> tuple[int, int, int]:
        """Of the import's own rows: those dropped, those that are no record, and records that replace one."""
        query = """
            SELECT count(*) FILTER (kind IS NULL), count(*) FILTER (kind IS DISTINCT FROM 'records'),
                (SELECT count(DISTINCT head) FROM placed WHERE file < $1 AND head >> $2 = $1)
            FROM changes WHERE file = $1
        """
        [counts] = self._database.execute(query, [self._draft, _ROW_BITS]).fetchall()
        return counts

    def origins_read_again(self) -> set[str]:
        """The files of this import that still have a deal that they had at an earlier one."""
        return {f"{origin:016x}" for (origin,) in self._database.sql("FROM read_again").fetchall()}

    def _is_side(self, place: int) -> bool:
        return self._files[place].kind != "records"

    def _load_deals(self, place: int, wanted: bool) -> None:
        source = self._files[place].source
        for group in range(source.groups):
            deals = source.read(group, ["deal"]).to_series().hash().to_numpy()
            slots = deals >> (64 - _SIEVE_BITS)
            self._sieve[slots] |= wanted
            # A side file is taken whole, since a later one in this order may still set the sieve.
            rows = np.flatnonzero(self._sieve[slots] | self._is_side(place))
            ids = (place << _ROW_BITS) + source.starts[group] + rows
            frame = pl.DataFrame({"id": ids, "deal": deals[rows]})
            self._insert("deals", frame.with_columns(wanted=wanted, alone=wanted and self._is_side(place)))

    def _load(self, name: str, ids: str, facts: Callable[[int, int, pl.Series], pl.DataFrame]) -> None:
        """Fills a table with facts about the rows that another lists."""
        for place, (source, _, _) in enumerate(self._files):
            for group in range(source.groups):
                first, stop = ((place << _ROW_BITS) + source.starts[each] for each in (group, group + 1))
                query = f"SELECT id, deal FROM {ids} WHERE id >= $1 AND id < $2 ORDER BY id"
                if len(wanted := self._database.sql(query, params=[first, stop]).pl()):
                    self._insert(name, wanted.hstack(facts(place, group, wanted["id"] - first)))

    def _sighting_facts(self, place: int, group: int, rows: pl.Series) -> pl.DataFrame:
        source, kind, arriving = self._files[place]
        columns = ["digest", "occurrence", "origin", "file", "line", "event", "release"]
        frame = source.read(group, [*columns, *["record"] * self._is_side(place)], rows.to_numpy())
        base_name = pl.col("file").str.replace(r".*[/\\]", "")  # format 1 has no origins to go by
        return frame.select(
            "digest",
            pl.col("origin").str.decode("hex").bin.reinterpret(dtype=pl.UInt64, endianness="big"),
            wording("event"),
            pl.col("^record$"),
            stored_occurrence="occurrence",
            place=pl.struct("file", "line").hash(),
            base_name=base_name.hash(),
            spot=pl.struct(base_name, "line").hash(),
            is_old=pl.col("release").is_null(),
            file=pl.lit(place),
            stored_kind=pl.lit(kind),
            arriving=pl.lit(arriving),
        )

    def _field_facts(self, place: int, group: int, rows: pl.Series) -> pl.DataFrame:
        needs_text = self._has_old_readings
        frame = self._files[place].source.read(
            group, ["deal", "line", *_FIELDS, *["raw"] * needs_text], rows.to_numpy()
        )
        raw = pl.col("raw") if needs_text else pl.lit(None, pl.String)
        said = {name: pl.col(name).is_not_null().cast(pl.Int64) for name in _FIELDS}
        lengths = pl.col("auction", "play").list.len(), pl.col("date", "notes").str.count_matches(r"\w")
        return frame.with_columns(*map(wording, _WORDED), table()).select(
            *_WORDED,
            *_EXACT,
            "date",
            "table",
            "line",
            pl.col("auction", "play").list.join(" ") + " ",
            day(),
            text=raw.str.replace_all(r"[^0-9A-Za-z]+", ""),
            lines=raw.str.count_matches("\n", literal=True) + 1,
            essentials=pl.sum_horizontal(said[name] * (1 << bit) for bit, name in enumerate(_ESSENTIAL)),
            # The result counts most: a twin without one must neither hide it nor join two that differ.
            fullness=(said["tricks"] * 2 + said["lead"]) * (1 << 48)
            + pl.sum_horizontal(said[name] for name in _ESSENTIAL) * (1 << 40)
            + pl.sum_horizontal(said.values()) * (1 << 32)
            + pl.sum_horizontal(lengths),
        )

    def _group_twins(self) -> None:
        with self._database.cursor() as cursor:
            result = cursor.execute(_CANDIDATES)
            rows = chain.from_iterable(iter(lambda: result.fetchmany(_ROWS_AT_ONCE), []))
            heads: list[tuple[int, int, bool]] = []
            for _, readings in groupby((_Reading(*row) for row in rows), attrgetter("deal")):
                heads += _Grouping(list(readings)).heads()
                if len(heads) >= _ROWS_AT_ONCE:
                    self._insert("heads", pl.DataFrame(heads, _HEADS, orient="row"))
                    heads = []
        self._insert("heads", pl.DataFrame(heads, _HEADS, orient="row"))

    def _insert(self, name: str, frame: pl.DataFrame) -> None:
        self._database.register("frame", frame.to_arrow())
        self._database.execute(f"INSERT INTO {name} BY NAME FROM frame")


@contextmanager
def matched(files: Sequence[ArchiveFile], after_undo: bool) -> Iterator[Matching]:
    with TemporaryDirectory(prefix="dealprints-") as scratch:
        try:
            with duckdb.connect(
                config={"temp_directory": scratch, "memory_limit": "400MB", "threads": 2}
            ) as database:
                database.execute("SET enable_progress_bar = false")
                matching = Matching(database, files)
                matching.run(after_undo)
                yield matching
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            cause = str(error).partition("\n")[0]
            raise DealprintsError(f"cannot compare the records: {cause}. Nothing was stored") from None
        except RuntimeError as error:
            raise KeyboardInterrupt if str(error) == "Query interrupted" else error from None


class _Reading(NamedTuple):
    deal: int
    id: int
    form: int  # the first of its file's equal readings
    head: int | None  # the reading that stands for its record, if it is stored
    fullness: int
    files: list[int]  # the arriving files that have it
    twins: list[int] | None  # forms, the likeliest first. Only a form's first reading lists them
    misread: list[int] | None  # the readings that an earlier release made of the same text


@dataclass
class _Record:
    head: _Reading
    files: set[int] = field(default_factory=set)
    readings: set[int] = field(default_factory=set)


class _Grouping:
    """Sorts the readings of one deal into records. The stored ones come first, and a form's come together."""

    def __init__(self, readings: list[_Reading]) -> None:
        self._readings = {reading.id: reading for reading in readings}
        self._forms: dict[int, list[int]] = {}
        for reading in readings:
            self._forms.setdefault(reading.form, []).append(reading.id)
        self._records: dict[int, _Record] = {}
        self._misread: set[int] = set()
        # A twin that was taken or refused once would be refused to the next reading of the same files.
        self._untried: dict[tuple[object, ...], Iterator[int]] = {}

    def heads(self) -> list[tuple[int, int, bool]]:
        """The rows of `_HEADS`."""
        for reading in self._readings.values():
            if reading.head is None:
                record = self._joined(reading)
            else:
                record = self._records.get(reading.head) or _Record(self._readings[reading.head])
                self._put(reading.head, record)
            record.files.update(reading.files)
            self._put(reading.id, record)
        return [(id, record.head.id, id in self._misread) for id, record in self._records.items()]

    def _joined(self, reading: _Reading) -> _Record:
        own = set(reading.misread or ()) - self._misread  # several, where one game was cut into pieces
        record = self._record_for(reading, own) or _Record(reading)
        if reading.fullness > record.head.fullness or record.head.id in own:
            record.head = reading
        for id in own & self._records.keys():
            old = self._records[id]
            for each in list(old.readings) if old.head.id in own else [id]:
                self._put(each, record)
        self._misread |= own
        return record

    def _put(self, id: int, record: _Record) -> None:
        self._records.get(id, record).readings.discard(id)
        self._records[id] = record
        record.readings.add(id)

    def _record_for(self, reading: _Reading, misread: set[int]) -> _Record | None:
        """Two rows of one file are two tables. A bare deal is every table's twin, but joins no two."""
        files = frozenset(reading.files)
        twins = self._untried.setdefault((reading.form, files), self._twins(reading.form, files))
        for twin in chain(reading.misread or (), twins):
            record = self._records.get(twin)
            if record and record.files.isdisjoint(files):
                is_as_full = twin not in misread and self._readings[twin].fullness >= reading.fullness
                if record.head.id == twin or is_as_full:
                    return record
        return None

    def _twins(self, form: int, files: frozenset[int]) -> Iterator[int]:
        for twin in self._readings[form].twins or ():
            if twin in self._records:
                is_as_full = self._readings[twin].fullness >= self._readings[form].fullness
                yield from self._untried.setdefault((twin, files, is_as_full), iter(self._forms[twin]))


_TABLES = f"""
    CREATE TYPE KIND AS ENUM {ROW_KINDS};
    CREATE TABLE deals (id BIGINT, deal UBIGINT, wanted BOOLEAN, alone BOOLEAN);
    CREATE TABLE seen (
        id BIGINT, deal UBIGINT, file INTEGER, stored_kind KIND, arriving BOOLEAN, is_old BOOLEAN,
        digest UUID, stored_occurrence INTEGER, origin UBIGINT, record TEXT,
        event UBIGINT, place UBIGINT, base_name UBIGINT, spot UBIGINT
    );
    CREATE TABLE fields (
        id BIGINT, deal UBIGINT, {", ".join(f"{name} UBIGINT" for name in _WORDED)},
        {", ".join(f"{name} TEXT" for name in (*_EXACT, *_MAY_STOP_SHORT))},
        "table" UBIGINT, day INTEGER, line BIGINT, lines BIGINT, text TEXT, essentials BIGINT, fullness BIGINT
    );
    CREATE TABLE heads (reading BIGINT, head BIGINT, is_misread BOOLEAN);
    CREATE TABLE changes (id BIGINT, file INTEGER, kind TEXT, occurrence INTEGER, record TEXT);
    CREATE TABLE read_again (origin UBIGINT);
    CREATE TABLE placed (file INTEGER, head BIGINT);
    CREATE MACRO name_of(digest, occurrence) AS replace(digest::TEXT, '-', '') || '-' || occurrence
"""

_SHARED = """
    CREATE TABLE shared AS SELECT id, deal FROM deals
    SEMI JOIN (SELECT deal FROM deals GROUP BY deal HAVING bool_or(wanted) AND count(*) > 1 OR bool_or(alone))
    USING (deal) ORDER BY id;
    DROP TABLE deals
"""

# A short cut for files that are imported again: where each gives a deal just as before, its rows are dropped.
_UNCHANGED = """
    CREATE TABLE by_origin AS
    SELECT deal, origin, min(file) < {draft} AND max(file) = {draft} AS is_again,
        NOT bool_or(arriving AND file < {draft}) AND (
            max(file) < {draft} OR sum(hash(digest)::HUGEINT * if(arriving, 1, -1)) = 0
        ) AS is_unchanged
    FROM seen GROUP BY deal, origin;

    INSERT INTO read_again SELECT DISTINCT origin FROM by_origin WHERE is_again;
    CREATE TABLE changed AS SELECT DISTINCT deal FROM by_origin WHERE NOT is_unchanged OR {after_undo};
    INSERT INTO changes BY NAME
    SELECT id, file FROM seen ANTI JOIN changed USING (deal) WHERE arriving ORDER BY id;
    DROP TABLE by_origin
"""

# A reading goes by the id of its first row. A sighting is `known` if its file gave that reading before.
# If a record's file was deleted, its first remaining row stands for it.
_READINGS = """
    CREATE TABLE numbered AS
    SELECT *, CASE WHEN arriving THEN min(stored_occurrence) OVER equals - 1 + row_number() OVER equals
        ELSE stored_occurrence END::INTEGER AS occurrence
    FROM seen SEMI JOIN changed USING (deal)
    WINDOW equals AS (PARTITION BY file, origin, digest ORDER BY stored_occurrence, id);
    DROP TABLE seen;

    CREATE TABLE sightings AS
    SELECT * EXCLUDE (place), min(id) OVER (PARTITION BY digest, occurrence) AS reading,
        arriving AND id > least(
            min(id) OVER (PARTITION BY digest, occurrence, origin),
            min(id) OVER (PARTITION BY digest, occurrence, place),
            min(id) FILTER (is_old) OVER (PARTITION BY digest, occurrence, spot)
        ) AS known
    FROM numbered;
    DROP TABLE numbered;

    CREATE TABLE readings AS
    SELECT id, deal, file, origin, base_name, is_old, digest, occurrence,
        min(id) OVER (PARTITION BY digest, file, origin, is_old) AS form,
        is_old AND id NOT IN (SELECT reading FROM sightings WHERE arriving AND NOT is_old) AS is_stale,
        CASE WHEN NOT arriving
            THEN min(id) OVER (PARTITION BY coalesce(record, name_of(digest, occurrence)), arriving)
        END AS head
    FROM sightings WHERE id = reading;

    CREATE TABLE contested AS FROM readings SEMI JOIN (
        SELECT deal FROM sightings GROUP BY deal
        HAVING bool_or(arriving AND id = reading) AND min(reading) != max(reading)
            AND (min(file) != max(file) OR min(origin) != max(origin) OR min(event) != max(event))
    ) USING (deal) ORDER BY id
"""


def _agree(*names: str) -> str:
    """Where both say something."""
    tests = (
        f"starts_with(a.{name}, b.{name}) OR starts_with(b.{name}, a.{name})"
        if name in _MAY_STOP_SHORT
        else f"a.{name} = b.{name}"
        for name in names
    )
    return " AND ".join(f"coalesce({test}, true)" for test in tests)


_WITHIN_MASK = ", ".join(
    f"if(mask & {1 << bit} > 0, {name}, NULL)"
    for bit, name in enumerate(_ESSENTIAL)
    if name not in _MAY_STOP_SHORT
)
_APART = (
    "(a.head IS NULL OR b.head IS NULL) AND (a.file != b.file OR a.origin != b.origin OR a.event != b.event)"
)

# To meet a form that says less, each is hashed by just the essentials that such a form of its deal has.
# Finished auctions cannot stop short of each other, so where all are finished they go into the hash too.
_TWINS = f"""
    CREATE VIEW sides AS FROM fields JOIN contested USING (id, deal);
    CREATE TABLE forms AS SELECT * EXCLUDE (text) FROM sides WHERE id = form;

    CREATE TABLE twins AS
    WITH masked AS NOT MATERIALIZED (
        SELECT *, hash(deal, mask, {_WITHIN_MASK}, if(
            bool_and(coalesce(auction LIKE '% Pass Pass Pass ', false))
                OVER (PARTITION BY deal, mask), auction, NULL
        )) AS key
        FROM forms JOIN (SELECT DISTINCT deal, essentials AS mask FROM forms) USING (deal)
        WHERE essentials & mask = mask
    ), pairs AS (
        SELECT a.id AS one, b.id AS other FROM masked a JOIN masked b USING (key, deal, mask)
        WHERE a.essentials = mask AND {_APART} AND {_agree(*_EXACT, *_WORDED, *_MAY_STOP_SHORT)}
        UNION ALL
        SELECT a.id, b.id FROM forms a JOIN forms b USING ("table", deal)
        WHERE {_APART} AND {_agree("lead", "tricks")}
            AND coalesce(abs(a.day - b.day) <= {MOST_DAYS_APART}, true)
            AND ({_agree("room")} OR a.event != b.event OR a.date != b.date)
    )
    SELECT a.deal, a.id, list(b.id ORDER BY a.origin = b.origin DESC, b.fullness DESC, b.id) AS twins
    FROM (SELECT DISTINCT unnest([one, other]) AS id, unnest([other, one]) AS twin FROM pairs) pair
    JOIN forms a ON a.id = pair.id JOIN forms b ON b.id = pair.twin
    WHERE a.head IS NULL GROUP BY a.deal, a.id;

    CREATE TABLE misread AS
    SELECT a.deal, a.id, list(b.id ORDER BY a.origin = b.origin DESC, b.fullness DESC, b.id) AS misread
    FROM (
        SELECT *, unnest(range((line - lines) // 8, (line + lines) // 8 + 1)) AS near FROM sides
        WHERE head IS NULL AND NOT is_old AND text != ''
    ) a JOIN (SELECT *, line // 8 AS near FROM sides WHERE is_stale AND text != '') b
    USING (deal, base_name, near)
    WHERE {_APART} AND CASE WHEN len(a.text) > len(b.text) THEN contains(a.text, b.text)
        ELSE a.line = b.line AND contains(b.text, a.text) END
    GROUP BY a.deal, a.id
"""

_CANDIDATES = """
    WITH paired AS (SELECT deal FROM twins UNION SELECT deal FROM misread)
    SELECT deal, id, form, head, fullness, coalesce(files, []), twins, misread
    FROM sides SEMI JOIN paired USING (deal)
    LEFT JOIN (
        SELECT reading AS id, list(hash(file, origin, event)) AS files FROM sightings
        SEMI JOIN paired USING (deal) WHERE arriving GROUP BY reading
    ) USING (id)
    LEFT JOIN twins USING (deal, id) LEFT JOIN misread USING (deal, id)
    ORDER BY deal, head IS NULL, NOT is_old, fullness DESC, form, id
"""

# A sighting is `replaced` if its file has since been read again, and gave the record in another form.
_CHANGES = """
    CREATE OR REPLACE TABLE placed AS
    SELECT sightings.*, coalesce(heads.head, readings.head, reading) AS head, is_misread
    FROM sightings JOIN readings ON readings.id = reading LEFT JOIN heads USING (reading);

    INSERT INTO changes SELECT id, file, kind, occurrence, record FROM (
        SELECT placed.id, placed.file, stored_kind, stored_occurrence, placed.occurrence,
            placed.record AS stored_record,
            CASE
                WHEN placed.id = placed.head THEN 'records'
                WHEN known AND placed.file = {draft} THEN NULL
                WHEN known OR is_misread OR stored_kind = 'replaced' THEN 'replaced'
                WHEN placed.file < max(placed.file) FILTER (arriving AND NOT known)
                    OVER (PARTITION BY placed.head, placed.origin) THEN 'replaced'
                ELSE 'sightings'
            END AS kind,
            if(placed.id = placed.head, NULL, name_of(readings.digest, readings.occurrence)) AS record
        FROM placed JOIN readings ON readings.id = placed.head
    ) WHERE (kind, occurrence, record) IS DISTINCT FROM (stored_kind::TEXT, stored_occurrence, stored_record)
    ORDER BY id
"""
