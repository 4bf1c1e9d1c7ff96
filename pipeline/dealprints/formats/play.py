"""The play of many deals at once: put in order, checked against the deals, and who wins each trick.

A card is its place in `CARDS`. A play is a row of 52, filled up with `NO_CARD`.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import CARDS, RANKS
from dealprints.formats.drafts import Draft
from dealprints.formats.fields import lin_cards, read_cards
from dealprints.plumbing.errors import InputError

Plays = NDArray[np.integer[Any]]
Small = NDArray[np.integer[Any]]  # seats, suits and counts

NO_CARD = len(CARDS)
NO_TRUMPS, UNKNOWN_TRUMPS = 4, 5

_TURNS = np.arange(52, dtype=np.uint8) & 3
_TRICK_STARTS = np.arange(52) // 4 * 4
_CAPITALS = bytes(range(256)).upper()
_BETWEEN_CARDS = b" \n\x1f|*"
_CODES = np.full(1 << 16, NO_CARD, np.uint8)
_CODES[np.array(CARDS, "S2").view(np.uint16)] = range(NO_CARD)


def plays_from_text(texts: Sequence[str] | Sequence[bytes]) -> Plays:
    """From cards run together, `HKHAH2H4`. Any other pair of characters is a gap."""
    return _CODES.take(np.array(texts, "S104").view(np.uint16)).reshape(-1, 52)


def trumps_of(contracts: Iterable[str | None]) -> Small:
    """The trump suit of each contract."""
    strains = dict(zip("SHDCN", range(5), strict=True))
    return np.array([strains.get((text or "")[1:2], UNKNOWN_TRUMPS) for text in contracts], np.uint8)


def holders_of(holdings: Holdings, plays: Plays) -> Small:
    """The seat that was dealt each card played."""
    _, east, south, west = holdings.transpose(1, 0, 2)
    bits = np.unpackbits(np.stack([east | west, south | west]).view(np.uint8), axis=2, bitorder="little")
    seats = (bits[0] + 2 * bits[1]).ravel()
    places = np.array([card // 13 % 4 * 16 + card % 13 for card in range(NO_CARD + 1)])
    return np.asarray(seats.take(places.take(plays) + 64 * np.arange(len(plays))[:, None]))


def leaders_by_lead(holdings: Holdings, leads: pl.Series) -> list[str | None]:
    """The seat that was dealt each opening lead."""
    if leads.null_count() == len(leads):
        return [None] * len(leads)
    cards = leads.cast(pl.Enum(CARDS)).to_physical().fill_null(NO_CARD).to_numpy()
    seats = np.where(cards == NO_CARD, 4, holders_of(holdings, cards[:, None])[:, 0])
    return list(map((*"NESW", None).__getitem__, seats.tolist()))


def leaders_of(plays: Plays, trumps: Small) -> Small:
    """Who leads to each trick, and last who wins the thirteenth, in places after the opening leader."""
    tricks = plays.reshape(-1, 13, 4)
    steps = np.zeros((len(plays), 14), np.uint8)
    steps[:, 1:] = _winners(tricks, tricks[:, :, 0], trumps[:, None])
    return np.cumsum(steps, axis=1, dtype=np.uint8) & 3


def in_seat_columns(plays: Plays, holdings: Holdings) -> Plays:
    """PBN's order: each card of a trick goes by who holds it, clockwise from the opening leader."""
    holders = holders_of(holdings, plays)
    places = np.where(plays == NO_CARD, 52, _TRICK_STARTS + ((holders - holders[:, :1]) & 3))
    columns = np.full((len(plays), 53), NO_CARD, np.uint8)
    np.put_along_axis(columns, places, plays, axis=1)
    return columns[:, :52]


def in_order_played(columns: Plays, trumps: Small) -> Plays:
    """The inverse of `in_seat_columns`. A trick is four bytes, so turning it is a rotation of their bits."""
    tricks = np.ascontiguousarray(columns).view("<u4").copy()
    leader: Small = np.zeros(len(columns), np.uint32)
    for trick in tricks.T:
        turned = trick >> 8 * leader | trick << (32 - 8 * leader & 31)
        cards = turned.view(np.uint8).reshape(-1, 4)
        leader = leader + _winners(cards, cards[:, 0], trumps) & 3
        trick[:] = turned
    return tricks.view(np.uint8)


def _winners(tricks: Plays, leads: Plays, trumps: Small) -> Small:
    best = np.zeros(leads.shape, np.uint8)
    led = leads // 13
    for turn in range(4):
        cards = tricks[..., turn]
        suits = cards // 13
        strength = cards - suits * 13 + np.uint8(1)
        strength = np.where(suits == trumps, strength + 13, strength * (suits == led)) * (cards != NO_CARD)
        best = np.maximum(best, strength * 4 + turn)
    return best & 3


class Played(NamedTuple):
    cards: pl.Series  # lists, in the order played
    leads: pl.Series
    # The fewest and the most tricks that North-South can have taken, given the tricks played out.
    north_south_least: list[int]
    north_south_most: list[int]
    faults: dict[int, str]  # why a play is left empty, by place in the batch
    cut_short: list[int]  # the plays in columns that end with the first trick, for want of a contract


def read_plays(
    drafts: Sequence[Draft],
    holdings: Holdings,
    contracts: Sequence[str | None],
    declarers: Sequence[str | None],
) -> Played:
    if not any(draft.play for draft in drafts):
        nothing = pl.Series(dtype=pl.String).extend_constant(None, len(drafts))
        return Played(
            nothing.cast(pl.List(pl.String)), nothing, [0] * len(drafts), [13] * len(drafts), {}, []
        )

    def spelled_out(place: int) -> str:
        if not drafts[place].lin_play:
            return drafts[place].play
        cards = lin_cards(drafts[place].play)
        return " ".join(_with_ranks(cards, holdings[place].tolist(), contracts[place], declarers[place]))

    plays, faults = _card_codes([draft.play for draft in drafts], spelled_out)
    leads, trumps = plays[:, 0].copy(), trumps_of(contracts)
    wrong, cut_short = np.zeros(len(drafts), np.bool_), []
    if len(rows := np.flatnonzero([draft.play_by_seat for draft in drafts])):
        # Some programs write the order played, so a card's own column is not trusted.
        columns = in_seat_columns(plays[rows], holdings[rows])
        wrong[rows] = (columns == NO_CARD).sum(axis=1) != (plays[rows] == NO_CARD).sum(axis=1)
        columns[leads[rows] == NO_CARD] = NO_CARD
        unordered = (trumps[rows] == UNKNOWN_TRUMPS) & (columns[:, 4:] != NO_CARD).any(axis=1)
        columns[unordered, 4:], cut_short = NO_CARD, rows[unordered].tolist()
        plays[rows] = in_order_played(columns, trumps[rows])
    made = np.logical_and.accumulate(plays != NO_CARD, axis=1)  # nothing counts after a gap
    plays[~made] = NO_CARD
    lengths = made.sum(axis=1)

    holders, leaders = holders_of(holdings, plays), leaders_of(plays, trumps)
    turns = (leaders[:, :13].repeat(4, axis=1) + _TURNS) & 3
    out_of_turn = ((holders - holders[:, :1]) & 3 != turns) & made
    wrong |= out_of_turn.any(axis=1) & (trumps != UNKNOWN_TRUMPS)
    wrong |= _distinct_cards(plays) != lengths
    faults |= dict.fromkeys(np.flatnonzero(wrong).tolist(), "the play does not fit the deal and the contract")
    lengths[list(faults)] = 0  # the lead stands all the same
    one_card = np.flatnonzero(lengths == 1).tolist()
    lengths[[place for place in one_card if drafts[place].lead]] = 0  # a lead, and no play

    played_out = (np.arange(13) < lengths[:, None] // 4) & (trumps != UNKNOWN_TRUMPS)[:, None]
    east_west = ((leaders[:, 1:] + holders[:, :1]) & 1 & played_out).sum(axis=1, dtype=np.int64)
    least, most = (played_out.sum(axis=1) - east_west).tolist(), (13 - east_west).tolist()
    names = pl.Series([*CARDS, None])
    return Played(_card_lists(names, plays, lengths), names.gather(leads), least, most, faults, cut_short)


def _with_ranks(
    cards: list[str], hands: list[list[int]], contract: str | None, declarer: str | None
) -> list[str]:
    """A suit alone becomes the lowest card of it that the player has left, as far as the turns are known."""
    if not contract or not declarer:
        return cards
    leader, trumps = "NESW".index(declarer) + 1, contract[1]
    for place, card in enumerate(cards):
        if card[0] not in "SHDC":
            break
        hand, suit = hands[(leader + place) % 4], "SHDC".index(card[0])
        rank = RANKS.index(card[1]) if card[1:] else (hand[suit] & -hand[suit]).bit_length() - 1
        if rank < 0 or not hand[suit] >> rank & 1:
            break
        hand[suit] ^= 1 << rank
        cards[place] = card[0] + RANKS[rank]
        if place % 4 == 3:
            trick = cards[place - 3 : place + 1]
            strengths = [(each[0] == trumps, each[0] == trick[0][0], RANKS.index(each[1])) for each in trick]
            leader += strengths.index(max(strengths))
    return cards


def _card_codes(texts: list[str], spelled_out: Callable[[int], str]) -> tuple[Plays, dict[int, str]]:
    tidy = [text.encode().translate(_CAPITALS, _BETWEEN_CARDS) for text in texts]
    plays, faults = plays_from_text(tidy), {}
    sizes = np.fromiter(map(len, tidy), np.int64, len(tidy))
    untidy = np.flatnonzero(2 * (plays != NO_CARD).sum(axis=1) != sizes).tolist()
    for place in untidy:
        text = spelled_out(place)
        try:
            tidy[place] = read_cards(text).encode()
        except InputError as error:
            tidy[place], faults[place] = text.encode().translate(_CAPITALS, _BETWEEN_CARDS)[:2], str(error)
    plays[untidy] = plays_from_text([tidy[place] for place in untidy])
    return plays, faults


def _distinct_cards(plays: Plays) -> Small:
    seen = np.bitwise_or.reduce(np.uint64(1) << plays.astype(np.uint64), axis=1)
    return np.asarray(np.bitwise_count(seen & np.uint64((1 << NO_CARD) - 1)))


def _card_lists(names: pl.Series, plays: Plays, lengths: Small) -> pl.Series:
    rows = names.gather(plays.ravel()).reshape(plays.shape).arr.to_list()
    sizes = pl.lit(pl.Series(lengths))
    return pl.select(pl.when(sizes > 0).then(pl.lit(rows).list.head(sizes))).to_series()
