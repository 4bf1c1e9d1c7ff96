"""`solve`: the twenty results and par of deals that are given."""

import os
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.archives.chunks import Chunk
from dealprints.archives.found import Seats, scoring_codes
from dealprints.archives.search import RecordSearch
from dealprints.archives.sources import FIELDS, Reading, Source
from dealprints.cards.deals import Deal
from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.dealing.boards import Board, Deals
from dealprints.double_dummy.columns import tables_frame
from dealprints.double_dummy.dds import load_solver
from dealprints.double_dummy.solver import Interrupted, tables
from dealprints.formats.bulk import holdings_from_text
from dealprints.plumbing.progress import note, progress
from dealprints.plumbing.text import counted, plain
from dealprints.queries.board_cycle import board_cycle

_BATCH = 256  # deals that are solved before any is printed
_COUNTED_AHEAD = 50_000  # records that are read first, to give the progress bar an end


def solve(
    *sources: Source | Deal | Iterable[Deal],
    dealer: Seat | SeatName | None = None,
    vul: Vulnerability | VulnerabilityName | None = None,
) -> pl.DataFrame:
    """Each deal's double-dummy tricks, from `n_nt` to `w_c`, with `par` for North-South and `par_contracts`.

    A source is a `Deal`, a deal's PBN text, what `deal` returns, or any source of `find`, whose columns come
    first. `vul` replaces every board's own, and so does `dealer` unless the board has an auction. What a
    record does not state follows from its board's number. With neither it has no par, but on a deal that is
    in no file nobody is vulnerable.
    """
    solving, reading = Solving.of(dealer, vul), Reading(typed_as_frames(sources), show_progress=False)
    return solving.to_frame(reading, None)


def typed_as_frames(sources: Iterable[Any]) -> Iterator[Source]:
    """The sources, with a frame for each run of deals that are given as objects or as text."""
    for is_typed, run in groupby(_each(sources), lambda source: isinstance(source, Deal)):
        if is_typed:
            yield pl.DataFrame(map(_record, run), infer_schema_length=None)
        else:
            yield from run


def _each(sources: Iterable[Any]) -> Iterator[Any]:
    for source in sources:
        if isinstance(source, str) and _is_typed(source):
            in_quotes = re.fullmatch(r"""[^"']*["'](.*)["'][\s\]]*""", plain(source))  # as in a Deal tag
            yield Deal.parse(in_quotes[1] if in_quotes else source)
        elif isinstance(source, Iterable) and not isinstance(source, str | bytes | pl.DataFrame | Deals):
            yield from _each(source)
        else:
            yield source


def _is_typed(text: str) -> bool:
    """A drive's letter looks like a seat, but a path has slashes or few dots."""
    if os.path.exists(text) or re.search(r"[/\\]", text):
        return False
    return text.count(".") >= 9 or (":" in text and text.count(".") >= 3)


def _record(deal: Deal) -> dict[str, Any]:
    if not isinstance(deal, Board):
        return {"deal": str(deal)}
    facts = {"board": deal.board, "dealer": deal.dealer.letter, "vulnerable": deal.vulnerable.label}
    return {"deal": str(deal), **facts}


@dataclass(frozen=True)
class Solving(RecordSearch):
    """A search that finds and solves every record, after making `changes` to its board."""

    changes: tuple[pl.Expr, ...] = ()

    @classmethod
    def of(cls, dealer: Seat | SeatName | None, vul: Vulnerability | VulnerabilityName | None) -> "Solving":
        load_solver()
        board, changes = board_cycle(dealer, vul)[0], []
        if dealer is not None:
            was_bid = pl.col("auction").list.len() > 0  # its calls are counted from its own dealer
            changes.append(pl.when(was_bid).then("dealer").otherwise(pl.lit(board.dealer.letter)))
        if vul is not None:
            changes.append(pl.lit(board.vulnerable.label).alias("vulnerable"))
        return cls(_as_they_sit, _as_they_sit, slow=True, solves=True, changes=tuple(changes))

    def frames(
        self, reading: Reading, columns: Sequence[str], limit: int | None
    ) -> Generator[pl.DataFrame, None, None]:
        """Ctrl-C is raised after the records that were solved by then."""
        typed = recorded = 0  # with no vulnerability
        with closing(reading.chunks("Reading")) as chunks:
            ahead, total = _read_ahead(chunks)
            with progress("Solving", total) as advance:
                for records in self._batches(chain(ahead, chunks), columns):
                    try:
                        tricks = tables(holdings_from_text(records["deal"]), advance)
                    except Interrupted as stop:
                        if len(stop.solved):
                            yield _joined(records, stop.solved, columns)
                        raise KeyboardInterrupt from None
                    unknown = records["file"].filter(scoring_codes(records)["vulnerabilities"] < 0)
                    typed, recorded = typed + unknown.null_count(), recorded + unknown.count()
                    yield _joined(records, tricks, columns)
        if typed:
            note(f"note: par takes nobody as vulnerable on {counted(typed, 'deal')}; --vul can say otherwise")
        if recorded:
            note(f"note: no par for {counted(recorded, 'record')} with no vulnerability; --vul can give one")

    def _batches(self, chunks: Iterable[Chunk], columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        in_a_file = ~pl.col("file").str.starts_with("<frame ")
        for chunk in chunks:
            records = chunk.records(list(dict.fromkeys([*FIELDS, *columns])))
            records = records.with_columns(pl.when(in_a_file).then(pl.col("file", "line")), *self.changes)
            yield from records.iter_slices(_BATCH)


def _as_they_sit(chunk: Chunk) -> Seats:
    return np.full(len(chunk), Seat.SOUTH, np.int8)


def _read_ahead(chunks: Iterator[Chunk]) -> tuple[list[Chunk], int | None]:
    ahead, total = [], 0
    for chunk in chunks:
        ahead.append(chunk)
        if (total := total + len(chunk)) > _COUNTED_AHEAD:
            return ahead, None
    return ahead, total


def _joined(records: pl.DataFrame, tricks: NDArray[np.int8], columns: Sequence[str]) -> pl.DataFrame:
    records = records.head(len(tricks))
    codes = scoring_codes(records)
    sides = codes["vulnerabilities"]
    sides = np.where(records["file"].is_null().to_numpy() & (sides < 0), Vulnerability.NONE, sides)
    return records.select(columns).hstack(tables_frame(tricks, codes["dealers"], sides))
