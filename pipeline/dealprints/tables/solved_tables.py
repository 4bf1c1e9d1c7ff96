"""The table of random deals, solved double dummy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dealprints.cards.seats import Seat, dealer_of, vulnerability_of
from dealprints.double_dummy.contracts import RESULT_COLUMNS
from dealprints.library.solved import shipped_deals, shipped_size, shuffled
from dealprints.tables.columns import DEALPRINT, EW_FIT, NS_FIT, seat_hcp
from dealprints.tables.declaration import Check, Column, Inputs, Parts, Table

if TYPE_CHECKING:
    import polars as pl

_SIDES = {"ns": (Seat.NORTH, Seat.SOUTH), "ew": (Seat.EAST, Seat.WEST)}


def _make_part(_: Inputs, rows: range) -> pl.DataFrame:
    import numpy as np

    from dealprints.double_dummy.columns import tables_frame
    from dealprints.double_dummy.solver import tables
    from dealprints.formats.bulk import Boards, boards_frame

    holdings, tricks = shipped_deals(rows)
    if len(unsolved := shuffled(rows[len(holdings) :])):
        holdings, tricks = np.concatenate([holdings, unsolved]), np.concatenate([tricks, tables(unsolved)])
    numbers = np.arange(rows.start, rows.stop) + 1
    dealers, vulnerabilities = (
        np.array([*map(of, range(1, 17))], np.int8)[(numbers - 1) % 16]
        for of in (dealer_of, vulnerability_of)
    )
    fits = {}
    for side, seats in _SIDES.items():
        trumps = np.bitwise_count(holdings[:, seats]).sum(axis=1)
        fits[f"{side}_fit"] = longest = trumps.max(axis=1)
        best = tricks[:, seats, :4].max(axis=1)
        fits[f"{side}_fit_tricks"] = np.where(trumps == longest[:, np.newaxis], best, 0).max(axis=1)
    frame = boards_frame(Boards(holdings, numbers, dealers, vulnerabilities))
    return frame.with_columns(*tables_frame(tricks, dealers, vulnerabilities), **fits)


def _load_solver() -> None:
    from dealprints.double_dummy.dds import load_solver

    load_solver()


def _fit_tricks(side: str) -> Column:
    return Column(f"{side}_fit_tricks", "int32", f"The most tricks with trumps as long as `{side}_fit`.")


SOLVED_DEALS = Table(
    name="solved_deals",
    meaning="Random deals, solved double dummy: a sample, which gives estimates.",
    columns=(
        Column("board", "int64", "The deal's number, which decides its cards.", kind="label"),
        Column("dealer", "text", "N, E, S or W, by the usual cycle of boards."),
        Column("vulnerable", "text", "None, NS, EW or All, by the same cycle."),
        Column("deal", "text", "The cards in PBN form, from North."),
        DEALPRINT,
        Column("generic", "text", "The deal's generic dealprint."),
        *(seat_hcp(seat.name.lower()) for seat in Seat),
        *(NS_FIT, _fit_tricks("ns"), EW_FIT, _fit_tricks("ew")),
        *(
            Column(name, "int32", f"{seat.name.title()}'s tricks as declarer in {strain.name.lower()}.")
            for name, (seat, strain) in RESULT_COLUMNS.items()
        ),
        Column("par", "int32", "North-South's par score, for this dealer and vulnerability."),
        Column("par_contracts", "text", "The contracts that give par, such as `4H NS+1` or `4SX EW-2`."),
    ),
    make=None,
    parts=Parts(_make_part, count="solved_deals", size=50, prepare=_load_solver, known=shipped_size),
    key=("board",),
    checks=(
        Check(
            "the boards run from 1 with no gap",
            lambda frame, _: frame["board"].to_list() == list(range(1, len(frame) + 1)),
        ),
    ),
    settings=("solved_deals",),
    full_deck_only=True,
)

TABLES: tuple[Table, ...] = (SOLVED_DEALS,)
