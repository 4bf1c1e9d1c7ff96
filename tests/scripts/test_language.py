"""Reading scripts: what they mean where dealer is no guide, their errors, warnings and limits."""

import random
import re
from fractions import Fraction
from math import comb

import pytest

from dealprints.cards.counts import total_deals
from dealprints.conditions.evaluate import passing
from dealprints.counting.count import count_deals
from dealprints.plumbing.errors import InputError
from dealprints.plumbing.source import Source
from dealprints.scripts.describe import describe
from dealprints.scripts.load import Script, load_script
from tests.filters.helpers import HOLDINGS
from tests.scripts.debian import Writer


def read(text):
    return Script(Source.pasted(text))


def chance(text):
    return Fraction(count_deals(read(text).filter.condition), total_deals())


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("hcp(north) > 9 // no newline", "hcp(north) >= 10"),
        ("\ufeff/* E O F */ hcp(north)\u00a0>\r\n# a\r\n 12 – 3", "hcp(north) >= 10"),
        ("s = 1 c1 = 2 HS = 3 S2H = 4 hcp(north) >= s + c1 + HS + S2H", "hcp(north) >= 10"),
        ("ltc = 4 par = 3 seed = 2 opener = 1 hcp(north) >= ltc + par + seed + opener", "hcp(north) >= 10"),
        ('title "t" seed 5 cccc(north) >= 12.5 + .25 + 1.', "cccc(north) >= 1375"),
        ("altcount 0 4 3 2 1 tens(north) >= 10 and hcp(south) > 3", "hcp(north) >= 10 and hcp(south) > 3"),
        ("hcp(north) >= 3 pointcount 2 1", "controls(north) >= 3"),
        ("predeal spades(north) == 5 north SA", "spades(north) == 5 and hascard(north, AS)"),
        ("#include the strong hands\nhcp(north) > 9", "hcp(north) >= 10"),
        ("shape{north, 4M(3+3+2+)}", "shape(north, any 4432 + any 4333 - 3343 - 3334 - 2344 - 3244)"),
        ("shape{north, 5+4+xx}", "spades(north) >= 5 and hearts(north) >= 4"),
        ("shape{ west , 53(14) + 5h(431) - 4531 }", "shape(west, 5314 5341 1534 1543 3514 3541 4513)"),
        ("shape{west, [013-4]c2-sxx}", "spades(west) <= 2 and clubs(west) <= 4 and clubs(west) != 2"),
        ("shape{west, (5xxx):c>6,d<3 or h+s==10}", "shape(west, 0508 0517 1507 5008 5017 5107 55xx)"),
        (
            "shape{west, 5+Mxxx:M>d+c,d==0}",
            "s = spades(west) h = hearts(west) c = clubs(west) "
            "shape(west, xx0x) and (s > 4 and s > c or h > 4 and h > c)",
        ),
        ("opener east opener = hcp(north) > 9 opener south z3N = opener z3N", "hcp(north) >= 10"),
        ("printns = 4 both = 6 hcp(north) >= printns + both", "hcp(north) >= 10"),
        ("12 / spades(north) < 4", "spades(north) >= 4"),
    ],
)
def test_scripts_that_mean_the_same(text, same):
    assert 0 < chance(text) == chance(same) < 1


def test_a_count_known_from_combinations():
    hands = comb(13, 5) * comb(13, 4) * comb(26, 4)
    assert chance("spades(west) * 10 + hearts(west) == 54") == Fraction(hands, comb(52, 13))


def test_names_are_shared_and_never_written_out():
    lines = ["a0 = hcp(north) > 11"]
    for n in range(25):
        lines.append(f"a{n + 1} = (a{n} or spades(south) == {n % 5}) and (a{n} or hearts(south) > {n % 4})")
    assert 0 < chance("\n".join([*lines, "a25"])) < 1


def test_rnd_is_drawn_afresh_at_each_use_through_a_name_too():
    for text, share in (("r = rnd(4) s = r r == s", 1 / 4), ("(rnd(1000) % 1000 + 1000) % 1000 < 700", 0.7)):
        assert passing(read(text).filter.condition, HOLDINGS).mean() == pytest.approx(share, abs=0.015)


@pytest.mark.parametrize(
    ("text", "cause", "hint"),
    [
        ("hcp(north) ‸= 5", "expected an expression", "write =="),
        ("strong = 1\n‸strnog", "'strnog' is not defined", "Did you mean 'strong'"),
        ("‸late and 1\nlate = 1", "not defined", "line 2"),
        ("hcp(‸North) > 1", "expected north", "Case matters"),
        ("a = 1\n‸a = 2", "defined twice", "line 1"),
        ("‸C2 = 1", "is a holding", "Choose another"),
        ("hascard(north, ‸SA)", "expected a card", "rank comes first"),
        ("shape(north, ‸4334)", "14 cards", "13"),
        ("shape(north, 4333 + ‸)", "four lengths", "any 4333"),
        ("‸-hcp(north)", "expected an expression", "0 - x"),
        ("(1 +\n2‸", "expected ')'", "line 1"),
        ("1 ‸/* open", "never closed", "*/"),
        ("predeal north SA south ‸SAK", "AS is predealt twice", "North"),
        ("predeal north SAKQJT98765432, ‸H2", "14 cards", "predeal"),
        ("predeal spades(north) == 9 ‸spades(south) == 5", "14 spades", "predeal"),
        ("hcp(north) ‸/ (2 - 2)", "divides by zero", "divisor"),
        ("hcp(north) > ‸2147483648", "too large", "2,147,483,647"),
        ("action frequency (1, ‸3, 2)", "backward", "2, 3"),
        ("altcount ‸10 1", "no count pt10", "pt9"),
        ("‸Import,https://example.org/x", "not defined", "#include"),
        ('‸#include "x"', "only a script in a file", "folder"),
        ("‸opc(NS) > 26.0", "'opc' belongs to DealerV2", "outside program"),
        ("action printall, ‸export(NS)", "'export' belongs to DealerV2", "printrpt"),
        ("hcp(‸$0) > 1", "'$0' belongs to DealerV2", "its value"),
        ("shape‸{north, 5M(33)}", "'5M(33)' is not a shape", "5+M4m(xx)"),
        ("shape‸{north, 5s4sxx}", "names a suit twice", "5+M4m(xx)"),
        ("shape‸{north, xxxx:h>m}", "has m, which", "5+M4m(xx)"),
        ("shape‸{north, xxxx:h>>s}", "not a condition", "5+M4m(xx)"),
        ("score(‸0, x3N, 9)", "expected nv or vul", "x4Hx"),
        ("score(nv, ‸34, 9)", "expected a contract", "x4Hx"),
        ("bktfreq (hcp(north), 1, 9, ‸0)", "size above 0", "0.5"),
        ("produce ‸10.", "expected a whole number", "produce 100"),
        ("predeal spades(north) == ‸.05", "expected a whole number", "== 5"),
        ("startboard ‸0", "no such board", "from 1"),
        ("hcp(north) + ‸0.5 * tens(north) >= 15", "0.5 would be read as 50", "whole numbers"),
        ("half = ‸.5\np = hcp(north) + tens(north) * half\np >= 15.0", "read as 50", "whole numbers"),
        ("hcp(north) >= ‸12.5", "read as 1250", "whole numbers"),
        ("‸0.5 * tens(north) >= 1", "read as 50", "whole numbers"),
        ("cccc(north) + ‸0.5 >= 12", "read as 50", "whole numbers"),
        ("‸1.5 * ltc(north) <= 9.0", "read as 150", "whole numbers"),
        ("hcp(north) + (aces(north) ? 1 : 0) - (tens(north) ? ‸0.5 : 0) > 9", "read as 50", "whole numbers"),
    ],
)
def test_an_error_has_its_line_a_caret_and_a_hint(text, cause, hint):
    before = text.partition("‸")[0].split("\n")
    with pytest.raises(InputError) as caught:
        read(text.replace("‸", ""))
    first, _, caret, last = str(caught.value).split("\n")
    assert first.startswith(f"line {len(before)}: ") and cause in first
    assert caret == " " * (4 + len(before[-1])) + "^"
    assert hint in last


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("not hcp(north) > 9", "`not` applies to 'hcp(north)' alone"),
        ("p = hcp(north) weak = !p + 1 > 9 weak", "`not` applies to 'p' alone"),
        ("hcp(north) > 9\nhcp(south) > 9", "line 2: this condition hides the one on line 1"),
        ("action printall action printew", "these actions hide"),
        ("produce 1 produce 2", "stays at 1"),
        ("12 <= hcp(north) <= 14", "For a range"),
        ("shape(north, -5xxx)", "write xxxx before"),
        ("10 / spades(north) > 2", "divides by zero on some deals"),
        ("altcount 2 1", "Debian's dealer changes pt0"),
        ("predeal spades(north) == 5", "ignores it"),
        ("imps(hcp(north) * 100) > 3", "Debian's dealer gives one more"),
        ("hcp(north) * 100000000 > 3", "32 bits"),
        ("# nothing", "the script is empty"),
        ("strong = hcp(north) > 15", "Write: condition strong"),
        ("cccc(north) >= 12", "'cccc(north)' counts in hundredths"),
        ("losers_ = ltc(north) losers_ <= 7", "'ltc(north)' counts in hundredths"),
        ("cccc(north) > hcp(north)", "counts in hundredths"),
        ("pointcount 4.5 3 1.5 .75 .25 hcp(north) >= 12", "'hcp(north)' counts in hundredths"),
        ("cccc(north) / 100 >= 12 and ltc(north, spades) <= 50 and cccc(south) > 100 * hcp(south)", None),
        ("cccc(north) + 0.5 * tens(north) + 25 >= 12.5 and 100 * hcp(north) / 40 > 30", None),
        ("1 # note", "first column"),
        ("not (hcp(north) > 9) and (not hcp(south)) == 0 and not hascard(north, AS) == 1", None),
        ("(hcp(north) > 9) == (hcp(south) > 9) and imps(hcp(north) * 9) > 3", None),
        ("spades(north) > 0 and (hearts(north) == 0 or 10 / spades(north) / hearts(north))", None),
        ("predeal north S2 condition 10 / spades(north) > 2", None),
    ],
)
def test_warnings(text, warning):
    found = read(text).filter.warnings
    assert len(found) == bool(warning)
    assert not warning or warning in found[0]


def test_included_files_stay_inside_the_folder(tmp_path):
    (tmp_path / "set" / "parts").mkdir(parents=True)
    (tmp_path / "secret").write_text("strong = 1")
    (tmp_path / "set" / "link").symlink_to(tmp_path / "secret")
    (tmp_path / "set" / "parts" / "points").write_text("points = hcp(north) // no newline")
    (tmp_path / "set" / "parts" / "strong").write_text('#include "points"\nstrong = points > 15')
    (tmp_path / "set" / "parts" / "bad").write_text("\nhcp()")

    def including(name):
        (tmp_path / "set" / "main.dlr").write_text(f'#include "{name}"\nstrong\n')
        return load_script(tmp_path / "set" / "main.dlr")

    found = including("parts/strong").filter
    assert found.condition == read("hcp(north) > 15").filter.condition == read(found.text).filter.condition
    outside = dict.fromkeys(("../secret", "link", tmp_path / "secret"), "outside the script's folder")
    for name, cause in {**outside, "main.dlr": "itself", "parts": "no file", "parts/bad": "bad:2: "}.items():
        with pytest.raises(InputError, match=cause):
            including(name)


def chained(step, count, first="hcp(north)"):
    """Names that each build on the one before, which `@` stands for."""
    return [f"a0 = {first}", *(f"a{n + 1} = {step.replace('@', f'a{n}')}" for n in range(count)), f"a{count}"]


@pytest.mark.parametrize(
    "lines",
    [
        ["(" * 5000],
        ["not " * 5000 + "1"],
        ["1 ? " * 5000],
        ["1 + " * 30_000 + "1"],
        ["// " + "x" * 1_000_000],
        ["action frequency (1, 0, 1999, 1, 0, 1999)"],
        ["hcp(north)" + " / hcp(south)" * 500],
        chained("(@ or spades(south) > 2) and hcp(east) > 3", 500),
        chained("@ + @", 40, "rnd(9)"),
        chained("@ + 1", 500, "rnd(9)"),
        chained("@ * 3", 40),
    ],
)
def test_a_script_past_a_limit_is_refused(lines):
    with pytest.raises(InputError, match=r"limit of|may reach"):
        read("\n".join(lines))


@pytest.mark.parametrize(
    ("step", "count"),
    [
        ("(@ or spades(south) > 2) and hcp(east) > 3", 59),
        ("@ % 7 + hcp(south) > 9 ? hcp(east) - @ : hcp(west)", 24),
        ("rnd(@ + 9)", 38),
    ],
)
def test_the_deepest_scripts_allowed_can_be_used(step, count):
    script = read("\n".join(chained(step, count)))
    assert passing(script.filter.condition, HOLDINGS[:300]).any() and describe(script)
    with pytest.raises(InputError, match="nested more deeply"):
        read("\n".join(chained(step, count + 4)))


def test_damaged_scripts_are_read_or_refused_clearly():
    rng, outcomes = random.Random(1), []
    words = '( ) , ? : = - / % " /* // # \\n any not action predeal SAK AS 0 4333 1.5 rnd( frequency é \n'
    for _ in range(400):
        writer = Writer(rng)
        text = f"""predeal west S2, HQ {writer.definitions(1, 1)} produce 3 pointcount 3 2
            condition {writer.expression(1)}
            action printes("a", {writer.leaf()}), frequency "f" ({writer.leaf()}, 0, 5), print(east)"""
        tokens = re.findall(r"\w+|\S|\s+", text)
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(tokens))
            tokens[place : place + rng.randint(0, 2)] = rng.choices(
                [*words.split(" "), *tokens], k=rng.randint(0, 2)
            )
        try:
            describe(read("".join(tokens)))
            outcomes.append(True)
        except InputError as error:
            assert re.fullmatch(r"line \d+: .+\n.*\n +\^\n.+", str(error))
            outcomes.append(False)
    assert 40 < sum(outcomes) < 360


def test_a_script_is_read_back_by_its_own_names():
    text = """dealer south predeal west SQ9, H2
        unused = 1
        extra = spades(south) > 4 ? spades(south) - 4 : 0
        flat = shape(south, any 4333 + any 4432 - 4xxx)
        opens = hcp(south) + 2 * extra >= 12 and not (flat and hascard(south, AS))
        opens and not (top3(north, hearts) < 2)"""
    assert describe(read(text)) == [
        "The dealer is South.",
        "It is given that West holds SQ9, H2.",
        "`opens` holds.",
        "North has at least 2 cards among AKQ in hearts.",
        "`opens` means that the number of South's high-card points + 2 * `extra` is at least 12 "
        "and it is not so that (`flat` holds and South holds the SA).",
        "`flat` means that South's shape is (any 4333 or any 4432, but not 4xxx).",
        "`extra` is the number of South's spades - 4 if South has more than 4 spades, else 0.",
    ]
