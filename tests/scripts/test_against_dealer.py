"""Values, rates and layouts, against the program whose language this is."""

import random
import re
from math import sqrt

import numpy as np
import pytest

from dealprints.conditions.evaluate import passing, sum_values
from dealprints.counting.count import count_deals
from dealprints.counting.limits import TRIALS, TooCostly
from dealprints.plumbing.source import Source
from dealprints.script_actions.producing import Producer
from dealprints.script_actions.run import run
from dealprints.scripts.load import Script
from tests.scripts.debian import Writer, dealer, deals_in, needs_dealer

pytestmark = [
    needs_dealer,
    pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning"),
]


def compared(preamble, expressions, deals):
    """Checks each expression, as a number and as a test, on dealer's deals. Gives its values."""
    items = ', " ", '.join(expressions)
    text = f"{preamble}\naction printoneline, printes({items}, \\n)\n"
    output = dealer(text, "-p", deals, "-v")
    holdings = deals_in(output)
    theirs = np.array([line.split() for line in output.splitlines()[1::2]], np.int64).T
    script = Script(Source(text))
    values, _ = script.values(*script.program.actions[1].expressions)
    for expression, value, expected in zip(expressions, values, theirs, strict=True):
        ours = sum_values(value.number.terms, holdings) + value.number.constant
        assert (ours == expected).all(), f"{preamble}\n{expression}"
        assert (passing(value.test, holdings) == (expected != 0)).all(), f"{preamble}\n{expression}"
        assert not any(passing(fault, holdings).any() for fault in value.faults.values())
    return theirs


def test_generated_expressions_have_the_same_values():
    varied = 0
    for seed in range(24):
        rng = random.Random(seed)
        writer = Writer(rng)
        weights = " ".join(str(rng.randint(-2, 6)) for _ in range(rng.randint(0, 13)))
        preamble = writer.definitions(3, 2) + (f"pointcount {weights}" if seed % 4 == 0 else "")
        values = compared(preamble, [writer.expression(3) for _ in range(8)], 150)
        varied += sum(len(set(row)) > 1 for row in values)
    assert varied > 130


@pytest.mark.parametrize("predeal", ["", "predeal north S87532", "predeal north S765432, H432"])
def test_valuations_are_the_same_on_long_and_short_suits(predeal):
    measures = [f"{name}(north, {suit})" for name in ("quality", "losers") for suit in ("spades", "clubs")]
    compared(predeal, [*measures, *(f"cccc({seat})" for seat in ("north", "east", "west"))], 2000)


def test_every_score_and_imp_is_the_same_but_for_two_wrong_steps():
    contracts = [f"x{level}{strain}" for level in range(1, 8) for strain in "CDHSN"]
    scores = [f"score({side}, {each}, hcp(north) - 3)" for side in ("nv", "vul") for each in contracts]
    compared("", scores, 200)
    starts = [start for start in range(-70, 4100, 100) if start not in (330, 1130, 1230)]
    differences = [f"(hcp(north) % 10 * 10 + hcp(south) % 2 + {start})" for start in starts]
    compared("", [f"imps({(-1) ** n} * {difference})" for n, difference in enumerate(differences)], 400)
    assert (
        run(
            "action printes(imps(410), imps(420), imps(430), imps(1200), imps(1290), imps(1300))",
            produce=1,
            closing_lines=False,
        )
        == "9910151516"
    )


def test_generated_conditions_pass_at_the_same_rate():
    tries, checked = 60_000, 0
    for seed in range(14):
        writer = Writer(random.Random(seed))
        predeal = "predeal south SAK2, HQ east DJT9\n" * (seed % 3 == 0)
        names = writer.definitions(2, 1)
        text = f"{predeal}{names}condition ({writer.expression(2)}) > {writer.leaf()}\naction\n"
        script = Script(Source(text))
        try:
            chance = count_deals(script.filter.condition, TRIALS) / count_deals(script.filter.predeal)
        except TooCostly:
            continue
        passed = int(re.search(r"Produced (\d+)", dealer(text, "-g", tries))[1])
        assert abs(passed - tries * chance) <= 4.5 * sqrt(tries * chance * (1 - chance)), text
        checked += 0.01 < chance < 0.99
    assert checked >= 7


class Replay:
    """Stands in for a stream, and gives the deals that dealer produced."""

    def __init__(self, holdings):
        self.left, self.passing_deals = holdings, 1

    def take(self, deals):
        taken, self.left = self.left[:deals], self.left[deals:]
        return taken


def same_output(monkeypatch, text, deals):
    theirs = dealer(text, "-p", deals, "-v")
    holdings = deals_in(dealer(f"{text}\naction printoneline\n", "-p", deals, "-v"))
    monkeypatch.setattr(Producer, "_stream", lambda *_, **__: Replay(holdings))
    ours = run(text, produce=len(holdings), seed=1, closing_lines=False).replace("by dealprints", "by dealer")
    assert ours == re.sub(r"Generated .*\n.*\n.*\n.*\n\Z", "", theirs)


@pytest.mark.parametrize(("deals", "settings"), [(1, ""), (6, "dealer east vulnerable all"), (1001, "")])
@pytest.mark.parametrize("predeal", ["", "predeal north HAKQJT9876 west CAKQJT98765432"])
def test_every_action_prints_the_same_for_the_same_deals(monkeypatch, deals, settings, predeal):
    actions = """printall, printew, print(west, north), printoneline, printoneline(hcp(north) - 12), printpbn,
        printcompact, printcompact(cccc(south) * -70), printes("a {b}
        é", hcp(east), \\n, "", 5), average hcp(south), average "" 1, average "big" cccc(east) * 1234,
        average "third" hcp(north) / 3 - 5, frequency "f" (hcp(north) - 10, -2, 2),
        frequency (hcp(east), 0, 37),
        frequency "two" (hcp(north), 9, 12, spades(south) > 3 ? hcp(south) : -1, -1, 8), print(south),"""
    same_output(monkeypatch, f"{settings} {predeal} action {actions}\n", deals)
