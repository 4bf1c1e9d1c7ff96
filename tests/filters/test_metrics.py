import re
from fractions import Fraction

import pytest

from dealprints.cards.holdings import holding_text, parse_holding
from dealprints.cards.seats import Seat
from dealprints.conditions.evaluate import passing
from dealprints.filters.metrics import BY_NAME, METRICS, Scope, metric_named
from dealprints.filters.valuation import ltc
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from tests.filters.helpers import deals, manual, with_south
from tests.filters.plain import passes, term_value
from tests.scripts.debian import dealer, deals_in, needs_dealer


def best(suit, *rows):
    """Each row is a value and patterns that the suit's text, from the ace down, may start with."""
    return next((value for value, patterns in rows if re.match(patterns, suit)), 0)


def missing(suit, weights):
    return sum(weight for card, weight in zip("AKQ"[: len(suit)], weights, strict=False) if card not in suit)


def weighted(**weights):
    return lambda suit: sum(weights.get(card, 0) for card in suit)


# The definitions again, on a suit's text and not its bits.
IN_A_SUIT = {
    "hcp": weighted(A=4, K=3, Q=2, J=1),
    "controls": weighted(A=2, K=1),
    "c13": weighted(A=6, K=4, Q=2, J=1),
    "aces": weighted(A=1),
    "kings": weighted(K=1),
    "queens": weighted(Q=1),
    "jacks": weighted(J=1),
    "tens": weighted(T=1),
    "top2": weighted(A=1, K=1),
    "top3": weighted(A=1, K=1, Q=1),
    "top4": weighted(A=1, K=1, Q=1, J=1),
    "top5": weighted(A=1, K=1, Q=1, J=1, T=1),
    "losers": lambda suit: missing(suit, (1, 1, 1)),
    "newlosers": lambda suit: missing(suit, (1.5, 1, 0.5)),
    "quicktricks": lambda suit: best(suit, (2, "AK"), (1.5, "AQ"), (1, "A|KQ"), (0.5, "K.")),
    "playingtricks": lambda suit: len(suit[3:]) + best(
        suit, (3, "AKQ"), (2.5, "AKJ|AQJ"), (2, "AK|AQT|KQJ"), (1.5, "AQ|AJ.|KJT|KQ."),
        (1, "A|KQ|KJ.|QJ."), (0.5, "K.|Q.."),
    ),
    "stoppers": lambda suit: best(suit, (1, "A|K.|Q..|J...")),
    "voids": lambda suit: len(suit) == 0,
    "singletons": lambda suit: len(suit) == 1,
    "doubletons": lambda suit: len(suit) == 2,
    "distpoints": lambda suit: {0: 3, 1: 2, 2: 1}.get(len(suit), 0),
    "lengthpoints": lambda suit: len(suit[4:]),
    "length": len,
    "count": len,
}  # fmt: skip


def value_of(text, deal):
    grouping = load_grouping(text)
    total = sum(coefficient * term_value(term, deal) for coefficient, term in grouping.terms)
    return Fraction(total + grouping.offset, grouping.scale)


@pytest.mark.parametrize(
    "metric", [each for each in METRICS if each.in_suit and each.parts <= 2], ids=lambda each: each.name
)
def test_a_metric_of_a_suit_on_every_holding(metric):
    expected = [IN_A_SUIT[metric.name](holding_text(holding)) for holding in range(8192)]
    assert [metric.in_suit(holding) / metric.parts for holding in range(8192)] == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("s.hcp", 17), ("s.hs.hcp", 13), ("s.points", 19), ("s.h.points", 3), ("s.count", 13)],
        *[("s.dc.count", 3), ("s.longest", 6), ("s.shortest", 1), ("s.freakness", 6), ("s.rule20", 27)],
        *[("s.zar", 38), ("s.losers", 4), ("s.newlosers", 4.5), ("s.qt", 3.5), ("s.playingtricks", 8.5)],
    ],
)
def test_a_hand_worked_by_hand(text, value):
    assert value_of(text, with_south("AKQJ32.K432.A2.2")) == value


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        *[("cards = AK", True), ("cards = AKxx", True), ("cards = AKxxx", False), ("cards = A9x", True)],
        *[("cards = A9xx", False), ("cards = Q,10", True), ("cards <> Q", True), ("cards = xx", True)],
        *[("suit = AKTxx", True), ("suit = AKxxx", False), ("suit = AKT", False), ("suit = AKT92", True)],
        ("suit = -", False),
    ],
)
def test_an_x_is_another_card_nine_or_lower(test, expected):
    assert passes(load_filter(f"s.s.{test}").condition, with_south("AKT92.5432.5432.")) == expected


def test_names_work_in_the_singular_and_the_plural():
    for word in ("loser", "ace", "control", "quicktrick", "point", "lengths", "hcps", "stopper", "void"):
        assert metric_named(word).name.removesuffix("s") == word.removesuffix("s")
    assert metric_named("qt") is BY_NAME["quicktricks"]
    assert metric_named("pattern") is BY_NAME["shape"]


@needs_dealer
def test_points_and_losers_agree_with_the_dealer_program():
    pairs = {
        "hcp(south) >= 12": "s.hcp >= 12",
        "loser(south) <= 7": "s.losers <= 7",
        "control(south) >= 4": "s.controls >= 4",
        "c13(south) >= 15": "s.c13 >= 15",
        "top5(south, hearts) + top3(north) >= 4": "s.h.top5 + n.top3 >= 4",
        "cccc(south) >= 1235": "s.cccc >= 12.35",
        "quality(south, hearts) > 150": "s.h.quality > 1.5",
        "shape(south, any 54xx + x6xx)": "s.shape = 54xx or s.distribution = x6xx",
    }

    def produced(condition):
        return deals_in(dealer(f"generate 500 produce 500 condition {condition} action printoneline"))

    every = produced("1")
    for theirs, ours in pairs.items():
        kept = every[passing(load_filter(ours).condition, every)]
        assert 50 < len(kept) < 450 and kept.tolist() == produced(theirs).tolist(), ours


def test_hand_metrics_agree_with_endplay():
    evaluate = pytest.importorskip("endplay.evaluate")
    from endplay.types import Hand

    theirs = {
        "s.hcp": evaluate.hcp,
        "s.controls": evaluate.controls,
        "s.rule20": evaluate.rule_of_n,
        "s.balanced + 0 * s.hcp": evaluate.is_balanced,
    }
    for deal in deals()[:60]:
        for text, function in theirs.items():
            assert value_of(text, deal) == function(Hand(str(deal[Seat.SOUTH]))), (text, deal)


def test_the_manual_lists_just_the_metrics_that_are_declared():
    for scope in {metric.scope for metric in METRICS}:
        table = manual().partition(f"| {scope.value} | Meaning |")[2].partition("\n\n")[0]
        first_column = " ".join(re.findall(r"^\| (.*?) \|", table, re.MULTILINE))
        declared = {name for name, metric in BY_NAME.items() if metric.scope is scope}
        assert set(re.findall(r"`(\w+)[^`]*`", first_column)) == declared


@pytest.mark.parametrize("metric", METRICS, ids=lambda each: each.name)
def test_the_example_in_each_hint_parses(metric):
    seats = {Scope.SIDE: "ns.", Scope.DEAL: "", Scope.RECORD: ""}.get(metric.scope, "s.")
    seats += "h." * metric.trumps
    assert not load_filter(f"{seats}{metric.name} = {metric.example}", records=True).warnings


@pytest.mark.parametrize(
    ("hundredths", "holdings"),
    [
        (0, "- A AK AKQ AKQJ2"),
        (50, "K AQ AKJ AQJ AKJT3"),
        (100, "Q 2 K2 KQ AJ AKT AQT KQJ KQ32"),
        (150, "KJT AJT AJT92"),
        (200, "QJ Q2 32 QJ2 KT9 KJ9 AJ2 A32"),
        (250, "Q32 QT98"),
        (300, "JT9 432"),
    ],
)
def test_modern_losers(hundredths, holdings):
    assert {ltc(parse_holding(text)) for text in holdings.split()} == {hundredths}
