"""Schemes as people type them."""

import contextlib
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dealprints
from dealprints import DealprintsWarning, InputError
from dealprints.cards.counts import total_hands
from dealprints.plumbing.files import shipped
from dealprints.relays.auctions import bid_all_deals
from dealprints.relays.meanings import parse_meaning
from dealprints.relays.odds import shape_odds
from dealprints.relays.scheme_file import read_scheme
from tests.relays.plain import SHAPES

HEAD = 'ask = "2C"\n[bids]\n'  # so the first bid is on line 3
CLEAN = HEAD + '2D = "0-3 hearts"\n2D-2H-2NT = "4+ spades"\n2D-2H-3C = "else"\n2H = "4+ hearts"\n'


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "mine.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "mine.toml"

    return write


def errors(path):
    with pytest.raises(InputError) as caught:
        dealprints.relay_score(path)
    return str(caught.value).replace(f"{path}:", "").split("\n")


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("4-5 hearts, 4+ spades", lambda s: s.hearts in (4, 5) and s.spades >= 4),
        ("0–2 Hearts and no spade.", lambda s: s.hearts <= 2 and s.spades == 0),
        ("5♠ 4♦", lambda s: (s.spades, s.diamonds) == (5, 4)),
        ("3 or 5 hearts, 2 or fewer clubs", lambda s: s.hearts in (3, 5) and s.clubs <= 2),
        ("10+d", lambda s: s.diamonds >= 10),
        ("6 or more clubs; 2 to 3 clubs", lambda s: s.clubs >= 6 or s.clubs in (2, 3)),
        ("5 hearts or 5 spades, 3 hearts", lambda s: s.hearts == 5 or s[:2] == (5, 3)),
        ("4333, 3=4=3=3 and A111", lambda s: str(s) in ("4333", "3433", "A111")),
        ("10-1-1-1", lambda s: str(s) == "A111"),
        ("54xx x=x=6=6", lambda s: s[:2] == (5, 4) or s[2:] == (6, 6)),
        ("any 4441, 4 spades", lambda s: sorted(s) == [1, 4, 4, 4] and s.spades == 4),
        ("any 55xx", lambda s: s.count(5) == 2),
        ("balanced, 4 hearts", lambda s: min(s) >= 2 and s.count(2) <= 1 and s.hearts == 4),
        ("semi-balanced", lambda s: min(s) >= 2 and max(s) <= 6),
        ("any", lambda s: True),
        ("unbalanced", lambda s: min(s) < 2 or s.count(2) > 1),
        ("5♠4♥ or 5♦4♣", lambda s: s[:2] == (5, 4) or s[2:] == (5, 4)),
        ("no 4-card major", lambda s: max(s[:2]) < 4),
        ("no 5+ hearts, 4 card minor", lambda s: s.hearts < 5 and 4 in s[2:]),
        ("5+ major, singleton club", lambda s: max(s[:2]) >= 5 and s.clubs == 1),
        ("void in hearts, 6 cards in spades", lambda s: s[:2] == (6, 0)),
        ("(4333)", lambda s: min(s) == 3),
        ("54(31) 3(433)", lambda s: str(s) in ("5431", "5413", "3433", "3343", "3334")),
        ("(54)(xx)", lambda s: sorted(s[:2]) == [4, 5]),
    ],
)
def test_meanings(text, holds):
    assert parse_meaning(text).shapes == set(filter(holds, SHAPES))


def test_the_cap_stands_for_longer_suits_too():
    assert parse_meaning("6-7 hearts", 7).shapes == parse_meaning("6+ hearts").shapes
    assert parse_meaning("6-7 hearts").shapes < parse_meaning("6+ hearts").shapes


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r").encode(),
        CLEAN.upper(),
        'version = "1"\n' + CLEAN,
        CLEAN.lower(),
        CLEAN.replace('= "', "= “").replace('"\n', "”\n"),
        CLEAN.replace("2D-2H-2NT", '"2♣ – 2♦ – 2♥ – 2N"'),
        CLEAN.replace("2D-2H-2NT", '"2D 2H, 2 NT"'),
        CLEAN.replace('"4+ hearts"', '["4 hearts", "5+ hearts"]'),
        CLEAN + '2D-2H = "relay"\n',
    ],
)
def test_other_ways_to_type_a_scheme(file, content):
    assert dealprints.relay_score(file(content)) == dealprints.relay_score(file(CLEAN))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('1S = "any"', "1S is illegal: it is not higher than 2C"),
        ('2C = "any"', "2C is illegal"),
        ('2H-2S-2S = "any"', "2S is illegal: it is not higher than 2S"),
        ('3NT = "any"', "3NT is past the ceiling, 3H"),
        ('3S-4C = "any"', "4C follows 3S, which set trumps"),
        ('2D-2S = "any"', "North's relay over 2D is 2H, not 2S"),
        ('2D-2H = "4 spades"', "2H is North's relay, which shows nothing"),
        ('2X = "any"', "'2X' is not a bid"),
        ('2D = "4 harts"', "'4 harts' is not a meaning. Did you mean 'hearts'?"),
        ('2D = "hearts"', "is not a meaning"),
        ('2D = "5-4 hearts"', "runs backward"),
        ('2D = "14 hearts"', "a hand has 13 cards"),
        ('2D = "5432"', "has 14 cards"),
        ('2D = "77xx"', "cannot have 13 cards"),
        ('2D = "4 hearts, 5 hearts"', "no shape has '4 hearts, 5 hearts'"),
        ('2D = ""', "has no meaning"),
        ("2D = true", "write a bid and its meaning"),
        ('2D = "no major"', "needs a length"),
        ('2D = "54(32)"', "has 14 cards"),
        ("2D = four hearts", "not valid TOML"),
        ("2D = 4+ hearts", 'Put text in "quotes"'),
        ('2D 2H 2S = "any"', "quote a name with spaces"),
        ('2D = "any\n', "A closing quote is missing"),
        ('ceiling = "3S"', "belongs above [bids]"),
        ('2D-2H-2S = "else"', "2C 2D needs its own line"),
    ],
)
def test_a_bad_bid_is_named_with_its_line(file, line, message):
    [error] = errors(file(HEAD + line))
    assert error.startswith("3: ") and message in error


@pytest.mark.parametrize(
    ("head", "message"),
    [
        ('ask = "2C"\nversion = 2\nnovelty = 1', "2: the scheme has format version 2"),
        ('ask = "2C"\ncieling = "3H"', "2: unknown key 'cieling'. Did you mean 'ceiling'?"),
        ('ceiling = "3H"\nask = "3S"', "2: the ask 3S leaves no room"),
        ('ceiling = "3H"', "1: 'ask' is missing"),
        ('ask = "2C"\nASK = "2D"', "2: the key 'ASK' is given twice"),
        ('ask = "2C"\nmax_length = 7.5', "2: max_length must be a whole number from 4 to 13, not 7.5"),
        ('ask = "2C"\nmax_length = 20', "2: max_length must be a whole number from 4 to 13"),
        ('ask = "2C"\nhands = "s.hpc = 3;"', "2: in 'hands': "),
        ('ask = "2C"\nsystem = "acoll"', "2: there is no file or bidding system named 'acoll'"),
        ('ask = "2C"\nask = "2D"', "2: this is not valid TOML: Cannot overwrite a value. This name is given"),
        ('ask = "2C"\n2H = "any"', "2: '2H' is not a key of a scheme. Bids go under [bids]."),
    ],
)
def test_a_bad_key_is_named_with_its_line(file, head, message):
    assert errors(file(f'{head}\n[bids]\n2D = "any"\n'))[0].startswith(message)


def test_all_bad_lines_are_named_at_once(file):
    found = errors(file(HEAD + '1S = "any"\n2NT = "any"\n2N = "any"\n3C = "?"\n'))
    assert [error[:2] for error in found] == ["3:", "5:", "6:"]
    assert found[1] == "5: 2C 2NT already has a meaning, on line 4"


def test_an_overlap_names_both_lines(file):
    assert errors(
        file(HEAD + '2D-2H-2S = "4333"\n2D-2H-2NT = "3433 4432"\n2H = "4432 5431"\n2S = "else"')
    ) == ["5: South has two auctions with 4432: 2C 2H, and 2C 2D 2H 2NT on line 4"]
    assert "two auctions" in errors(file(HEAD + '2D = "else"\n2H = "else"'))[0]


def test_only_possible_hands_overlap(file):
    path = file('hands = "s.balanced;"\n' + HEAD + '2D = "5 hearts"\n2H = "5 spades"\n2S = "else"')
    assert dealprints.relay_score(path).auctions == 3
    with pytest.raises(InputError, match="two auctions with 55"):
        dealprints.relay_score(path, hands="s.hcp >= 0;")


def test_gaps_are_listed_and_score_nothing(file):
    path = file(HEAD + '2D = "4333 3433"\n2D-2H-2S = "4 spades"\n2D-2H-3C = "5 spades"\n')
    with pytest.warns(DealprintsWarning) as caught:
        score = dealprints.relay_score(path)
    assert [str(each.message).removeprefix(f"{path}:")[:53] for each in caught] == [
        "4: after 2C 2D 2H, South has no bid with 3433",
        "2: after 2C, South has no bid with 3343 3334 4432 442",
        "5: no hand can bid 2C 2D 2H 3C, given its earlier bid",
    ]
    assert set(score.left_out) == set(map(str, SHAPES)) - {"4333"}
    assert (score.coverage, score.mean_final_bid) == (Fraction(715 * 286**3, total_hands()), 3)
    with pytest.raises(InputError, match="4: after 2C 2D 2H, South has no bid with 3433"):
        dealprints.relay_bid(path, "3433")


def test_the_asker_may_set_trumps_past_the_ceiling(file):
    path = file(HEAD + '2D = "else"\n3H = "5+ spades"\n3H-4D = "3+ spades"\n')
    assert dealprints.relay_score(path).left_out == ()
    assert dealprints.relay_bid(path, "5332", "3334").row(-1) == ("N", "4D", "3+ spades; sets spades")
    assert dealprints.relay_bid(path, "5332", "2434")["call"].to_list() == ["2C", "3H"]


def test_a_gap_in_norths_bids(file):
    path = file("dialogue = true\n" + HEAD + '2D = "any"\n2D-2S = "0-12 clubs"\n')
    with pytest.warns(DealprintsWarning, match="4: after 2C 2D, North has no bid with 000D"):
        assert all(shape.endswith("0") for shape in dealprints.relay_score(path).left_out)


@pytest.mark.parametrize(
    "path", sorted(shipped("configs", "relays").glob("*.toml")), ids=lambda path: path.stem
)
@pytest.mark.filterwarnings("error::dealprints.DealprintsWarning")
def test_shipped_schemes_are_complete(path):
    assert dealprints.relay_score(path).left_out == ()


def phrases(*words):
    return st.lists(st.sampled_from(words), max_size=6).map("".join)


MEANINGS = phrases(
    *"014xad+-=,;.()²٤ ", "13", "void", "major", "(xx)", " or ", " and ", "any ", "no ", "hearts", "4333"
)
AUCTIONS = phrases("2C", "2D", "2H", "2S", "2N", "3H", "3S", "4C", "-", " ", "9", "P")
ENTRIES = st.dictionaries(AUCTIONS, MEANINGS | st.sampled_from(["else", "4+ hearts", "0-3 spades", "4333"]))


@settings(max_examples=300)
@given(MEANINGS | st.text(max_size=20))
def test_any_text_is_a_meaning_or_an_input_error(text):
    with contextlib.suppress(InputError):
        assert parse_meaning(text).shapes != frozenset()


@settings(max_examples=150)
@given(ENTRIES, st.booleans(), st.integers(0, 80), st.binary(max_size=2))
def test_any_file_accounts_for_every_deal_or_names_a_line(tmp_path_factory, entries, dialogue, place, noise):
    bids = "".join(f'"{bids}" = "{meaning}"\n' for bids, meaning in entries.items())
    data = (f"dialogue = {str(dialogue).lower()}\n{HEAD}{bids}").encode()
    path = tmp_path_factory.getbasetemp() / "fuzz.toml"
    path.write_bytes(data[:place] + noise + data[place:])
    try:
        bidding = bid_all_deals(read_scheme(path), shape_odds())
    except InputError as error:
        assert str(error).removeprefix(f"{path}:")[0].isdigit()
    else:
        assert sum(stage.deals for stage in bidding.endings + bidding.gaps) == bidding.odds.total
