import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from dealprints.cards.deals import deal_of
from dealprints.conditions.evaluate import passing, record_fields, sum_values
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from tests.filters.generators import ALL_METRICS, random_filter, random_holdings
from tests.filters.helpers import HOLDINGS, deals
from tests.filters.plain import passes, term_value

DEALS = 3000
FIELDS = {
    "board": range(1, 17),
    "tricks": range(14),
    "contract": ["3NT", "3NTX", "4S", "4SX", "1H", "Pass"],
    "declarer": "NESW",
    "lead": ["HK", "S2", "C2"],
    "auction": [[], ["1NT", "Pass", "2C"], ["Pass", "1S"], ["Pass", "1NT", "X"]],
    "north": ["north1", "north2"],
    "west": ["west1"],
    "event": ["Pairs", "Teams"],
    "date": ["2024", "2023-05-01"],
}


@pytest.fixture(scope="module")
def facts():
    rng = random.Random(1)
    boards = np.random.default_rng(1).integers(-1, 4, (2, DEALS), np.int8)
    records = pl.DataFrame({name: rng.choices([None, *values], k=DEALS) for name, values in FIELDS.items()})
    return {"dealers": boards[0], "vulnerabilities": boards[1], "records": records}


@pytest.mark.parametrize("seed", range(120))
def test_it_agrees_with_the_plain_evaluator(seed, facts):
    text = random_filter(random.Random(seed), metrics=ALL_METRICS, depth=3)
    condition = load_filter(text, records=True).condition
    result = passing(condition, HOLDINGS[:DEALS], **facts)
    for row in [*np.flatnonzero(result)[-25:].tolist(), *np.flatnonzero(~result)[-25:].tolist()]:
        dealer, vulnerable = (facts[name][row] for name in ("dealers", "vulnerabilities"))
        record = facts["records"].row(row, named=True)
        deal = deal_of(HOLDINGS[row].tolist())
        assert passes(condition, deal, dealer=dealer, vulnerable=vulnerable, record=record) == result[row], (
            text
        )


def test_blocks_and_threads_change_nothing():
    holdings = random_holdings(2, 70_000)
    dealers = (np.arange(70_000) % 7 % 4).astype(np.int8)
    condition = load_filter("s.hcp > 12; opener = s; n.response = 1NT").condition

    def part(start):
        return passing(condition, holdings[start : start + 10_000], dealers=dealers[start : start + 10_000])

    with ThreadPoolExecutor(4) as pool:
        parts = np.concatenate(list(pool.map(part, range(0, 70_000, 10_000))))
    assert parts.any() and (parts == passing(condition, holdings, dealers=dealers)).all()


def test_no_deals_and_no_facts():
    assert passing(load_filter("s.hcp > 3").condition, HOLDINGS[:0]).shape == (0,)
    assert not passing(load_filter("dealer <> n or tricks < 9", records=True).condition, HOLDINGS).any()


@pytest.mark.parametrize(
    "text", ["n.hcp - s.zar + ew.fit", "999.5 * s.c13 + 1000 * ns.hs.fit - 0.001 * e.qt"]
)
def test_sums_small_and_large(text):
    terms = load_grouping(text).terms
    expected = [sum(times * term_value(term, deal) for times, term in terms) for deal in deals()[:100]]
    assert sum_values(terms, HOLDINGS[:100]).tolist() == expected


def test_the_fields_that_a_filter_reads():
    condition = load_filter('s.hcp > 3; bidding = 1NT or player = "a"', records=True).condition
    assert record_fields(condition) == {"auction", "north", "east", "south", "west"}


def test_parsing_loads_no_heavy_library():
    code = (
        "import sys; from dealprints.queries import describe, load;"
        "load.load_filter('s.opening = 1NT'); print({'polars', 'numba'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
