"""The columns that several tables have. A name has one type and one meaning in all of them.

A bare measure, such as `hcp`, is that of the hand or side that the table is about.
"""

from dealprints.cards.shapes import Shape
from dealprints.tables.declaration import Column

SEATS = ("west", "north", "east", "south")
SUITS = Shape._fields

DEALS = Column("deals", "deals", "How many deals the row stands for, exactly.", kind="count")
HANDS = Column("hands", "int64", "How many hands the row stands for, exactly.", kind="count")
PROBABILITY = Column(
    "probability",
    "float64",
    "The row's chance, from 0 to 1: among all deals, unless the table says what is given.",
    kind="share",
)
NUMERATOR = Column("numerator", "int64", "The numerator of the probability, in lowest terms.")
DENOMINATOR = Column("denominator", "int64", "The denominator of the probability, in lowest terms.")
SAMPLES = Column("samples", "int64", "How many solved deals the row's estimates rest on.")

DEALPRINT = Column(
    "dealprint",
    "text",
    "The shapes of West, North, East and South, as in 4531-3244-4306-2362. "
    "A class is labelled by its greatest member.",
)
GENERIC_ID = Column(
    "generic_id", "int32", "The class's number, from 1, in the order of its label.", kind="label"
)
# As wide as `hands`, since it too is a weight that people multiply by.
P = Column("p", "int64", "How many specific dealprints a class holds: 96, 48, 24 or 16 in the full deck.")
LONGEST_SUIT = Column("longest_suit", "int32", "The length of the longest suit in any of the four hands.")
FREAKNESS = Column(
    "freakness",
    "int32",
    "A hand scores 1 for each card over four or under three in a suit, and 2 more for any void, "
    "else 1 for any singleton. A deal scores the sum of its hands.",
)

SHAPE = Column(
    "shape",
    "text",
    "A hand's lengths in spades, hearts, diamonds and clubs, as in 3541; 10 to 13 are A to D.",
)
PATTERN = Column("pattern", "text", "A hand's lengths in falling order, as in 5431; 10 to 13 are A to D.")
LENGTHS = tuple(Column(suit, "int32", f"How many {suit} the hand or side holds.") for suit in SUITS)
HCP = Column("hcp", "int32", "The hand's or side's high-card points: ace 4, king 3, queen 2, jack 1.")
FIT = Column("fit", "int32", "The length of the side's longest combined suit.")
NS_FIT = Column("ns_fit", "int32", "The length of North and South's longest combined suit.")
EW_FIT = Column("ew_fit", "int32", "The length of East and West's longest combined suit.")
TRICKS = Column("tricks", "int32", "A number of tricks for declarer.")

SYSTEM = Column("system", "text", "The bidding system's name.")
CALL = Column("call", "text", "A call, such as 1NT or Pass.")
AUCTION = Column("auction", "text", "The calls, in the order in which they are made.")
FILTER = Column("filter", "text", "The text of the filter that the deals pass.")


def seat_hcp(seat: str) -> Column:
    return Column(f"{seat}_hcp", "int32", f"{seat.title()}'s high-card points.")


def seat_lengths(seat: str) -> tuple[Column, ...]:
    return tuple(
        Column(f"{seat}_{suit}", "int32", f"How many {suit} {seat.title()} holds.") for suit in SUITS
    )


# The foreign keys: wherever a shipped table has these columns, their values are in those of another table.
REFERENCES: dict[tuple[str, ...], tuple[str, tuple[str, ...]]] = {
    ("generic_id",): ("generic_dealprints", ("generic_id",)),
    ("generic",): ("generic_dealprints", ("dealprint",)),
    ("p",): ("multiplicities", ("p",)),
    ("longest_suit",): ("longest_suit", ("longest_suit",)),
    **{(f"{owner}shape",): ("shapes", ("shape",)) for owner in ("", "north_", "south_")},
    **{(f"{owner}pattern",): ("patterns", ("pattern",)) for owner in ("", "north_", "south_")},
    ("side_pattern",): ("partnership_patterns", ("side_pattern",)),
    ("ns_fit", "ew_fit"): ("fits", ("ns_fit", "ew_fit")),
    ("scheme",): ("relay_scores", ("scheme",)),
}
