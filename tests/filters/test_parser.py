"""Errors, limits, pasted text, and telling a filter from a file's name."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dealprints.filters import limits
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.files import config_files
from dealprints.queries.describe import describe
from dealprints.queries.groupings import load_grouping
from dealprints.queries.load import load_filter
from tests.filters.generators import ALL_METRICS, random_filter
from tests.filters.helpers import deals, error_of, manual, passed
from tests.filters.plain import passes

# In each text, @ marks where the caret belongs.
MISTAKES = {
    "s.@hpc >= 12": "Did you mean 'hcp'?",
    "s.@balancd": "Did you mean 'balanced'?",
    "@south.hcp > 3": "s.hcp",
    "@ss.hcp > 3": "each once",
    "@balanced": "needs a seat",
    "@hcp(south) >= 15": "no functions",
    "s.hcp > 3 @&& n.hcp > 3": "Write `and`",
    "s.hcp > 3 @n.hcp > 3": "End each statement",
    "s.shape = 4432 @n.hcp > 3": "End each statement",
    "s.hcp > 3@, n.hcp > 3": "a comma joins values",
    "s.hcp = 15@..17": "15:17",
    "15 <= s.hcp @<= 17": "cannot be chained",
    "s.hcp = 12@+": ">= 12",
    "s.hcp @=> 12": "`>=`",
    "s.hcp @>= 15:17": "cannot follow '>='",
    "s.hcp @< 3,4": "cannot follow '<'",
    "s.hcp = 3,@17:15": "backward",
    "s.hcp = @1O": "not a number",
    "s.qt >= @.5": "0.5",
    "s.hcp@": "Compare it",
    "s.hcp > 3 and@": "found the end",
    "s.hcp @* n.hcp > 3": "cannot be multiplied",
    "s.@spades >= 5": "s.s.length",
    "s.@hearts.length >= 5": "s.h.length",
    "s.@h.balanced": "not a metric of suits",
    "s.shape = 4432,@5432": "14 cards",
    "s.shape = @77xx": "at least 14 cards",
    "s.shape @> 4432": "expected = or <>",
    "1 + @s.shape = 4433": "not a number",
    "s.s.cards = @AKK": "twice",
    "s.s.suit = @9xxxxxxxx": "too many x's",
    "dealprint = @7xxx-7xxx-xxxx-xxxx": "14 spades",
    "generic = @4432-xxxx-4333-xxxx": "whole dealprint",
    "@n.fit = 8": "ns.fit",
    "@s.dealer = n": "takes no seats",
    "@contract = 3NT": "only `find`",
    "s.opening = @1Z": "not a call",
    "s.opening = @2NT:1C": "backward",
    "define a: @n.hcp > 3;": "no seats here",
    "define a: hcp > 3@. s.a": "ends in `;`",
    "define a: hcp > 3; define @A: hcp > 4;": "defined twice",
    "define a: @a;": "not a metric",
    "define @not: hcp > 3;": "expected a name",
    "some @h in hs: s.h.length = 3": "already has a meaning",
    "(some X in hs: s.X.length = 3) and s.@X.top3 = 1": "not a suit",
    "every @(ns.hcp > 3)": "just before one comparison",
    "@(s.hcp > 3;": "never closed",
    "s.hcp > 3@)": "No bracket is open",
    "s.hcp > @10000000": "past the limits",
    '@"s.hcp > 3"': "quotes",
}


@pytest.mark.parametrize("marked", MISTAKES)
def test_a_mistake_gets_its_line_a_caret_and_a_hint(marked):
    text = marked.replace("@", "")
    message = error_of(f"# a comment\n{text}")
    cause, line, caret, hint = message.split("\n")
    assert cause.startswith("line 2: ") and hint
    assert (line, caret) == (f"    {text}", " " * (4 + marked.index("@")) + "^")
    assert MISTAKES[marked] in message


def test_a_long_line_is_clipped_round_the_caret():
    _, line, caret, _ = error_of("s.hcp > 1; " * 100 + "s.oops > 1; " + "s.hcp > 1; " * 100).split("\n")
    assert len(line) < 120 and line[len(caret) - 1 :].startswith("oops")


def test_an_error_cannot_steer_the_terminal():
    assert "\x1b" not in error_of("s.hcp > \x1b[2J")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 40_000 + "s.balanced",
        "not " * 51 + "s.balanced",
        "s.hcp > " + "(" * 51 + "3" + ")" * 51,
        "s.hcp > 3;" * 10_001,
        "some X in shdc: " * 10 + "s.X.length = 5",
        "s.hcp + " * 101 + "1 > 3",
        "s.hcp = " + "1," * 1000 + "1",
        "s.hcp > 3. " * 200 + "s.hcp > 3; " * 200,
        "define a0: hcp > 3;" + "".join(f"define a{n + 1}: a{n} or not a{n};" for n in range(20)),
        "define a0: hcp > 3;" + "".join(f"define a{n + 1}: a{n};" for n in range(51)),
        "1000 * 1000 * s.hcp > 3",
        "1000 * max(1000 * max(s.hcp, n.hcp), w.hcp) > e.hcp",
        "0.001 * min(0.001 * s.hcp, n.hcp) < e.hcp",
        "s.hcp > " + "9" * 5000,
    ],
    ids=lambda text: text[-24:],
)
def test_a_filter_past_a_limit_is_refused(text):
    assert "limit" in error_of(text)


def test_the_deepest_filter_can_be_used():
    text = "s.hcp < 0 or n.hcp >= 0 and (" * limits.MAX_DEPTH + "s.balanced" + ")" * limits.MAX_DEPTH
    assert (passed(text) == passed("s.balanced")).all()
    assert passes(load_filter(text).condition, deals()[0]) == passed("s.balanced")[0]
    assert describe(text)


@pytest.mark.parametrize(
    "text",
    [
        "S.HCP >= 12; S.HS.LENGTH <> 4 AND NOT N.SHAPE = 5-4-X-X;",
        "\ufeffs.hcp\u00a0≥\u00a012;\r\ns.♥♠.length ≠ 4 and not n.shape = 5–4–x–x\r\n",
        "s.hcp>=12;s.♥\ufe0f♠\ufe0f.length!=4 and not n.pattern==54xx",
        "\ts . hcp >= 12 ;; # it's “12”\rs.hs.lengths <> 4\nand not n.shape = 5 4 x x\u200b;\x1a",
    ],
)
def test_pasted_text_means_the_same(text):
    clean = "s.hcp >= 12; s.hs.length <> 4 and not n.shape = 54xx;"
    assert load_filter(text).condition == load_filter(clean).condition


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_in_any_usual_encoding(tmp_path, encoding):
    path = tmp_path / "my filter.txt"
    path.write_bytes("# Süd’s hand\r\ns.hcp >= 12;\r\n".encode(encoding))
    assert (
        load_filter(path).condition == load_filter(str(path)).condition == load_filter("s.hcp > 11").condition
    )


def test_a_mistake_in_a_file_names_it(tmp_path):
    (tmp_path / "a.filter").write_text("s.hcp > 3;\ns.oops;")
    assert error_of(tmp_path / "a.filter").startswith(f"{tmp_path / 'a.filter'}:2: ")


@pytest.mark.parametrize(
    "name", ["staymn", "weak two", "stayman.filtr", "some/where", "news.txt", "s.filter"]
)
def test_a_mistyped_name_is_no_syntax_error(name):
    assert error_of(name).startswith("there is no file or filter named")


def test_a_system_that_does_not_exist_is_an_error_even_if_unused():
    assert "Did you mean 'acol'?" in error_of("s.hcp > 3", system="akol")


@pytest.mark.parametrize(
    "name", [name for name in config_files("filters", ".filter") if "lesson-" not in name]
)
def test_a_shipped_filter_says_what_it_is_and_picks_some_deals(name):
    loaded = load_filter(name.upper())
    assert loaded.text.startswith("# ") and not loaded.warnings and not loaded.dealing_hints
    assert 0 < passed(name).mean() < 0.5
    assert f"| `{name}` | {loaded.text.splitlines()[0][2:]} |" in manual()


def check_filter_or_error(text):
    for load in (lambda: load_filter(text, records=True) and describe(text), lambda: load_grouping(text)):
        try:
            load()
        except InputError as error:
            lines = str(error).split("\n")
            if not lines[0].startswith("there is no file"):
                assert (
                    len(lines) == 4 and lines[0].startswith("line ") and lines[2].strip() == "^" and lines[3]
                )


PIECES = [
    *ALL_METRICS, *"nsewhdcx.;,:()+-*=<>#\"' \n", "s.", "ns.", " and ", " or ", "not ", "every ", "define a:",
    "some X in hs:", "X.", "12",
    "0", "1.5", "4432", "1NT", "P", "AK", "none", ">=", "♠", "\0", "\ud800", "²", "İ",
]  # fmt: skip


@settings(max_examples=300)
@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_filter_or_an_error(text):
    check_filter_or_error(text)


@pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")
def test_a_damaged_filter_gives_a_filter_or_an_error():
    rng = random.Random(1)
    for _ in range(700):
        text = random_filter(rng, metrics=ALL_METRICS, statements=2, depth=1)
        cut = rng.randrange(len(text))
        check_filter_or_error(text[:cut] + rng.choice(["", *PIECES]) + text[cut + rng.randrange(4) :])


def test_hints_can_be_typed_where_they_are_given():
    with pytest.raises(InputError, match=r"as in n\.h\.length = 5"):
        load_filter("n.h.length;")
    with pytest.raises(InputError) as caught:
        load_filter("n.evnt = 3")
    assert "'event'" not in str(caught.value)  # it takes no seat
