"""How good a scheme is."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import fsum, log2
from typing import TYPE_CHECKING

from dealprints.cards.seats import Seat
from dealprints.plumbing.rows import as_cell
from dealprints.plumbing.text import percent
from dealprints.relays.auctions import Bidding, Stage
from dealprints.relays.odds import likeliest_first

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class RelayScore:
    """A scheme's scores. A deal that it leaves out adds nothing to any of them, and is not in the mean."""

    scheme: str
    auctions: int
    """How many complete auctions it has."""
    coverage: Fraction
    """The chance that South's likeliest shape, given the auction, is the true one."""
    bits: float
    """What the auction tells of South's shape: their mutual information."""
    max_bits: float
    """All that there is to tell of South's shape: 7.0822 with no filter."""
    both_bits: float
    """What the auction tells of the two shapes together; in a relay, the same as `bits`."""
    mean_final_bid: Fraction
    """The mean steps from the ask to the last bid, not counting one that sets trumps."""
    fit_known: Fraction
    """The chance that by the end a partner knows for sure whether they have eight cards in a major."""
    left_out: tuple[str, ...]
    """South's shapes that can end up with no auction, likeliest first."""

    def to_frame(self) -> pl.DataFrame:
        """One row, with a column for each score, to set beside those of other schemes."""
        import polars as pl

        row = {name: as_cell(each) for name, each in vars(self).items()}
        return pl.DataFrame([row], schema_overrides={"left_out": pl.List(pl.String)})

    def __repr__(self) -> str:
        return (
            f"{self.scheme}: {self.auctions} auctions, coverage {percent(self.coverage)}, "
            f"{self.bits:.4f} bits of {self.max_bits:.4f}, mean final bid {float(self.mean_final_bid):.2f} "
            f"steps, fit known {percent(self.fit_known)}"
            + (f", {len(self.left_out)} shapes left out" if self.left_out else "")
        )


def score(bidding: Bidding) -> RelayScore:
    odds, endings = bidding.odds, bidding.endings
    totals = [ending.deals for ending in endings]
    reached = sum(totals)
    steps = sum(_final_step(bidding, ending) * deals for ending, deals in zip(endings, totals, strict=True))
    unknown = sum(odds.fit_unknown(end.shown[Seat.SOUTH], end.shown[Seat.NORTH]) for end in endings)
    left_out = {shape: odds.south[shape] for gap in bidding.gaps for shape in gap.south}
    # I(shape; auction) is the mean of log P(shape | auction) / P(shape).
    bits = fsum(
        deals / odds.total * log2(deals * odds.total / (total * odds.south[shape]))
        for ending, total in zip(endings, totals, strict=True)
        for shape, deals in ending.south.items()
    )
    return RelayScore(
        scheme=bidding.scheme.name,
        auctions=len(endings),
        coverage=Fraction(sum(max(ending.south.values()) for ending in endings), odds.total),
        bits=bits,
        max_bits=_entropy(odds.south.values(), odds.total),
        both_bits=_entropy(totals, odds.total),
        mean_final_bid=Fraction(steps, reached or 1),
        fit_known=Fraction(reached - unknown, odds.total),
        left_out=tuple(map(str, likeliest_first(left_out))),
    )


def _entropy(counts: Iterable[int], total: int) -> float:
    return fsum(count / total * log2(total / count) for count in counts)


def _final_step(bidding: Bidding, ending: Stage) -> int:
    room = bidding.scheme.room
    return max((bid - room.ask for bid in ending.auction if bid <= room.ceiling), default=0)
