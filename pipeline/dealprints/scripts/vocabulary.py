"""The words of the dealer language."""

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.double_dummy.contracts import FROM_NOTRUMP_DOWN
from dealprints.filters.metrics import BY_NAME, Metric, Scope
from dealprints.filters.valuation import ltc

_HONOURS = ("tens", "jacks", "queens", "kings", "aces")
_COUNTS = {
    f"pt{number}": name for number, name in enumerate((*_HONOURS, "top2", "top3", "top4", "top5", "c13"))
}
# In the order of dealer's own tables.
POINT_COUNTS = {
    word: BY_NAME[name] for word, name in {"hcp": "hcp", "control": "controls", **_COUNTS}.items()
}
_LTC = Metric("ltc", Scope.SUMMED, "modern losers", in_suit=ltc, parts=100, in_hundredths=True)
# What a script can ask of one hand.
MEASURES = {
    **POINT_COUNTS,
    **{name: BY_NAME[name] for name in ("length", "quality", "cccc")},
    "loser": BY_NAME["losers"],
    "ltc": _LTC,
}
SEATS = {seat.name.lower(): seat for seat in Seat}
SUITS = {suit.name.lower().removesuffix("s"): suit for suit in Suit}
STRAINS = FROM_NOTRUMP_DOWN[::-1]
# Dealer3 numbers them too, from clubs up. None is notrump.
TRUMPS = {**SUITS, "notrump": None, **dict(zip("01234", (*reversed(Suit), None), strict=True))}
SIDES = {"ns": Seat.NORTH, "ew": Seat.EAST}
VULNERABILITIES = {each.name.lower(): each for each in Vulnerability} | {"both": Vulnerability.ALL}

FUNCTIONS = (
    *POINT_COUNTS,
    *SUITS,
    "loser",
    "hascard",
    "shape",
    "quality",
    "cccc",
    "rnd",
    "score",
    "imp",
    "trick",
)
STATEMENTS = (
    "condition",
    "action",
    "generate",
    "produce",
    "dealer",
    "vulnerable",
    "predeal",
    "pointcount",
    "altcount",
)
PRINTING = ("printall", "printew", "print", "printoneline", "printcompact", "printpbn", "printes")
STATISTICS = ("average", "frequency", "evalcontract")

_OTHERS = ("and", "or", "not", "any", "notrump", "nv", "vul", "none", "ns", "ew", "all")

# Each spelling, with the one that the parser knows.
KEYWORDS = {
    **{word: word for word in (*FUNCTIONS, *STATEMENTS, *PRINTING, *STATISTICS, *SEATS, *_OTHERS)},
    **{f"{word}s": word for word in (*SUITS, "notrump", "hcp", "loser", "control", "trick", "imp")},
    **{spelling: word for word, name in _COUNTS.items() for spelling in (name, name.removesuffix("s"))},
    "NS": "ns",
    "EW": "ew",
}

# DealerV2's words are no keywords here, since scripts for `dealer` may use them as names.
V2_FUNCTIONS = ("ltc", "dds", "par")
V2_STATEMENTS = ("title", "seed", "opener", "startboard")
V2_ACTIONS = ("bktfreq", "csvrpt", "printrpt", "printns", "printside")
# What is not offered, and why.
V2_UNSUPPORTED = {
    **dict.fromkeys(("gib", "opc", "usereval"), "It calls an outside program."),
    "export": "`printrpt(north)` prints a hand.",
    **dict.fromkeys(("deal", "trix"), "It works only as an item of `csvrpt` or `printrpt`."),
}
