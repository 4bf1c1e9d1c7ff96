"""The tree of a system: how often North and South bid each sequence."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from dealprints.bidding.rules import Rule
from dealprints.bidding.system import System
from dealprints.bidding.system_file import load_system
from dealprints.cards.calls import BIDS, CALLS, PASS, SPELLINGS
from dealprints.cards.counts import total_deals
from dealprints.cards.deals import Hand
from dealprints.cards.seats import Seat, Vulnerability, VulnerabilityName
from dealprints.conditions.tree import ALWAYS, all_of
from dealprints.filters.auctions import read_auction
from dealprints.plumbing.errors import InputError, warn
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.progress import progress
from dealprints.plumbing.text import compact, plain
from dealprints.plumbing.tomlfile import whole_number
from dealprints.sequences.sequence import Sequence

if TYPE_CHECKING:
    import polars as pl

MOST_DEPTH = 160  # of one side's calls in the longest legal auction
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Branch:
    """One call of North or South, and the calls that follow it as far as they were asked for."""

    sequence: Sequence  # with this call as its last
    deals: int
    share: float  # of the deals before the call
    rules: tuple[Rule, ...]  # that make it on some deal
    children: tuple[Branch, ...] = ()

    @property
    def call(self) -> str:
        return self.sequence.at.calls[-1]

    @property
    def meaning(self) -> str:
        return "; ".join(dict.fromkeys(rule.meaning for rule in self.rules if rule.meaning))

    @property
    def probability(self) -> float:
        return self.deals / total_deals()

    def example(self) -> Hand | None:
        return self.sequence.example(self.sequence.at.seat.after(-1))

    def row(self) -> dict[str, Any]:
        figures = {"deals": self.deals, "probability": self.probability, "share": self.share}
        return {"auction": self.sequence.text, "meaning": self.meaning, **figures}


@dataclass(frozen=True)
class Tree:
    system: System
    start: Sequence
    branches: tuple[Branch, ...]

    @property
    def probability(self) -> float:
        """Of the auction that it starts from."""
        return sum(branch.deals for branch in self.branches) / total_deals()

    @property
    def setting(self) -> str:
        at = self.start.at
        vulnerable = ("nobody is", "North-South are", "East-West are", "both sides are")[at.vulnerable]
        passing = "pass" if self.start.theirs == ALWAYS else "bid as the system does, then pass"
        opponents = f"the opponents {passing} whatever they hold"
        return f"{at.dealer.name.title()} deals, {vulnerable} vulnerable, and {opponents}."

    def rows(self) -> list[dict[str, Any]]:
        return [branch.row() for branch in each_branch(self.branches)]


def system_tree(
    system: PathLike = "standard",
    auction: str = "",
    *,
    depth: int = 2,
    above: float = 0,
    vul: Vulnerability | VulnerabilityName = "none",
) -> pl.DataFrame:
    """How often North and South bid each sequence, exactly, when South deals and the opponents pass.

    There is a row for each call that some deal makes, up to `depth` of their calls after `auction`, such as
    "1NT-P-2C". Only sequences with a probability `above` this are followed further. The columns are
    `auction`, `meaning`, `deals`, `probability` (among all deals) and `share` (of the row's parent).
    """
    import polars as pl

    schema: dict[str, Any] = {"auction": pl.String, "meaning": pl.String, "deals": pl.Decimal(38, 0)}
    rows = grow_tree(system, auction, depth, above, vul).rows()
    return pl.DataFrame(rows, schema={**schema, "probability": pl.Float64, "share": pl.Float64})


def grow_tree(
    name: PathLike, auction: str, depth: int, above: float, vul: Vulnerability | VulnerabilityName
) -> Tree:
    depth = whole_number(depth, "the depth", 1, MOST_DEPTH)
    if not 0 <= above <= 1:
        raise InputError(f"the probability to stay above runs from 0 to 1, such as 0.001, and is not {above}")
    vulnerable = vul if isinstance(vul, Vulnerability) else Vulnerability.parse(vul)
    system, start = _start(name, auction, vulnerable)
    for warning in system.warnings:
        warn(warning)
    rows = 0
    with progress("counting sequences", None) as advance:

        def counted(more: int) -> None:
            nonlocal rows
            rows += more
            advance(more)
            if rows > _MOST_ROWS:
                raise InputError(
                    f"the tree passes the limit of {_MOST_ROWS:,} rows: start from an auction, "
                    "go less deep, or follow only what is above a probability such as 0.0001"
                )

        tree = Tree(system, start, grown(start, None, depth, above, counted))
    if not tree.branches:
        raise InputError(_why_no_calls(system, start))
    return tree


def first_turn(name: PathLike) -> Sequence:
    return _start(name, "", Vulnerability.NONE)[1]


def grown(
    sequence: Sequence,
    deals: int | None,
    depth: int,
    above: float,
    counted: Callable[[int], None] = lambda _: None,
) -> tuple[Branch, ...]:
    """Our next calls, after so many deals if that is known, each with what follows it."""
    if not sequence.is_our_turn and not sequence.at.over:
        sequence = sequence.after(PASS)
    if sequence.at.over or depth == 0 or (deals is not None and deals <= above * total_deals()):
        return ()
    # Rules that agree in all that is shown are counted as one.
    alike: dict[tuple[str, str, bool], Rule | None] = {}
    tests = []
    for option, test in sequence.tests:
        rule = option and option.rule
        key = (option.call, option.rule.meaning, option.rule.forcing) if option else (PASS, "", False)
        alike.setdefault(key, rule)
        tests.append((key, test))
    counts = sequence.split(tests)
    by_call: Counter[str] = Counter()
    for (call, *_), some in counts.items():
        by_call[call] += some
    counted(len(by_call))
    branches = []
    for call in sorted(by_call, key=lambda call: (call == PASS, CALLS.index(call))):
        after, some = sequence.after(call), by_call[call]
        rules = tuple(rule for key in counts if key[0] == call and (rule := alike[key]))
        children = grown(after, some, depth - 1, above, counted)
        branches.append(Branch(after, some, some / by_call.total(), rules, children))
    return tuple(branches)


def each_branch(branches: Iterable[Branch]) -> Iterator[Branch]:
    """Each is followed by all that follow from it."""
    for branch in branches:
        yield branch
        yield from each_branch(branch.children)


def _start(name: PathLike, auction: str, vulnerable: Vulnerability) -> tuple[System, Sequence]:
    """An opponent who does not pass has the cards for that call, as the same system has it."""
    words = re.split(r"[-\s]+", plain(auction).strip())
    if all(SPELLINGS.get(compact(word)) in BIDS for word in words):  # as in notes: here nobody would overcall
        auction = "-P-".join(words)
    calls = read_auction(auction) if auction.strip() else ()
    dealer = Seat.EAST if auction.lstrip().startswith("(") else Seat.SOUTH
    contested = any(call != PASS for call in calls[dealer == Seat.SOUTH :: 2])
    system = load_system(name, None if contested else "silent")
    sequence = Sequence(system.start(dealer, vulnerable))
    for call in calls:
        if not sequence.is_our_turn and call != PASS:
            sequence = replace(sequence, theirs=all_of([sequence.theirs, sequence.at.made([call])]))
        sequence = sequence.after(call)
    return system, sequence


def _why_no_calls(system: System, sequence: Sequence) -> str:
    if sequence.at.over or (not sequence.is_our_turn and sequence.after(PASS).at.over):
        return f"the auction is over after {sequence.text}"
    unbid = sequence
    while sequence.before:
        sequence = sequence.before
        if sequence.is_our_turn:
            if sequence.split([("any", ALWAYS)]):
                break
            unbid = sequence
    return f"no deal is bid {unbid.text} by {system.name}"
