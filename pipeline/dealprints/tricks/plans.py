"""What `compare` tries: a contract, which may depend on the deal, and what it comes to."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.seats import Seat
from dealprints.conditions.tree import ALWAYS, CaseGrouping, Condition, Grouping, all_of
from dealprints.double_dummy.contracts import Contract
from dealprints.double_dummy.scoring import is_vulnerable, scores
from dealprints.double_dummy.solver import UNSOLVED
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.text import compact, plain, quoted
from dealprints.queries.images import Drawn

ReadExpression = Callable[[str], Grouping]  # of an expression, with the names that the filter defines

TRICKS = np.arange(14)
_MOST_CONTRACTS = 40
_LONGER = {"M": "SH", "m": "DC"}  # of two equal fits, the first
_GAMES = {"NT": 3, "S": 4, "H": 4, "D": 5, "C": 5, "M": 4, "m": 5}


class Outcomes(NamedTuple):
    tricks: NDArray[np.int8]  # declarer's; `UNSOLVED` where the deal is passed out
    makes: NDArray[np.bool_]
    score: NDArray[np.int64]


@dataclass(frozen=True)
class ContractPlan:
    """On each deal, the contract of the first case of `choice` that holds. None is a pass-out."""

    label: str
    choice: CaseGrouping
    contracts: tuple[Contract | None, ...]

    @property
    def name(self) -> str:
        """As it stands in a sentence."""
        return f"'{self.label}'" if " if " in self.label else self.label

    def played(self, drawn: Drawn) -> Iterator[tuple[Contract, Any]]:
        """Each contract, and the deals that are played in it."""
        chosen = drawn.values(self.choice) if len(self.contracts) > 1 else None
        for number, contract in enumerate(self.contracts):
            if contract:
                yield contract, slice(None) if chosen is None else np.flatnonzero(chosen == number)

    def outcomes(self, drawn: Drawn, tables: NDArray[np.int8], side: int) -> Outcomes:
        """Scores are this side's: 0 for North-South."""
        size = len(drawn)
        found = Outcomes(np.full(size, UNSOLVED, np.int8), np.zeros(size, bool), np.zeros(size, np.int64))
        for contract, deals in self.played(drawn):
            found.tricks[deals] = taken = tables[deals, contract.declarer, contract.strain]
            vulnerable = is_vulnerable(contract.declarer, drawn.vulnerabilities[deals])
            found.makes[deals] = taken >= contract.tricks_needed
            found.score[deals] = _sign(contract, side) * scores(contract, taken, vulnerable)
        return found

    def possible_scores(self, side: int) -> NDArray[np.int64]:
        return np.array([_possible_scores(each, side) for each in self.contracts])

    def possible_swings(self, first: "ContractPlan", side: int) -> NDArray[np.int64]:
        """All that it could gain on another. With one declarer and strain, both take the same tricks."""
        swings = []
        for ours, theirs in product(self.contracts, first.contracts):
            gained, lost = _possible_scores(ours, side), _possible_scores(theirs, side)
            same_play = ours and theirs and (ours.declarer, ours.strain) == (theirs.declarer, theirs.strain)
            swings.append((gained - lost if same_play else np.subtract.outer(gained, lost)).ravel())
        return np.concatenate(swings)


def _sign(contract: Contract, side: int) -> int:
    return 1 if contract.declarer % 2 == side else -1


def _possible_scores(contract: Contract | None, side: int) -> NDArray[np.int64]:
    """By [vulnerable, tricks]."""
    if contract is None:
        return np.zeros((2, len(TRICKS)), np.int64)
    return _sign(contract, side) * scores(contract, TRICKS, [[False], [True]])


def read_plans(texts: Sequence[str], read: ReadExpression) -> list[ContractPlan]:
    if not 1 <= len(texts) <= _MOST_CONTRACTS:
        raise InputError(f'give from 1 to {_MOST_CONTRACTS} contracts, such as "3NT S", not {len(texts)}')
    return [_read_plan(text, read) for text in texts]


def plans_of_side(side: int, read: ReadExpression) -> list[list[ContractPlan]]:
    """Each part-score, game and slam, by either declarer. Double dummy, no other level can score more."""
    return [
        [_read_plan(f"{level}{strain} {Seat(seat).letter}", read) for seat in (2 + side, side)]
        for strain, game in _GAMES.items()
        for level in (1, game, 6, 7)
    ]


def _read_plan(text: str, read: ReadExpression) -> ContractPlan:
    if not isinstance(text, str):
        raise InputError(f'a contract is text such as "3NT S", not {type(text).__name__}')
    branches = [re.split(r"(?i)\bif\b", branch) for branch in re.split(r"(?i)\belse\b", plain(text))]
    if [len(branch) for branch in branches] != [2] * (len(branches) - 1) + [1]:
        example = '"3NT S if s.hcp >= 16 else 2NT S"'
        raise InputError(f"in the contract {quoted(text)}, each `if` needs its `else`, as in {example}")
    names, ways = zip(*(_read_contract(name, read) for name, *_ in branches), strict=True)
    tests = [" ".join(test.split()) for _, test in branches[:-1]]
    label = "".join(f"{name} if {test} else " for name, test in zip(names, tests, strict=False)) + names[-1]
    try:
        conditions = [*(_read_condition(test, read) for test in tests), ALWAYS]
    except InputError as error:
        raise InputError(f"in the contract {quoted(text)}: {error}") from None
    cases = [
        (contract, all_of([condition, fit]))
        for condition, some in zip(conditions, ways, strict=True)
        for contract, fit in some
    ]
    choice = CaseGrouping(label, tuple((str(contract), case) for contract, case in cases))
    return ContractPlan(label, choice, tuple(contract for contract, _ in cases))


def _read_contract(text: str, read: ReadExpression) -> tuple[str, list[tuple[Contract | None, Condition]]]:
    """Its name, and what it is on the deals that first meet each condition."""
    if compact(text) in ("P", "PASS"):
        return "Pass", [(None, ALWAYS)]
    if not (longer := re.fullmatch(r"\s*([1-7])\s*([Mm])(.*)", text)):
        return str(Contract.parse(text)), [(Contract.parse(text), ALWAYS)]
    level, letter, rest = longer.groups()
    try:
        higher, lower = (Contract.parse(level + suit + rest) for suit in _LONGER[letter])
    except InputError:
        raise InputError(
            f'{quoted(text.strip())} is not a contract: write "{level}{letter} S" or "{level}{letter}X W"'
        ) from None
    hands = higher.declarer.letter, higher.declarer.partner.letter
    fits = (" + ".join(f"{hand}.{suit}.length" for hand in hands) for suit in _LONGER[letter])
    ways = [(higher, _read_condition(" >= ".join(fits).lower(), read)), (lower, ALWAYS)]
    return f"{level}{letter}{str(higher)[2:]}", list(ways)


def _read_condition(text: str, read: ReadExpression) -> Condition:
    grouping = read(text) if text else None
    if isinstance(grouping, CaseGrouping):
        for label, condition in grouping.cases:
            if label is True:
                return condition
    raise InputError(f"after `if` comes a condition such as s.hcp >= 16, not {quoted(text)}")
