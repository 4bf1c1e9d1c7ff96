"""Whether a set of deals looks fairly dealt."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from dealprints.archives.chunks import Chunk, Rows
from dealprints.archives.duplicates import first_of_each_deal, match_keys, records_at, repeat_groups
from dealprints.archives.fairness.comparisons import FilterCheck, compare_with_fair_dealing
from dealprints.archives.fairness.verdict import Audit, Repeat
from dealprints.archives.folder import FORGOTTEN
from dealprints.archives.sources import Reading, Source
from dealprints.cards.arrays import Holdings
from dealprints.formats.bulk import are_placeholders, deal_texts
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike
from dealprints.queries.request import as_list

_PLACE = ("file", "line", "board", "event", "date")
_MOST_EXAMPLES = 10


def audit(
    *sources: Source, filter: PathLike | Sequence[PathLike] = (), system: PathLike = "standard"
) -> Audit:
    """Set the sources' distinct deals against exactly what fair dealing gives, and reach a verdict.

    Each source is a deal file, a folder or zip of them, an archive, or a frame with a `deal` column.
    Shapes, points, fits and breaks are always tested; each `filter` adds a test of how many deals pass it.
    Fair deals fail about 1 audit in 100.
    """
    return audit_reading(Reading(sources, sightings=True), as_list(filter), system)


def audit_reading(reading: Reading, filters: Sequence[PathLike], system: PathLike) -> Audit:
    checks = [FilterCheck(each, system) for each in dict.fromkeys(filters)]
    holdings, keys, chunks = [], [], []
    for chunk in reading.chunks("Auditing"):
        holdings.append(chunk.holdings)
        keys.append(match_keys(holdings[-1], "rotated"))
        chunks.append(chunk.compact())
    if not reading.read:
        raise InputError(f"there are no deals to audit: {reading.summary()}")
    all_keys, cards = pl.concat(keys), np.concatenate(holdings)
    tested, placeholders = first_of_each_deal(all_keys), are_placeholders(cards)
    if not placeholders.all():  # one would pass for the wildest of deals
        tested &= ~placeholders
    deals, groups = cards[tested], repeat_groups(chunks, all_keys, "rotated")
    groups = groups.filter(~placeholders[groups["row"].to_numpy()])
    boards = None
    if any(check.needs_board for check in checks):
        boards = pl.concat(chunk.records(["dealer", "vulnerable"]) for chunk in chunks).filter(tested)
    losses = tuple(each for each in reading.losses if each.kind != FORGOTTEN)
    return Audit(
        reading.read,
        len(deals),
        groups["group"].n_unique(),
        (*compare_with_fair_dealing(deals), *(check.compare(deals, boards) for check in checks)),
        reading.skipped,
        reading.unreadable,
        _repeats(groups, cards, chunks),
        groups.filter("undated")["group"].n_unique(),
        losses,
        _placeholders(np.flatnonzero(placeholders), chunks),
        len(losses) < len(reading.losses),
    )


def _placeholders(rows: Rows, chunks: Sequence[Chunk]) -> tuple[str, ...]:
    if not len(rows):
        return ()
    return tuple(map(_place, records_at(chunks, rows, _PLACE, pl.Series("group", rows)).to_dicts()))


def _repeats(groups: pl.DataFrame, cards: Holdings, chunks: Sequence[Chunk]) -> tuple[Repeat, ...]:
    """The first few, those that are surely repeats before the undated."""
    if groups.is_empty():
        return ()
    order = pl.struct("undated", "group").rank("dense")
    groups = groups.with_columns(group=order).filter(pl.col("group") <= _MOST_EXAMPLES)
    rows = groups["row"].to_numpy().astype(np.intp)
    records = records_at(chunks, rows, _PLACE, groups["group"])
    deals = deal_texts(cards[groups.unique("group", keep="first").sort("group")["row"].to_numpy()])
    repeats = []
    for deal, group in zip(deals, records.partition_by("group"), strict=True):
        times = group.unique(["board", "event", "date", "file"], keep="first", maintain_order=True)
        repeats.append(Repeat(deal, tuple(map(_place, (times if len(times) > 1 else group).to_dicts()))))
    return tuple(repeats)


def _place(record: dict[str, Any]) -> str:
    """Such as "Board 7, Club pairs, 2024-03-04, monday.pbn:12"."""
    board = None if record["board"] is None else f"Board {record['board']}"
    return ", ".join(
        filter(None, [board, record["event"], record["date"], f"{record['file']}:{record['line']}"])
    )
