"""Checking the deals of a batch: tidy ones all at once, the others one by one, with the cause."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import RANKS, WHOLE_SUIT, Holding, Suit
from dealprints.cards.seats import Seat
from dealprints.formats.bulk import DEAL_BYTES, FOUR_HANDS, are_whole, scan_hands
from dealprints.formats.drafts import NO_DEAL, BadDeal
from dealprints.plumbing.text import counted, plain, quoted

_SEATS = {seat.letter: seat for seat in Seat}
_BITS = {rank: 1 << place for place, rank in enumerate(RANKS)}
_NOT_RANKS = str.maketrans("", "", RANKS)


def read_deals(deals: Sequence[str | BadDeal]) -> tuple[Holdings, dict[int, BadDeal]]:
    """The holdings of every deal, and by place in the batch those that are bad."""
    texts = [deal if isinstance(deal, str) and len(deal) <= DEAL_BYTES else "" for deal in deals]
    holdings = _scan_tidy(pl.Series(texts, dtype=pl.String))
    bad = {}
    for place in np.flatnonzero(~are_whole(holdings)).tolist():
        deal = deals[place]
        found = read_deal(deal) if isinstance(deal, str) else deal
        if isinstance(found, BadDeal):
            bad[place] = found
        else:
            holdings[place] = found
    return holdings, bad


def _scan_tidy(texts: pl.Series) -> Holdings:
    """Deals of four hands in capitals, of which one may be empty. Others come out as no whole deal."""
    holdings = np.zeros((len(texts), 4, 4), np.uint16)
    if texts.str.contains("-", literal=True).any():
        texts = texts.str.replace(r"([: ])-( |$)", "${1}...${2}")
    tidy = texts.str.contains(f"^[NESW]:{FOUR_HANDS}$")
    if tidy.any():
        texts = texts.filter(tidy)
        hands = scan_hands(np.frombuffer(f"{texts.str.slice(2).str.join(' ').item()} ".encode(), np.uint8))
        unseen = WHOLE_SUIT ^ (hands[:, 0] | hands[:, 1] | hands[:, 2] | hands[:, 3])
        hands = np.where(hands.view(np.uint64) == 0, unseen[:, None], hands)
        first = texts.str.head(1).cast(pl.Enum(list(_SEATS))).to_physical().to_numpy()
        holdings[np.flatnonzero(tidy.to_numpy())[:, None], (first[:, None] + np.arange(4)) % 4] = hands
    return holdings


def read_deal(text: str) -> list[list[Holding]] | BadDeal:
    """Holdings by [seat][suit] from any PBN form, or the first fault that fits."""
    first, colon, rest = plain(text).upper().replace("10", "T").partition(":")
    if not first.strip(" ?-") and not rest:
        return NO_DEAL
    if not colon or first.strip() not in _SEATS:
        return BadDeal("bad-rank", f"the deal {quoted(text, 30)} does not start with a seat and a colon")
    start = _SEATS[first.strip()]
    hands = [_suits(hand) for hand in rest.split()]
    given = [(start.after(turn), hand) for turn, hand in enumerate(hands) if any(hand) and hand != ["?"]]
    if fault := _bad_rank(given) or _bad_size(given, extra=any(map(any, hands[4:]))):
        return fault
    unseen, seated = [WHOLE_SUIT] * 4, {}
    for seat, hand in given:
        before = unseen.copy()
        for suit, ranks in zip(Suit, hand, strict=False):
            for rank in ranks:
                if not unseen[suit] & _BITS[rank]:
                    return BadDeal("duplicate-card", f"the card {suit.letter}{rank} is dealt twice")
                unseen[suit] ^= _BITS[rank]
        seated[seat] = [was ^ now for was, now in zip(before, unseen, strict=True)]
    return [seated.get(seat, unseen) for seat in Seat]


def _suits(hand: str) -> list[str]:
    suits = hand.split(".")
    if [suit[:1] for suit in suits] == list("SHDC"):  # some people name each suit as well
        suits = [suit[1:] for suit in suits]
    return [suit if suit.strip("-") else "" for suit in suits]


def _bad_rank(given: list[tuple[Seat, list[str]]]) -> BadDeal | None:
    for seat, hand in given:
        if strays := "".join(hand).translate(_NOT_RANKS):
            return BadDeal("bad-rank", f"{quoted(strays[0])} in {seat.name.title()}'s hand is not a card")
        if any(hand[4:]):
            return BadDeal("bad-rank", f"{seat.name.title()}'s hand has more than four suits")
    return None


def _bad_size(given: list[tuple[Seat, list[str]]], *, extra: bool) -> BadDeal | None:
    if len(given) < 3:
        count = ("no hand is", "only one hand is", "only two hands are")[len(given)]
        return BadDeal("missing-hands", f"{count} given; a deal needs at least three")
    if extra:
        return BadDeal("wrong-hand-size", "the deal has more than four hands")
    for seat, hand in given:
        if (size := sum(map(len, hand))) != 13:
            return BadDeal(
                "wrong-hand-size", f"{seat.name.title()}'s hand has {counted(size, 'card')}, not 13"
            )
    return None
