"""The two tables that the enumeration writes itself, a piece at a time."""

from dealprints.tables.columns import (
    DEALPRINT,
    DEALS,
    FREAKNESS,
    GENERIC_ID,
    LONGEST_SUIT,
    PROBABILITY,
    SEATS,
    P,
    seat_lengths,
)
from dealprints.tables.declaration import ALL_DEALS, Column, Table

_PLACES = (1, 2, 3, 4)

SPECIFIC = Table(
    "specific_dealprints",
    "Every way that the suits can lie round the table.",
    (
        Column(
            "id", "int32", "The dealprint's number, from 1, in ascending order of its text.", kind="label"
        ),
        DEALPRINT,
        *(column for seat in SEATS for column in seat_lengths(seat)),
        Column("combinations", "deals", "How many deals have this dealprint, exactly.", kind="count"),
        PROBABILITY,
        GENERIC_ID,
    ),
    make=None,
    key=("id",),
    checks=(ALL_DEALS,),
    code=("dataset.encoders.specific",),
)

GENERIC = Table(
    "generic_dealprints",
    "The classes of specific dealprints under the 4 rotations of the table and the 24 orders of the suits.",
    (
        GENERIC_ID,
        DEALPRINT,
        Column(
            "suitwise_dealprint",
            "text",
            "The member chosen when a tie between hands of one pattern is broken suit by suit.",
        ),
        Column("matrix", "text", "The label without its last hand and last suit, which are forced."),
        *(
            Column(
                f"hand{hand}_suit{suit}", "int32", f"The length of suit {suit} in hand {hand} of the label."
            )
            for hand in _PLACES
            for suit in _PLACES
        ),
        LONGEST_SUIT,
        FREAKNESS,
        P,
        Column(
            "member_deals",
            "deals",
            "How many deals one member has: `deals` over `p`. Do not weight by it.",
            kind="count",
        ),
        DEALS,
        PROBABILITY,
        Column("longer_fit", "int32", "The longer of the two sides' longest combined suits."),
        Column("shorter_fit", "int32", "The other side's longest combined suit."),
    ),
    make=None,
    key=("generic_id",),
    checks=(ALL_DEALS,),
    code=("dataset.encoders.generic",),
)

TABLES = (SPECIFIC, GENERIC)
