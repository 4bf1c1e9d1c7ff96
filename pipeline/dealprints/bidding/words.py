"""What a rule can ask of the auction so far, and its value at many positions at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.calls import BIDS, CALLS, DOUBLE, REDOUBLE
from dealprints.cards.holdings import Suit
from dealprints.filters.metrics import Metric, Scope

Fact = tuple[str, int | None]  # a word, and the suit or strain that it is asked of

PLAYERS = ("me", "lho", "partner", "rho")  # clockwise from the player whose turn it is
SUMMARIES = ("min", "max", "mean")
MEAN_PARTS = 10  # means are rounded to tenths
# What is known of a hand that has called, as `bidding.shown` works it out.
SHOWN: tuple[Fact, ...] = (
    ("hcp", None),
    ("points", None),
    ("distpoints", None),
    *(("length", s) for s in Suit),
)

# By [seat, vulnerability], the vulnerability as rules have it: 0 none, 1 us, 2 them, 3 all.
SEEN_BY = np.array([(0, 1, 2, 3), (0, 2, 1, 3)] * 2)

_STRAINS = range(5)  # the suits from spades down, then notrump
_X, _XX = CALLS.index(DOUBLE), CALLS.index(REDOUBLE)
_STRAIN_OF = np.array([-1, *("SHDCN".index(bid[1]) for bid in BIDS), -1, -1])  # by place in CALLS
_LOWEST_BID = np.array([4, 3, 2, 1, 5])  # of each strain


def _word(name: str, **more: Any) -> Metric:
    suited = name.startswith(".") or ".." in name
    return Metric(name, Scope.AUCTION_SUIT if suited else Scope.AUCTION, name, **more)


def _shown_name(player: str, summary: str, metric: str) -> str:
    return f"{player}.{summary}.{'.' * (metric == 'length')}{metric}"


# A name has an empty part where its suit is written: `partner..bids` is typed `partner.h.bids`.
WORDS = {
    word.name: word
    for word in (
        _word("position", example="3"),  # 1 to 4, counted from the dealer
        _word("level"),  # the level of the last bid; 0 before the opening
        _word("ours", yes_or_no=True),  # our side made the last bid
        _word("doubled", yes_or_no=True),  # the last bid is doubled or redoubled
        _word("forced", yes_or_no=True),  # partner's last call was forcing, and the next player passed
        _word("passes"),  # how many passes in a row have just been made
        _word(".level"),  # the lowest level at which it can be bid
        _word(".rank"),  # 1 for clubs to 5 for notrump
        _word(".last", yes_or_no=True),  # the last bid is in it
        _word(".agreed", yes_or_no=True),  # our longest fit, by the least shown; of two such, the higher
        *(_word(f"{player}.bids") for player in PLAYERS),  # calls other than Pass
        *(_word(f"{player}..bids") for player in PLAYERS),  # bids in it
        *(
            _word(_shown_name(player, summary, metric), parts=MEAN_PARTS if summary == "mean" else 1)
            for player in PLAYERS
            for summary in SUMMARIES
            for metric in dict(SHOWN)
        ),
    )
}
_SUITED = [name for name, word in WORDS.items() if word.scope is Scope.AUCTION_SUIT]
_SHOWN_FACTS = [
    (_shown_name(player, summary, metric), suit)
    for player in PLAYERS
    for summary in SUMMARIES
    for metric, suit in SHOWN
]
COLUMNS: dict[Fact, int] = {
    fact: column
    for column, fact in enumerate(
        dict.fromkeys(
            [
                *_SHOWN_FACTS,
                *((name, strain) for name in _SUITED for strain in _STRAINS),
                *((name, None) for name in ("vul", *WORDS) if name not in _SUITED),
            ]
        )
    )
}


def facts_at(
    calls: NDArray[np.int8], vul: NDArray[Any], forced: NDArray[np.bool_], shown: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The facts by [position, column], and the legal calls at each position as a bit for each of `CALLS`.

    `calls` is by [position, turn], and `shown` by [position, player, summary, quantity].
    """
    count, turns = calls.shape
    facts = np.zeros((count, len(COLUMNS)), np.int32)
    facts[:, : len(_SHOWN_FACTS)] = shown.reshape(count, -1)

    def put(name: str, values: Any) -> None:
        if name in _SUITED:
            facts[:, [COLUMNS[name, strain] for strain in _STRAINS]] = values
        else:
            facts[:, COLUMNS[name, None]] = values

    ago = np.arange(turns, 0, -1)
    strains = _STRAIN_OF[calls]
    bid = np.where(strains >= 0, calls, 0).max(axis=1, initial=0).astype(np.int64)
    since_bid = np.where(strains >= 0, ago, turns + 1).min(axis=1, initial=turns + 1)
    doubles = ((calls >= _X) & (ago < since_bid[:, None])).sum(axis=1)
    ours = (bid > 0) & (since_bid % 2 == 0)
    together = shown[:, ::2, SUMMARIES.index("min"), -len(Suit) :].sum(axis=1)
    put("position", turns % 4 + 1)
    put("vul", vul)
    put("level", (bid + 4) // 5)
    put("ours", ours)
    put("doubled", doubles > 0)
    put("forced", forced)
    put("passes", np.where(calls > 0, ago - 1, turns).min(axis=1, initial=turns))
    put(".level", (bid[:, None] - _LOWEST_BID) // 5 + 2)
    put(".rank", _LOWEST_BID)
    put(".last", _STRAIN_OF[bid, None] == _STRAINS)
    put(".agreed", together.argmax(axis=1)[:, None] == _STRAINS)
    for place, player in enumerate(PLAYERS):
        own = slice((turns + place) % 4, None, 4)
        put(f"{player}.bids", (calls[:, own] > 0).sum(axis=1))
        put(f"{player}..bids", (strains[:, own, None] == _STRAINS).sum(axis=1))
    legal = 1 | (1 << _X) - (2 << bid)  # a pass, and every higher bid
    legal |= np.where((bid > 0) & ~ours & (doubles == 0), 1 << _X, 0)
    legal |= np.where(ours & (doubles == 1), 1 << _XX, 0)
    return facts, legal
