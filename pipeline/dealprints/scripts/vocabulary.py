"""The words of the dealer language."""

from dealprints.cards.holdings import Suit
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.double_dummy.contracts import Strain
from dealprints.filters.metrics import BY_NAME, Metric, Scope
from dealprints.filters.valuation import ltc

_COUNT_NAMES = ("ten", "jack", "queen", "king", "ace", "top2", "top3", "top4", "top5", "c13")


def _metric(name: str) -> Metric:
    return BY_NAME.get(name) or BY_NAME[f"{name}s"]


# In the order of dealer's own tables.
POINT_COUNTS = {
    **{name: _metric(name) for name in ("hcp", "control")},
    **{f"pt{number}": _metric(name) for number, name in enumerate(_COUNT_NAMES)},
}
_LTC = Metric("ltc", Scope.SUMMED, "modern losers", "", in_suit=ltc, parts=100, in_hundredths=True)
# What a script can ask of one hand.
MEASURES = {
    **POINT_COUNTS,
    **{name: _metric(name) for name in ("length", "loser", "quality", "cccc")},
    "ltc": _LTC,
}
SEATS = {seat.name.lower(): seat for seat in Seat}
SUITS = {suit.name.lower().removesuffix("s"): suit for suit in Suit}
STRAINS = (
    Strain.CLUBS,
    Strain.DIAMONDS,
    Strain.HEARTS,
    Strain.SPADES,
    Strain.NOTRUMP,
)  # Dealer3 numbers them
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
    **{word: f"pt{number}" for number, word in enumerate(_COUNT_NAMES)},
    **{f"{word}s": f"pt{number}" for number, word in enumerate(_COUNT_NAMES[:5])},
    "NS": "ns",
    "EW": "ew",
}

# DealerV2's words are no keywords here, since older scripts use them as names.
V2_FUNCTIONS = ("ltc", "dds", "par")
V2_STATEMENTS = ("title", "seed", "opener", "startboard")
V2_ACTIONS = ("bktfreq", "csvrpt", "printrpt", "printns", "printside")
# What is not offered, and why.
V2_UNSUPPORTED = {
    **dict.fromkeys(("gib", "opc", "usereval"), "It calls an outside program."),
    "export": "`printrpt(north)` prints a hand.",
    **dict.fromkeys(("deal", "trix"), "It works only as an item of `csvrpt` or `printrpt`."),
}
