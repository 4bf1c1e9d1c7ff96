"""Many deals at once: arrays of holdings, indexed [deal, seat, suit], to and from columns of text.

polars loads only in the functions that give a column, since plain dealing needs none.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import RANKS, WHOLE_SUIT, Suit
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import LENGTH_DIGITS
from dealprints.formats.template import PickedWords, fill, holding_words
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import quoted

if TYPE_CHECKING:
    import polars as pl


POINT_COLUMNS = {seat: f"{seat.name.lower()}_hcp" for seat in Seat}

DEAL_BYTES = 69  # "N:", 52 cards, 12 dots and 3 spaces
_WORTH_A_KERNEL = 30_000  # fewer deals are read before numba would have loaded
_RANK_BITS = np.zeros(256, np.uint16)
_RANK_BITS[list(RANKS.encode())] = 1 << np.arange(13)
_HONOUR_POINTS = np.array([sum(p for p in range(1, 5) if top >> (p - 1) & 1) for top in range(16)], np.int8)


@dataclass(frozen=True, slots=True)
class Boards:
    """Dealt boards. `dealers` and `vulnerabilities` hold the values of `Seat` and `Vulnerability`.

    `extras` has a row a board of further columns, such as `topic`, `south_seat` or the solved results.
    """

    holdings: Holdings
    numbers: NDArray[np.signedinteger[Any]]
    dealers: NDArray[np.int8]
    vulnerabilities: NDArray[np.int8]
    extras: pl.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.holdings)

    def __getitem__(self, rows: slice) -> Boards:
        extras = None if self.extras is None else self.extras[rows]
        return Boards(
            self.holdings[rows], self.numbers[rows], self.dealers[rows], self.vulnerabilities[rows], extras
        )

    def with_extras(self, *columns: pl.Series) -> Boards:
        import polars as pl

        return replace(self, extras=pl.DataFrame([*self.extra_columns(), *columns]))

    def extra_columns(self) -> list[pl.Series]:
        return [] if self.extras is None else self.extras.get_columns()


def boards_frame(boards: Boards) -> pl.DataFrame:
    """`board`, `dealer`, `vulnerable`, `deal`, `dealprint`, `generic`, `north_hcp` to `west_hcp`, extras."""
    import polars as pl

    points = hand_points(boards.holdings).astype(np.int32)
    return pl.DataFrame(
        [
            pl.Series("board", boards.numbers.astype(np.int64)),
            pl.Series("dealer", [seat.letter for seat in Seat]).gather(boards.dealers),
            pl.Series("vulnerable", [side.label for side in Vulnerability]).gather(boards.vulnerabilities),
            deal_texts(boards.holdings),
            *dealprint_columns(boards.holdings),
            *(pl.Series(name, points[:, seat]) for seat, name in POINT_COLUMNS.items()),
            *boards.extra_columns(),
        ]
    )


def hand_points(holdings: Holdings) -> NDArray[np.int8]:
    """High-card points by [deal, seat]."""
    points = _HONOUR_POINTS.take(holdings >> 9)
    return points[..., 0] + points[..., 1] + points[..., 2] + points[..., 3]


def hand_field(
    holdings: Holdings, seat: Seat, before: Iterable[str] = ("", ".", ".", ".")
) -> list[PickedWords]:
    """One seat's cards for a template, with the given text before each suit."""
    return [
        PickedWords(holding_words(mark), holdings[:, seat, s]) for s, mark in zip(Suit, before, strict=True)
    ]


def deal_texts(holdings: Holdings, show: Collection[Seat] = tuple(Seat)) -> pl.Series:
    """The `deal` column: the PBN form from North, with `-` for a hand that is not shown."""
    hands = {seat.letter: hand_field(holdings, seat) if seat in show else "-" for seat in Seat}
    text = np.frombuffer(fill("N:{N} {E} {S} {W}", len(holdings), hands), np.uint8)
    return _text_column("deal", text.reshape(len(holdings), DEAL_BYTES - 15 * (4 - len(show))))


def dealprint_columns(holdings: Holdings) -> tuple[pl.Series, pl.Series]:
    """The `dealprint` and `generic` columns."""
    lengths = np.bitwise_count(np.ascontiguousarray(holdings.transpose(1, 2, 0))).astype(np.uint16)
    # A suit is four hexadecimal digits, West's first; a dealprint is sixteen.
    suits: NDArray[Any] = (
        lengths[Seat.WEST] << 12 | lengths[Seat.NORTH] << 8 | lengths[Seat.EAST] << 4 | lengths[Seat.SOUTH]
    )
    specific = generic = _interleaved(suits)
    for _ in Seat:  # for one rotation, the greatest order of the suits is the falling one
        suits = suits << 4 | suits >> 12
        generic = np.maximum(generic, _interleaved(_falling(suits)))
    return _dealprint_column("dealprint", specific), _dealprint_column("generic", generic)


def _falling(suits: NDArray[Any]) -> list[NDArray[Any]]:
    rows = list(suits)
    for high, low in ((0, 1), (2, 3), (0, 2), (1, 3), (1, 2)):
        rows[high], rows[low] = np.maximum(rows[high], rows[low]), np.minimum(rows[high], rows[low])
    return rows


def _interleaved(suits: Iterable[NDArray[Any]]) -> NDArray[np.uint64]:
    """Sixteen digits, hand by hand, from four numbers that each hold one suit's lengths."""
    digits: Any = 0
    for suit in suits:
        wide: Any = suit.astype(np.uint64)
        wide = (wide | wide << 24) & 0x000000FF000000FF
        digits = digits << 4 | (wide | wide << 12) & 0x000F000F000F000F
    return np.asarray(digits)


def _dealprint_column(name: str, digits: NDArray[np.uint64]) -> pl.Series:
    pairs = np.array([high + low for high in LENGTH_DIGITS for low in LENGTH_DIGITS], "S2")
    text = np.full((len(digits), 4, 5), ord("-"), np.uint8)
    text[:, :, :4] = pairs.take(digits.astype(">u8").view(np.uint8)).view(np.uint8).reshape(-1, 4, 4)
    return _text_column(name, text.reshape(-1, 20)[:, :19])


def _text_column(name: str, text: NDArray[np.uint8]) -> pl.Series:
    import polars as pl

    rows = np.ascontiguousarray(text).view(f"S{text.shape[1]}").ravel()
    return pl.Series(name, rows).cast(pl.String)


def holdings_from_text(deals: pl.Series) -> Holdings:
    """The holdings of a `deal` column. Anything but whole deals in PBN form from North is an InputError."""
    import polars as pl

    if deals.is_empty():
        return np.zeros((0, 4, 4), np.uint16)
    if deals.dtype != pl.String:
        raise InputError(f"deals must be text in PBN form, not {deals.dtype}")
    _require(deals, (deals.str.len_bytes() == DEAL_BYTES).fill_null(False).to_numpy())
    text = deals.cast(pl.Binary).bin.reinterpret(dtype=pl.Array(pl.UInt8, DEAL_BYTES)).to_numpy()
    if len(deals) < _WORTH_A_KERNEL:
        _require(deals, deals.str.contains(f"^N:{FOUR_HANDS}$").to_numpy())
        holdings = scan_hands(np.pad(text[:, 2:], ((0, 0), (0, 1))).ravel())
    else:
        from dealprints.formats.kernels import scan_deals

        holdings = np.zeros((len(deals), 4, 4), np.uint16)
        scan_deals(np.require(text, requirements=["C", "W"]), _RANK_BITS, holdings)
    _require(deals, are_whole(holdings))
    return holdings


def _require(deals: pl.Series, good: NDArray[np.bool_]) -> None:
    if not good.all():
        text = quoted(deals[int(good.argmin())] or "", 80)
        raise InputError(f"{text} is not a whole deal in PBN form from North")


_HAND = r"\.".join([f"[{RANKS}]*"] * 4)
FOUR_HANDS = " ".join([_HAND] * 4)


def scan_hands(text: NDArray[np.uint8]) -> Holdings:
    """Holdings from runs of `FOUR_HANDS`, each with one byte after it. A rank named twice spoils its suit."""
    bits = _RANK_BITS.take(text)
    ends = np.flatnonzero(bits == 0)
    holdings = np.diff(np.cumsum(bits, dtype=np.uint16)[ends], prepend=np.uint16(0))
    holdings[np.bitwise_count(holdings) != np.diff(ends, prepend=-1) - 1] = 0xFFFF
    return holdings.reshape(-1, 4, 4)


def are_placeholders(holdings: Holdings) -> NDArray[np.bool_]:
    """Which deals are four whole suits, as programs write a deal that nobody has entered."""
    found = np.zeros(len(holdings), np.bool_)
    rows = np.flatnonzero(np.bitwise_or.reduce(holdings[:, 0], axis=1) == WHOLE_SUIT)
    found[rows] = (holdings[rows].max(axis=2) == WHOLE_SUIT).all(axis=1)
    return found


def are_whole(holdings: Holdings) -> NDArray[np.bool_]:
    """Which deals are 52 distinct cards, 13 to a hand."""
    north, east, south, west = np.ascontiguousarray(holdings).view(np.uint64).reshape(-1, 4).T
    whole: NDArray[np.bool_] = north | east | south | west == WHOLE_SUIT * 0x0001000100010001
    for hand in (north, east, south, west):
        whole &= np.bitwise_count(hand) == 13
    return whole
