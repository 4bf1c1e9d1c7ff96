"""An archive in SQL: the views `deals`, `sightings` and `skipped`."""

import glob
from pathlib import Path

import duckdb
import polars as pl

from dealprints.archives.folder import FORGOTTEN, SIDE_SCHEMA, open_archive
from dealprints.archives.outcomes import BOARD_CYCLE, CONTRACTS, declarers_scores
from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat, vulnerability_of
from dealprints.plumbing.errors import DealprintsError
from dealprints.plumbing.files import PathLike

VIEWS = ("deals", "sightings", "skipped")


def create_views(connection: duckdb.DuckDBPyConnection, path: PathLike) -> tuple[str, ...]:
    """Returns their names."""
    archive = open_archive(path)

    def rows(files: list[Path], frame: pl.DataFrame) -> duckdb.DuckDBPyRelation:
        """The frame gives every column, even where there is no file or an older one lacks some."""
        given = connection.from_arrow(frame.to_arrow())
        if not files:
            return given
        paths = [glob.escape(str(file.absolute())) for file in files]
        stored = connection.read_parquet(paths, hive_partitioning=False, union_by_name=True)
        columns = (
            f'"{name}"' if name in stored.columns else f'NULL::{kind} AS "{name}"'
            for name, kind in zip(given.columns, given.types, strict=True)
        )
        stored = stored.select(", ".join(columns))
        return stored.union(given) if len(frame) else stored

    try:
        records = rows(archive.files("records"), archive.orphans("sightings", "replaced"))
        firsts = rows(archive.files("records"), archive.orphans("replaced"))
        others = rows(archive.files("sightings"), SIDE_SCHEMA.to_frame()).select(
            "* EXCLUDE (record) REPLACE (record[:32] AS digest, record[34:]::INTEGER AS occurrence)"
        )
        for name, relation in (("deals", records), ("sightings", firsts.union(others))):
            relation.select(f"* EXCLUDE (origin, release), {_derived_columns()}").create_view(name)
        skips = archive.skips().filter(pl.col("kind") != FORGOTTEN).drop("origin")
        connection.from_arrow(skips.to_arrow()).create_view("skipped")
    except duckdb.Error as error:
        cause = str(error).strip().partition("\n")[0]
        raise DealprintsError(f"cannot read the archive {path}: {cause}") from None
    return VIEWS


def _derived_columns() -> str:
    """Those of `outcomes`, and each hand's points and lengths."""
    position = "CASE " + " ".join(f"WHEN auction[{n}] != 'Pass' THEN {n}" for n in range(1, 5)) + " END"
    columns = {
        "opening_bid": f"auction[{position}]",
        "opening_seat": f"'NESWNES'[instr('NESW', dealer) + {position} - 1]",
        "opening_position": position,
        "score": _score(),
    }
    hands = {seat: f"substr(deal, {3 + 17 * seat}, 16)" for seat in Seat}
    lengths = {
        (seat, suit): f"strlen(split_part({hands[seat]}, '.', {suit + 1}))::INTEGER"
        for seat in Seat
        for suit in Suit
    }
    for seat, hand in hands.items():
        held = (f"{n} * (16 - strlen(replace({hand}, '{honour}', '')))" for n, honour in enumerate("JQKA", 1))
        columns[f"{seat.name}_hcp"] = f"({' + '.join(held)})::INTEGER"
    columns |= {f"{seat.name}_shape": f"split_part(dealprint, '-', {seat.after(1) + 1})" for seat in Seat}
    columns |= {f"{seat.name}_{suit.name}": length for (seat, suit), length in lengths.items()}
    for name, seat in (("ns_fit", Seat.NORTH), ("ew_fit", Seat.EAST)):
        fits = (f"{lengths[seat, suit]} + {lengths[seat.partner, suit]}" for suit in Suit)
        columns[name] = f"greatest({', '.join(fits)})"
    return ", ".join(f"{value} AS {name.lower()}" for name, value in columns.items())


def _score() -> str:
    by_board = f"{[vulnerability_of(n).label for n in BOARD_CYCLE]}[nullif(board, 0) % 16 + 1]"
    side = "['NS', 'EW', 'NS', 'EW'][instr('NESW', declarer)]"
    vulnerable = f"(coalesce(vulnerable, {by_board}) IN ('All', {side}))::INTEGER"
    place = f"((list_position({list(CONTRACTS)}, contract) - 1) * 2 + {vulnerable}) * 14 + tricks + 1"
    sign = f"CASE {side} WHEN 'NS' THEN 1 WHEN 'EW' THEN -1 END"
    scores = f"('{declarers_scores()}'::INTEGER[])"  # as one text, it is bound far quicker than as a list
    return f"CASE contract WHEN 'Pass' THEN 0 ELSE {scores}[{place}] * {sign} END"
