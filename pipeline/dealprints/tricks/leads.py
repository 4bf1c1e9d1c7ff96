"""`lead`: the thirteen opening leads against each other, on the same deals."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dealprints.cards.arrays import Holdings
from dealprints.cards.holdings import RANKS, Suit
from dealprints.cards.seats import Seat, SeatName, Vulnerability, VulnerabilityName
from dealprints.double_dummy.contracts import Contract
from dealprints.double_dummy.scoring import imps, is_vulnerable, matchpoints, scores
from dealprints.double_dummy.solver import Advance, leads
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import PathLike
from dealprints.plumbing.text import listed, quoted
from dealprints.queries.clusters import Sums
from dealprints.queries.images import Drawn
from dealprints.tricks.comparison import Comparison, figure_columns
from dealprints.tricks.plans import TRICKS
from dealprints.tricks.sample import DealSample

_DEALS_TO_LOOK_AT = 16  # enough to see that the leader's hand varies, however few are to be solved

Card = tuple[Suit, int]  # the two has the rank 0
Scale = Callable[[NDArray[Any]], NDArray[Any]]


def lead(
    filter: PathLike | None,
    contract: str,
    n: int = 500,
    *,
    seed: int = 0,
    preset: str | Iterable[str] = (),
    system: PathLike = "standard",
    opponents: PathLike | None = None,
    dealer: Seat | SeatName | None = None,
    vul: Vulnerability | VulnerabilityName | None = None,
) -> Comparison:
    """Try each opening lead against a contract such as "3NT S", double dummy, on `n` deals from a filter.

    `preset` gives the leader's thirteen cards, as in "w=KJ752.Q83.94.T62". The frame has a row for each
    `card`, the best at IMPs first, with `defeats` (a share), declarer's mean `tricks`, and the defenders'
    `imps` and `matchpoints` against the first row. The other arguments are those of `compare`.
    """
    final = read_contract(contract)
    sample = DealSample(
        filter, n, seed=seed, preset=preset, system=system, opponents=opponents, dealer=dealer, vul=vul
    )
    comparison = compare_leads(final, sample)
    if sample.stop:
        raise sample.stop
    return comparison


def read_contract(text: str) -> Contract:
    if not isinstance(text, str):
        raise InputError(f'the contract is text such as "3NT S", not {type(text).__name__}')
    if re.search(r"(?i)\bif\b", text):
        raise InputError(
            f"the leader knows the contract, so {quoted(text)} can have no `if`: put that in the filter"
        )
    return Contract.parse(text)


def compare_leads(contract: Contract, sample: DealSample) -> Comparison:
    """Of the deals that were solved before any `sample.stop`."""
    leader = contract.declarer.after(1)
    hand = next(sample.dealt(_DEALS_TO_LOOK_AT)).holdings[:, leader]
    _require_known(hand, hand[0], contract)
    cards = [(suit, rank) for suit in Suit for rank in reversed(range(13)) if hand[0, suit] >> rank & 1]

    def solve(drawn: Drawn, advance: Advance) -> NDArray[np.int8]:
        _require_known(drawn.holdings[:, leader], hand[0], contract)
        return leads(drawn.holdings, contract.declarer, contract.strain, advance)

    solved = sample.solved(solve)
    tricks = np.concatenate([after[:, *np.transpose(cards)] for _, after in solved]).T
    vulnerable = is_vulnerable(
        contract.declarer, np.concatenate([each.vulnerabilities for each, _ in solved])
    )
    points = -scores(contract, tricks, vulnerable)
    possible = scores(contract, TRICKS, np.unique(vulnerable)[:, np.newaxis])
    widest = np.ptp(possible) * np.array([-1, 1])

    def against(card: int, other: int, scale: Scale) -> Any:
        swings = 0 * widest if other in _equals(cards, card) else widest
        return sample.mean(_sums(scale(points[card] - points[other])), scale(swings))

    def ranked(scale: Scale) -> list[int]:
        """Best first, in a field where each card is led at one table."""
        return sorted(range(13), key=lambda card: -sum(scale(points[card] - other).sum() for other in points))

    def verdict(form: str, scale: Scale) -> str:
        best, *others = (card for card in ranked(scale) if card == _equals(cards, card)[0])
        even = scale(np.zeros(1))[0]
        close = [_named(cards, card) for card in others if against(card, best, scale).high >= even]
        if not close:
            return f"At {form}, {_named(cards, best)} is best."
        rivals = "any other card" if len(close) == len(others) else listed(close)
        if sample.is_one_deal:
            return f"At {form}, {_named(cards, best)} is as good as {rivals}, and none is better."
        return f"At {form}, {_named(cards, best)} did best, but the sample cannot tell it from {rivals}."

    order = ranked(imps)
    # IMPs do not add up, so the order in the field need not be that of the column.
    order[1:] = sorted(order[1:], key=lambda card: -imps(points[card] - points[order[0]]).sum())
    rows = tuple(
        {"card": _text(cards[card])}
        | figure_columns(
            {
                "defeats": sample.share(_sums(tricks[card] < contract.tricks_needed)),
                "tricks": sample.mean(_sums(tricks[card]), TRICKS),
                "imps": against(card, order[0], imps),
                "matchpoints": against(card, order[0], matchpoints),
            }
        )
        for card in order
    )
    deals = sample.size(_sums(vulnerable))
    lines = [
        f"{sample.described(deals)}. {leader.name.title()} leads against {contract}.",
        verdict("IMPs", imps),
        verdict("matchpoints", matchpoints),
    ]
    return Comparison(deals, sample.seed, "\n".join(lines), question=sample.headline(), _rows=rows)


def _sums(values: NDArray[Any]) -> Sums:
    return Sums.of(np.ones(len(values)), values)


def _require_known(hands: Holdings, hand: Holdings, contract: Contract) -> None:
    if (hands != hand).any():
        leader = contract.declarer.after(1)
        raise InputError(
            f"{leader.name.title()} leads against {contract}, so name that hand's 13 cards, with no x: "
            f"for example --preset {leader.letter.lower()}=KJ752.Q83.94.T62"
        )


def _equals(cards: Sequence[Card], number: int) -> list[int]:
    """The places of the cards in sequence with this one, which always fare alike."""
    suit, rank = cards[number]
    return [other for other, card in enumerate(cards) if card == (suit, rank + number - other)]


def _text(card: Card) -> str:
    return card[0].letter + RANKS[card[1]]


def _named(cards: Sequence[Card], number: int) -> str:
    return "/".join(_text(cards[each]) for each in _equals(cards, number))
