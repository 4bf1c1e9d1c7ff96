"""The chances, against published figures and against a solver that tells every card apart."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import comb

import pytest

from dealprints.combinations.holding import parse_cards
from dealprints.combinations.lines import suit
from dealprints.verification.combination_words import ways_made

RANKS = "23456789TJQKA"
TOTAL = comb(26, 13)
# Of 10,400,600, for each number of tricks from 1. Computed by a separate program.
WAYS = {
    "AJxxx Kxxx": [10400600, 10400600, 10400600, 9903180, 5525884],
    "AQ xx": [10400600, 5200300],
    "AJT xxx": [10400600, 7904456, 0],
    "AQT xxx": [10400600, 7904456, 2496144],
    "AJ9 xxx": [10400600, 3923804, 0],
    "AKJx xxx": [10400600, 10400600, 8013630, 1847560],
    "AKJTx xxxx": [10400600, 10400600, 10400600, 10400600, 6023304],
    "AQ8xx xxxx": [10400600, 10400600, 9903180, 7465822, 2116296],
    "AJxx K9xx": [10400600, 10400600, 10400600, 3821090],
    "AT9xx Kxxx": [10400600, 10400600, 10400600, 9903180, 4820452],
    "KQTxx xxx": [10400600, 10197110, 9315320, 5761028, 0],
    "AQ9xx K8xx": [10400600, 10400600, 10400600, 10400600, 9903180],
    "AQxxx Jxx": [10400600, 10400600, 9993620, 7642180, 1410864],
    "AJ98x Qx": [10400600, 10400600, 10400600, 7432230, 906984],
    "KTxx Qxx": [10400600, 8139600, 2141490, 0],
    "AQJT xx": [10400600, 10400600, 10400600, 1889550],
    "AQT98 xxxx": [10400600, 10400600, 10400600, 8609888, 2762942],
    "A9xx Jxx": [10400600, 7125380, 0, 0],
    "AT9x Q8xx": [10400600, 10400600, 8107946, 293930],
    "KT8x Qx": [10400600, 7215820, 663442, 0],
    "KJ9xxx -": [9943232, 8733920, 3224832, 0, 0, 0],
    "Q9x Kx": [10400600, 310284, 0],
    "K -": [0],
}


@pytest.mark.parametrize("holding", WAYS)
def test_known_holdings_either_way_round(holding):
    for hands in (holding.split(), holding.split()[::-1]):
        assert [line.value * TOTAL for line in suit(*hands).lines.values()] == WAYS[holding]


def test_the_figures_published_with_suitc():
    answer = suit("KQT32", "654")
    assert [round(100 * float(answer.probability(n)), 2) for n in (2, 3, 4)] == [98.04, 89.57, 55.39]
    assert round(float(answer.most_tricks.value), 2) == 3.43


def test_first_cards_and_vacant_places():
    finesse = suit("AQ3", "42")
    assert (finesse.lines[2].value * TOTAL, finesse.most_tricks.value * TOTAL) == (5_218_864, 15_619_464)
    assert finesse.lines[2].lead == finesse.most_tricks.lead == "A from North"
    assert suit("AQ2", "543", vacant=(7, 13)).probability(2) == Fraction(5429, 15504)
    safety = suit("AQ954", "K832", tricks=5).lines[5]
    assert (safety.value * TOTAL, safety.lead) == (9_903_180, "K from South")
    four = suit("AJ983", "Q2").lines[4]
    assert (round(100 * float(four.value), 2), four.lead) == (71.46, "2 from South")


@pytest.mark.parametrize(
    ("spots", "plain"), [("KT86 Q4", "KT8x Qx"), ("KQ85 T73", "KQ8x Txx"), ("KJ9753 -", "KJ9xxx -")]
)
def test_holdings_whose_spot_cards_matter_are_solved_exactly(spots, plain):
    better, worse = suit(*spots.split()), suit(*plain.split())
    assert all(line.exact for line in [*better.lines.values(), better.most_tricks])
    assert all(better.probability(n) >= worse.probability(n) for n in better.lines)


@pytest.mark.parametrize("steps", [0, 3_000, 100_000])
def test_a_search_cut_short_gives_true_bounds(steps):
    whole, short = suit("KQ85", "T73"), suit("KQ85", "T73", max_steps=steps)
    pairs = [
        *zip(whole.lines.values(), short.lines.values(), strict=True),
        (whole.most_tricks, short.most_tricks),
    ]
    assert not short.lines[2].exact
    assert all(cut.value <= true.value <= cut.at_most for true, cut in pairs)


def undominated(lines):
    kept = []
    for line in sorted(set(lines), key=sum, reverse=True):
        if not any(all(a >= b for a, b in zip(other, line, strict=True)) for other in kept):
            kept.append(line)
    return kept


def worst_of(choices, size):
    """The lines against a defender's choice of cards: one line after each, and the least that they take."""
    lines = [(13,) * size]
    for choice in choices:
        lines = undominated(tuple(map(min, line, other)) for line in lines for other in choice)
    return lines


@cache
def wests_of(missing):
    return [
        frozenset(cards) for size in range(len(missing) + 1) for cards in combinations(sorted(missing), size)
    ]


def plain_lines(kinds, *hands):
    """Only the order of the cards matters, so they are numbered afresh."""
    order = sorted(card for hand in hands for card in hand)
    return numbered_lines(kinds, *(frozenset(order.index(card) + 1 for card in hand) for hand in hands))


@cache
def numbered_lines(kinds, north, south, missing):
    """Every undominated line, as its tricks for each kind of defender, eager or not, and each holding that
    West may have. 0 is no card."""
    wests = list(product(kinds, wests_of(missing)))
    if not north and not south:
        return [(0,) * len(wests)]

    def can_play(card, hand, eager, to_beat):
        return card in (hand or {0}) and not (eager and card < to_beat < max(hand, default=0))

    def after(lead, third, partner, second, fourth):
        ours, rest = {lead, third}, missing - {second, fourth}
        places, won = list(product(kinds, wests_of(rest))), max(ours) > max(second, fourth)
        sources = []
        for eager, west in wests:
            left, right = (west, missing - west) if lead in south else (missing - west, west)
            follows = can_play(second, left, eager, max(partner | {lead}))
            follows &= can_play(fourth, right, eager and second < max(ours), max(ours))
            sources.append(places.index((eager, west & rest)) if follows else None)
        later = plain_lines(kinds, north - ours, south - ours, rest)
        return [tuple(13 if source is None else line[source] + won for source in sources) for line in later]

    def leading(lead, partner):
        defences = [0, *missing]
        seconds = (
            undominated(
                line
                for third in partner or [0]
                for line in worst_of(
                    (after(lead, third, partner, second, fourth) for fourth in defences), len(wests)
                )
            )
            for second in defences
        )
        return worst_of(seconds, len(wests))

    leads = [*((lead, south) for lead in north), *((lead, north) for lead in south)]
    return undominated(line for lead in leads for line in leading(*lead))


def test_a_plain_solver_that_tells_every_card_apart_agrees():
    rng, uncertain = random.Random(14), 0
    for _ in range(8):
        held = rng.choice([9, 9, 10])
        cards = rng.sample(range(6, 15), 13 - held)
        missing = frozenset(cards)
        ours = rng.sample(sorted(set(range(2, 15)) - missing), held)
        cut = rng.choice([4, 5, 5, 6])
        north, south = frozenset(ours[:cut]), frozenset(ours[cut:])
        vacant = rng.choice([(13, 13), (7, 12), (11, 4)])
        others, total = sum(vacant) - len(missing), comb(sum(vacant), vacant[0])
        weights = [Fraction(comb(others, vacant[0] - len(west)), total) for west in wests_of(missing)]
        lines = plain_lines((False,), north, south, missing)
        answer = suit(*("".join(RANKS[card - 2] for card in hand) for hand in (north, south)), vacant=vacant)
        for goal, found in answer.lines.items():
            best = max(
                sum(w for w, tricks in zip(weights, line, strict=True) if tricks >= goal) for line in lines
            )
            assert found.value == best, (answer, goal)
        assert answer.most_tricks.value == max(sum(map(Fraction.__mul__, weights, line)) for line in lines)
        uncertain += len(lines) > 1
    assert uncertain >= 3


@pytest.mark.parametrize(
    ("holding", "rival"),
    [("765432 JT8", "Play from the top."), ("AQ654 T932", "Cash the ace, then lead low to the queen.")],
)
def test_of_lines_that_tie_it_gives_the_best_against_defenders_who_win_when_they_can(holding, rival):
    north, south = (frozenset(RANKS.index(card) + 2 for card in hand) for hand in holding.split())
    missing = frozenset(range(2, 15)) - north - south
    weights = [comb(26 - len(missing), 13 - len(west)) for west in wests_of(missing)]

    def four_tricks(tricks):
        return sum(weight for weight, taken in zip(weights, tricks, strict=True) if taken >= 4)

    def played(words):
        hands = parse_cards(*holding.split())[:2]
        return tuple(ways_made(*hands, words, 4, eager=eager) for eager in (False, True))

    lines = plain_lines((False, True), north, south, missing)
    best = max((four_tricks(line[: len(weights)]), four_tricks(line[len(weights) :])) for line in lines)
    assert played(suit(*holding.split()).lines[4].line.split("\nIf ")[0]) == best > played(rival)
    assert played(rival)[0] == best[0]
