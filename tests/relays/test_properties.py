"""What holds of every plan."""

import random
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dealprints
from dealprints.cards.seats import Seat
from dealprints.relays.api import RelayPlan, bid_rows, plan_rows
from dealprints.relays.auctions import bid_all_deals
from dealprints.relays.methods import METHODS
from dealprints.relays.odds import shape_odds
from dealprints.relays.rooms import Room
from dealprints.relays.scheme_file import read_scheme, write_scheme
from dealprints.relays.score import score
from tests.relays import plain
from tests.relays.plain import BIDS, SHAPES

FILTERS = [
    "s.hcp = 15:17; s.balanced;",
    '# a "weak two" \\ either major\ns.hs.length = 6;\nn.semibalanced;\n',
    "s.s.length >= 5; n.s.length + s.s.length <= 7; n.h.length >= 5;",
    "s.distribution = 4441;",
]


def check_legal(rows, room, dialogue):
    auctions = [[BIDS.index(bid) for bid in row["auction"].split()] for row in rows]
    for bids in auctions:
        assert bids[0] == room.ask and len(bids) > 1
        assert all(earlier < later for earlier, later in pairwise(bids))
        assert bids[-2] <= room.ceiling
        assert bids[-1] <= room.ceiling or (dialogue and BIDS[bids[-1]] in ("3S", "4C", "4D"))
        assert dialogue or all(
            relay == answer + 1 for answer, relay in zip(bids[1::2], bids[2::2], strict=False)
        )
    if not dialogue or room.ceiling < BIDS.index("3S"):
        assert not any(later[: len(earlier)] == earlier for earlier, later in pairwise(sorted(auctions)))


def check_plan(method, room, odds, pairs, cap, path):
    scheme = method.plan(room, odds, cap)
    bidding = bid_all_deals(scheme, odds)
    rows, scores = plan_rows(RelayPlan(bidding)), score(bidding)
    check_legal(rows, room, method.is_dialogue)
    assert sum(row["probability"] for row in rows) == 1
    assert not list(bidding.warnings())
    expected = plain.scores(pairs, rows, BIDS[room.ask], BIDS[room.ceiling])
    assert scores.bits == pytest.approx(expected.pop("bits"), abs=1e-9)
    assert {name: getattr(scores, name) for name in expected} == expected
    write_scheme(scheme, path)
    assert read_scheme(path) == scheme
    return rows


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
@settings(max_examples=25)
@given(
    bids=st.lists(st.integers(0, 19), min_size=2, max_size=2, unique=True),
    cap=st.none() | st.integers(4, 13),
    seed=st.integers(0, 10**6),
)
def test_any_room_and_any_weights(tmp_path_factory, method, bids, cap, seed):
    rng = random.Random(seed)
    sides = [[SHAPES[300], *rng.sample(SHAPES, rng.randint(0, 20))] for _ in "SN"]
    pairs = plain.pairs_of(*sides)
    path = tmp_path_factory.getbasetemp() / "any.toml"
    check_plan(method, Room(*sorted(bids)), plain.odds_from(pairs), pairs, cap, path)


@pytest.mark.parametrize("hands", FILTERS)
def test_filters(tmp_path, hands):
    odds = shape_odds(hands)
    pairs = {(s, n): deals for s, row in odds.pairs[Seat.SOUTH].items() for n, deals in row.items()}
    for method in METHODS:
        rows = check_plan(method, Room.parse("2D", "3H"), odds, pairs, None, tmp_path / "plan.toml")
        south, north = map(str, random.Random(1).choice(list(pairs)))
        calls = " ".join(row["call"] for row in bid_rows(tmp_path / "plan.toml", south, north))
        assert [calls] == [
            row["auction"]
            for row in rows
            if south in row["shapes"] and north in row.get("north_shapes", [north])
        ]


def test_all_deals(tmp_path):
    pairs = plain.pairs_of(SHAPES, SHAPES)
    check_plan(METHODS[5], Room.parse("2C", "3H"), shape_odds(), pairs, None, tmp_path / "plan.toml")


def test_a_scheme_records_the_text_of_a_filter_file(tmp_path):
    (tmp_path / "mine.filter").write_text("s.balanced;\n")
    plan = dealprints.relay_plan("2C", hands=tmp_path / "mine.filter")
    plan.save(tmp_path / "probability.toml")
    (tmp_path / "mine.filter").unlink()
    assert dealprints.relay_score(tmp_path / "probability.toml") == dealprints.relay_score(plan)


@pytest.mark.parametrize("name", ["hands.dlr", "hands.filter"])
def test_a_scheme_names_a_script_or_a_filter_that_uses_another(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (folder := Path("ours")).mkdir()
    (folder / "hands.dlr").write_text("condition shape(south, any 4441)")
    (folder / "hands.filter").write_text("use three")
    (folder / "three.filter").write_text("s.shape = 4441")
    plan = dealprints.relay_plan("2C", hands=folder / name)
    plan.save(folder / "plan.toml")
    assert dealprints.relay_score(plan).max_bits == 2
    assert dealprints.relay_score(folder.rename("moved") / "plan.toml").max_bits == 2
