"""Whether a set of deals looks fairly dealt."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from dealprints.archives.chunks import Chunk, PackedChunk
from dealprints.archives.duplicates import first_of_each_deal, match_keys, records_at, repeat_groups
from dealprints.archives.fairness.comparisons import FilterCheck, compare_with_fair_dealing
from dealprints.archives.fairness.verdict import Audit, Repeat
from dealprints.archives.folder import is_archive
from dealprints.archives.sources import Reading, Source
from dealprints.cards.arrays import Holdings
from dealprints.formats.bulk import deal_texts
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
    return audit_reading(Reading(sources), as_list(filter), system)


def audit_reading(reading: Reading, filters: Sequence[PathLike], system: PathLike) -> Audit:
    checks = [FilterCheck(each, system) for each in dict.fromkeys(filters)]
    holdings, keys, boards, places = [], [], [], []
    for chunk in reading.chunks("Auditing"):
        holdings.append(chunk.holdings)
        keys.append(match_keys(chunk, "rotated"))
        places.append(PackedChunk(chunk.records(_PLACE)))
        if any(check.needs_board for check in checks):
            boards.append(chunk.records(["dealer", "vulnerable"]))
    if not reading.read:
        raise InputError(f"there are no deals to audit: {reading.summary()}")
    all_keys = pl.concat(keys)
    distinct = first_of_each_deal(all_keys)
    cards = np.concatenate(holdings)
    deals, groups = cards[distinct], repeat_groups(all_keys, "rotated")
    dealt_on = pl.concat(boards).filter(distinct) if boards else None
    return Audit(
        reading.read,
        len(deals),
        groups["group"].n_unique(),
        (*compare_with_fair_dealing(deals), *(check.compare(deals, dealt_on) for check in checks)),
        reading.skipped,
        reading.unreadable,
        _repeats(groups, cards, places),
        groups.filter("undated")["group"].n_unique(),
        any(map(is_archive, reading.names)),
    )


def _repeats(groups: pl.DataFrame, cards: Holdings, places: Sequence[Chunk]) -> tuple[Repeat, ...]:
    """The first few, those that are surely repeats before the undated."""
    if groups.is_empty():
        return ()
    order = pl.struct("undated", "group").rank("dense")
    groups = groups.with_columns(group=order).filter(pl.col("group") <= _MOST_EXAMPLES)
    rows = groups["row"].to_numpy().astype(np.intp)
    records = records_at(places, rows, _PLACE, groups["group"])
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
