"""Calls as text: `1C` to `7NT`, `Pass`, `X` and `XX`."""

from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, quoted

STRAINS = ("C", "D", "H", "S", "NT")
BIDS = tuple(f"{level}{strain}" for level in range(1, 8) for strain in STRAINS)  # in rising order
PASS, DOUBLE, REDOUBLE = "Pass", "X", "XX"
CALLS = (PASS, *BIDS, DOUBLE, REDOUBLE)

# Every accepted spelling, in upper case.
SPELLINGS = {
    **{call.upper(): call for call in CALLS},
    **{f"{level}N": f"{level}NT" for level in range(1, 8)},
    "P": PASS,
    **dict.fromkeys(("D", "DBL", "DOUBLE"), DOUBLE),
    **dict.fromkeys(("R", "RDBL", "REDOUBLE"), REDOUBLE),
}


def parse_call(text: str) -> str:
    """The standard spelling of a call."""
    call = SPELLINGS.get(compact(text))
    if call is None:
        raise InputError(f"{quoted(text)} is not a call: use 1C to 7NT, Pass, X or XX")
    return call


def parse_bid(text: str) -> int:
    """A bid's place in `BIDS`."""
    call = SPELLINGS.get(compact(text))
    if call not in BIDS:
        raise InputError(f"{quoted(text)} is not a bid: use 1C to 7NT")
    return BIDS.index(call)
