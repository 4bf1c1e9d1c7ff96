"""Ways to value a holding or a shape. Those that count in fractions give hundredths, as `dealer` does."""

from collections.abc import Callable
from functools import cache

from dealprints.cards.deals import high_card_points
from dealprints.cards.holdings import ACE, JACK, KING, QUEEN, TEN, Holding, parse_ranks
from dealprints.cards.shapes import Shape

_NINE, _EIGHT = TEN >> 1, TEN >> 2
_HONOURS = ACE | KING | QUEEN | JACK


@cache
def weighted(*weights: int) -> Callable[[Holding], int]:
    """The sum of the weights of the cards held, from the ace down."""
    table, unweighted = [0], 13 - len(weights)
    for weight in reversed(weights):
        table += [points + weight for points in table]
    return lambda holding: table[holding >> unweighted]


def missing(*weights: int) -> Callable[[Holding], int]:
    """The weights of the cards not held, among as many from the ace down as the suit is long."""
    cards = [(ACE >> place, weight) for place, weight in enumerate(weights)]
    return lambda holding: sum(weight for card, weight in cards[: holding.bit_count()] if not holding & card)


def best_held(worth: dict[int, str]) -> Callable[[Holding], int]:
    """The worth of the first combination held, in which x is any further card."""
    table = [(parse_ranks(text)[0], len(text), value) for value in worth for text in worth[value].split()]
    return lambda holding: next(
        (value for named, size, value in table if holding & named == named and holding.bit_count() >= size), 0
    )


losers = missing(1, 1, 1)
_honour_halves = best_held(
    {6: "AKQ", 5: "AKJ AQJ", 4: "AK AQT KQJ", 3: "AQ AJx KJT KQx", 2: "A KQ KJx QJx", 1: "Kx Qxx"}
)


def playing_halves(holding: Holding) -> int:
    return _honour_halves(holding) + 2 * max(holding.bit_count() - 3, 0)


def quality(holding: Holding) -> int:
    """Kaplan and Rubens's suit quality: a tenth of the length, times points for honours and texture."""
    length, honours = holding.bit_count(), (holding & _HONOURS).bit_count()
    halves = 2 * high_card_points(holding)
    if length >= 7:  # such length stands in for a missing queen or jack
        halves += 2 * min(length - 6, 2 * (not holding & QUEEN) + (not holding & JACK))
    else:
        if holding & TEN:
            halves += 2 if holding & JACK or honours >= 2 else 1
        if holding & _NINE and (holding & (TEN | _EIGHT) or honours == 2):
            halves += 1
    return 5 * length * halves


def cccc_in_suit(holding: Holding) -> int:
    """What one suit adds to the Kaplan-Rubens count (the "four Cs"), apart from its shortness."""
    length, total = holding.bit_count(), quality(holding)
    if holding & ACE:
        total += 300
    if holding & KING:
        total += 50 if length == 1 else 200
    if holding & QUEEN:
        total += {1: 25, 2: 75}.get(length, 100) - (0 if holding & (ACE | KING) else 25)
    if holding & JACK:
        total += {1: 25, 2: 50}.get((holding & (ACE | KING | QUEEN)).bit_count(), 0)
    honours = (holding & _HONOURS).bit_count()
    if holding & TEN and (honours == 2 or (honours == 1 and holding & _NINE)):
        total += 25
    return total


def cccc_of_shape(shape: Shape) -> int:
    """What shortness adds to the Kaplan-Rubens count."""
    short = sum(max(3 - length, 0) for length in shape)
    return 100 * (short - 1) if short else -50


def ltc(holding: Holding) -> int:
    """DealerV2's modern losing-trick count: the usual losers, but for half a loser where a finesse counts."""
    length = holding.bit_count()
    honours = holding & _HONOURS
    if length >= 3 and honours == QUEEN:
        return 250
    helped = {
        1: honours == KING,
        2: honours == ACE | QUEEN,
        3: honours in (ACE | KING | JACK, ACE | QUEEN | JACK)
        or (honours in (ACE | JACK, KING | JACK) and bool(holding & TEN)),
    }
    return 100 * losers(holding) - 50 * helped.get(min(length, 3), False)
