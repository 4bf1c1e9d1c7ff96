"""The mathematics of relays done the slow, obvious way, sharing no code with the package."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, log2, prod

from dealprints.cards.shapes import Shape
from dealprints.relays.odds import Hands, ShapeOdds

BIDS = [f"{level}{strain}" for level in "1234567" for strain in ("C", "D", "H", "S", "NT")]
SHAPES = [Shape(*lengths) for lengths in product(range(14), repeat=4) if sum(lengths) == 13]
SPADES, HEARTS = 0, 1


def deals_with(south, north):
    hands = prod(comb(13, s) * comb(13 - s, n) for s, n in zip(south, north, strict=True))
    return hands * comb(26, 13)


def pairs_of(souths, norths):
    return {pair: deals for pair in product(souths, norths) if (deals := deals_with(*pair))}


def odds_from(pairs):
    """The package's odds, for any weights of (South, North)."""
    rows = defaultdict(dict)
    for (south, north), deals in pairs.items():
        rows[south][north] = deals
    return ShapeOdds(Hands(), {south: sum(row.values()) for south, row in rows.items()}, lambda: dict(rows))


def has_fit(pair):
    return any(pair[0][suit] + pair[1][suit] >= 8 for suit in (SPADES, HEARTS))


def in_doubt(pairs):
    """Of pairs that share an auction, those on which neither hand can tell whether there is a fit."""
    answers = defaultdict(set)
    for pair in pairs:
        for seat in (0, 1):
            answers[seat, pair[seat]].add(has_fit(pair))
    return [pair for pair in pairs if all(len(answers[seat, pair[seat]]) == 2 for seat in (0, 1))]


def scores(pairs, rows, ask, ceiling):
    """From a plan's printed rows; fails unless each pair has exactly one auction."""
    total, by_south, by_auction = sum(pairs.values()), Counter(), {}
    for (south, _), deals in pairs.items():
        by_south[south] += deals
    norths = {north for _, north in pairs}
    for row in rows:
        partners = list(map(Shape.parse, row["north_shapes"])) if "north_shapes" in row else norths
        listed = product(map(Shape.parse, row["shapes"]), partners)
        by_auction[row["auction"]] = [pair for pair in listed if pair in pairs]
    assert Counter(pair for group in by_auction.values() for pair in group) == Counter(list(pairs))
    result = dict.fromkeys(("coverage", "bits", "mean_final_bid", "fit_known"), 0)
    for auction, group in by_auction.items():
        shares = Counter()
        for pair in group:
            shares[pair[0]] += pairs[pair]
        deals = sum(shares.values())
        last = max(place for place in map(BIDS.index, auction.split()) if place <= BIDS.index(ceiling))
        result["coverage"] += Fraction(max(shares.values()), total)
        result["bits"] += sum(n / total * log2(n / deals) for n in shares.values())
        result["mean_final_bid"] += Fraction(deals * (last - BIDS.index(ask)), total)
        result["fit_known"] += Fraction(deals - sum(pairs[pair] for pair in in_doubt(group)), total)
    result["bits"] -= sum(n / total * log2(n / total) for n in by_south.values())
    return result


def least_doubt(pairs, steps, settable, cap):
    """The fewest deals that any dialogue leaves in doubt, trying every cut at every length in every order."""

    def doubt(hands):
        return sum(pairs[pair] for pair in in_doubt([pair for pair in product(*hands) if pair in pairs]))

    def holding(hands, seat, shapes):
        return tuple(frozenset(shapes) if each == seat else hands[each] for each in (0, 1))

    @cache
    def turn(hands, seat, steps):
        if not all(hands):
            return 0
        for suit in settable:
            promised = min(min(shape[suit], cap) for shape in hands[1 - seat])
            unsure = [shape for shape in hands[seat] if min(shape[suit], cap) + promised < 8]
            hands = holding(hands, seat, unsure)
        return min(doubt(hands), describe(hands, seat, steps)) if steps else doubt(hands)

    @cache
    def describe(hands, seat, steps):
        options = [turn(hands, 1 - seat, steps - 1)]
        for suit, length, longer in product((SPADES, HEARTS), range(1, cap + 1), (False, True)):
            cheap = {shape for shape in hands[seat] if (shape[suit] >= length) == longer}
            if steps > 1 and cheap != hands[seat]:  # an empty cheap side skips the bid
                rest = holding(hands, seat, hands[seat] - cheap)
                options.append(
                    turn(holding(hands, seat, cheap), 1 - seat, steps - 1) + describe(rest, seat, steps - 1)
                )
        return min(options)

    return turn(tuple(frozenset(pair[seat] for pair in pairs) for seat in (0, 1)), 0, steps)
