from fractions import Fraction

import pytest

import dealprints


def test_plan_prints_rows_and_writes_a_scheme_that_scores_and_bids(cli, tmp_path):
    path = tmp_path / "ours.toml"
    rows = cli("relay", "plan", "--ask", "2♣", "-o", path, "--format", "json").rows
    assert len(rows) == 21 and list(rows[0]) == ["auction", "shapes", "probability"]
    [score] = cli("relay", "score", path, "--format", "json").rows
    assert (score["scheme"], round(score["coverage"], 4), score["left_out"]) == ("ours", 0.3855, [])
    calls = [row["call"] for row in cli("relay", "bid", path, "6-4-2-1", "--format", "json").rows]
    assert [" ".join(calls)] == [row["auction"] for row in rows if "6421" in row["shapes"]]


def test_plan_prints_a_tree_for_people(cli):
    assert cli("relay", "plan", "--ask", "3C", "--method", "Binary").out.splitlines() == [
        "North bids 3C; South describes up to 3H.",
        "In a range of lengths, 7 means 7 or more.",
        "",
        "3D     58.51%  0-3 hearts",
        "3H     41.49%  4-7 hearts",
    ]


def test_bid_follows_both_hands_of_a_dialogue(cli):
    rows = cli("relay", "bid", "romex", "5431", "4234", "--format", "json").rows
    assert [(row["seat"], row["call"]) for row in rows] == [("N", "1NT"), ("S", "2S"), ("N", "4D")]
    assert [row["shows"] for row in rows[1:]] == [
        "4-5 hearts, 4-7 spades",
        "0-3 hearts, 4-7 spades; sets spades",
    ]


def test_bid_with_one_shape_stops_where_north_must_choose(cli):
    outcome = cli("relay", "bid", "romex", "5431", "--format", "json")
    assert [row["call"] for row in outcome.rows] == ["1NT", "2S"]
    assert "give both shapes" in outcome.err


def test_score_lists_what_another_filter_leaves_out(cli):
    outcome = cli("relay", "score", "stayman-relay", "--hands", "s.distribution = 4333,2236;")
    assert outcome.status == 0
    assert outcome.out.endswith("stayman-relay leaves out:\n2236\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("plan --ask 3S", "the ask 3S leaves no room for an answer: it must be below the ceiling, 3H"),
        ("plan --ask 3H", "leaves no room"),
        ("plan --ask pass", "'pass' is not a bid"),
        ("plan --ask 2C --method goldn", "Did you mean 'golden'?"),
        ("plan --ask 2C --max-length 3", "from 4 to 13"),
        ("plan --ask 2C --hands s.hcp=38", "no hand passes the filter 's.hcp=38'"),
        ("score romx", "Did you mean 'romex'?"),
        ("bid romex 5432", "has 14 cards"),
        ("bid romex 7222 7222", "have 14 spades between them"),
        ("bid stayman-relay 6331", "no deal with South 6331 passes the scheme's filter"),
    ],
)
def test_bad_input(cli, arguments, message):
    outcome = cli("relay", *arguments.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_python_results():
    plan = dealprints.relay_plan("2C", method="dialogue")
    assert plan.to_frame().columns == ["auction", "shapes", "probability", "north_shapes"]
    score = dealprints.relay_score(plan)
    assert isinstance(score.fit_known, Fraction) and score.bits < score.both_bits
    assert repr(score).startswith("dialogue: 138 auctions, coverage 16.45%")
    assert score.to_frame().row(0, named=True)["fit_known"] == float(score.fit_known)
    assert score.to_frame().columns == list(vars(score))


def test_a_schemes_system_is_looked_for_beside_it_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "ours").mkdir()
    for place, shape in ((folder, "4441"), (tmp_path, "4432")):
        (place / "club.toml").write_text(f'opening = [{{ call = "1NT", when = "shape = {shape}" }}]')

    def planned(system, path):
        dealprints.relay_plan("2C", hands="s.opening = 1NT", system=system).save(path)
        return dealprints.relay_score(path).max_bits

    assert planned("ours/club.toml", "ours/plan.toml") == 2  # the four shapes of 4441
    text = (folder / "plan.toml").read_text()
    assert 'system = "club.toml"' in text
    (folder / "plan.toml").write_text(text.replace('"club.toml"', '"club"'))
    assert dealprints.relay_score(folder.rename("moved") / "plan.toml").max_bits == 2
    assert planned("club.toml", "moved/other.toml") > 3  # the twelve of 4432, not those of the file beside it
    assert planned("acol", "moved/acol.toml") > 4  # a scheme is not its own system


def test_a_scheme_keeps_the_system_of_its_filter(cli, tmp_path):
    system, scheme = tmp_path / "club.toml", tmp_path / "plan.toml"
    system.write_text('opening = [{ call = "1NT", when = "hcp = 14:16 and shape = 4441" }]')
    planned = cli(
        "relay", "plan", "--ask", "2C", "--hands", "s.opening=1NT", "--system", system, "-o", scheme
    )
    assert planned.status == 0 and "club.toml" in planned.out
    assert dealprints.relay_score(scheme).max_bits == 2  # the four shapes of 4441
    assert dealprints.relay_score(scheme, hands="s.opening = 1NT; s.s.length = 1").max_bits == 0
    with pytest.warns(dealprints.DealprintsWarning, match="has no bid"):
        assert len(dealprints.relay_score(scheme, system="acol").left_out) == 28
    assert "no file or bidding system named 'nope'" in cli("relay", "score", "romex", "--system", "nope").err


def test_a_comment_in_the_filter_does_not_swallow_the_heading():
    plan = dealprints.relay_plan("2NT", hands="# flat\ns.shape = 4333;  # only\ns.hcp > 9")
    assert "Hands: s.shape = 4333; s.hcp > 9\n" in repr(plan)


@pytest.mark.parametrize(
    "call",
    [
        lambda: dealprints.relay_capacity(ceiling=3),
        lambda: dealprints.relay_plan(None),
        lambda: dealprints.relay_plan("2C", max_length=7.0),
        lambda: dealprints.relay_plan("2C", hands=15),
        lambda: dealprints.relay_plan("2C", system=1),
        lambda: dealprints.relay_plan("3C").save(1),
        lambda: dealprints.relay_score(["romex"]),
        lambda: dealprints.relay_bid("romex", 5431),
    ],
)
def test_arguments_of_the_wrong_type(call):
    with pytest.raises(dealprints.InputError):
        call()


@pytest.mark.parametrize(
    ("system", "opening", "like"), [("acol", "1NT", "12:14"), ("strong-club", "1C", "16:37")]
)
def test_a_system_that_extends_another_weighs_the_shapes(system, opening, like):
    def shapes(hands):
        rows = dealprints.relay_plan("2C", hands=hands, system=system, method="simple").to_frame()
        return rows["shapes"].to_list(), rows["probability"].to_list()

    assert shapes(f"s.opening = {opening}; s.shape = 4333,4432") == shapes(
        f"s.hcp = {like}; s.shape = 4333,4432"
    )
