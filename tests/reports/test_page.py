"""The HTML page, opened from disk in Chromium and, for the look-ups, in Firefox."""

import random
import re
from contextlib import contextmanager
from dataclasses import asdict

import duckdb
import polars as pl
import pytest

from dealprints import InputError, odds, show, split
from dealprints.cards.notation import Dealprint
from dealprints.combinations.lines import suit
from dealprints.plumbing.text import counted, one_in, percent
from dealprints.reports.downloads import for_release
from dealprints.reports.sections import with_symbols

DEAL = "N:AKQ2.J54.T9.8763 J97.AKT2.8432.Q5 T63.Q9.AKQJ7.AK2 854.8763.65.JT94"
ONE_LINE = "n AKQ2.J54.T9.8763 e J97.AKT2.8432.Q5 s T63.Q9.AKQJ7.AK2 w 854.8763.65.JT94"

# Types each text in turn, and gives what the page then shows.
LOOK_UP = """texts => texts.map(text => {
    const input = document.getElementById("what");
    input.value = text;
    input.dispatchEvent(new Event("input", {bubbles: true}));
    const all = selector => [...document.querySelectorAll(selector)];
    if (all("#answer")[0].hidden) return {problem: all("#lookup .problem")[0].textContent};
    const facts = all("[data-fact]").map(cell => [cell.dataset.fact, cell.textContent]);
    return {...Object.fromEntries(facts), grid: all("#grid tbody td").map(cell => +cell.textContent)};
})"""
ASK = """([name, questions]) => questions.map(fields => {
    const form = document.forms[name];
    for (const [field, value] of Object.entries(fields)) form.elements[field].value = value;
    form.dispatchEvent(new Event("input"));
    const cells = row => [...row.cells].map(cell => cell.textContent);
    const cases = [...form.querySelectorAll("td li")].map(item =>
        (item.parentNode.closest("li") ? "  " : "") + item.firstChild.textContent);
    const rows = [...form.querySelectorAll("tbody tr")].map(cells);
    const [text, problem] = [".result", ".problem"].map(part => form.querySelector(part).textContent);
    return {rows, cases, text, problem};
})"""
RESET = """() => {
    for (const form of document.forms) {
        form.reset();
        form.dispatchEvent(new Event("input"));
    }
    history.replaceState(null, "", "#");
}"""


@pytest.fixture(scope="module")
def address(full_reports, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "index.html"
    path.write_text(full_reports["index.html"], encoding="utf-8")
    return path.as_uri()


def load(page, address):
    page.goto(address)
    for name in ("suit_combinations", "auctions"):
        page.wait_for_selector(f"#{name} table")
    return page


@contextmanager
def watched(browser, address):
    """Fails if the page logs anything, throws, or asks for any other file."""
    page, events = browser.new_page(offline=True), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda request: events.append(request.url))
    yield load(page, address)
    page.close()
    assert {event.split("#")[0] for event in events} == {address}


@pytest.fixture(scope="module")
def in_chromium(browser, address):
    with watched(browser, address) as page:
        yield page


@pytest.fixture(scope="module")
def in_firefox(firefox, address):
    return load(firefox, address)


@pytest.fixture
def page(in_chromium):
    """Loading takes longer than most tests, so they share a page, with its forms as they were at first."""
    in_chromium.set_viewport_size({"width": 1280, "height": 720})
    in_chromium.evaluate(RESET)
    return in_chromium


@pytest.fixture
def own_page(browser, address):
    """For a test that folds or unfolds sections."""
    with watched(browser, address) as page:
        yield page


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """The page in each browser, with only the methods that both have."""
    if request.param == "chromium":
        return request.getfixturevalue("page")
    tab = request.getfixturevalue("in_firefox")
    tab.evaluate(RESET)
    return tab


def assert_agrees_with_show(page, texts):
    for text, shown in zip(texts, page.evaluate(LOOK_UP, texts), strict=True):
        try:
            found = show(text)
        except InputError:
            assert shown.get("problem"), text
            continue
        facts = {name: f"{value:,}" if type(value) is int else value for name, value in asdict(found).items()}
        del facts["probability"]
        assert {name: shown.get(name) for name in facts} == facts, text
        assert shown["grid"] == [length for shape in Dealprint.parse(found.dealprint) for length in shape]
        assert shown["odds"].split(" (")[0] == one_in(found.probability)
        assert shown["generic_odds"].split(" (")[0] == one_in(found.probability * found.p)


def test_the_look_up_agrees_with_show_on_dealprints_of_every_kind(tab):
    numbers = [1, 37_478_624, *random.Random(1).sample(range(1, 37_478_625), 40)]
    found = [show(number) for number in numbers]
    texts = [str(form) for each in found for form in (each.id, each.dealprint, each.matrix)]
    symmetrical = ["4333-3433-3343-3334", "4432-3334-4333-2344", "7600-6700-0076-0067", "4441-4414-4144-1444"]
    assert_agrees_with_show(tab, texts + symmetrical)


def test_the_look_up_takes_and_refuses_what_show_does(tab):
    good = [
        *(DEAL, DEAL.lower().replace("t", "10"), f'[Deal "{DEAL}"]', "E" + DEAL[1:], DEAL[:-17]),
        *(
            DEAL.replace("J97.AKT2.8432.Q5", "-"),
            "South:AKQJT98765432... -.AKQJT98765432.-.- ..AKQJT98765432.",
        ),
        *("201a 6151 2542 3730", "201A–6151–2542–3730", "2=0=1=10 6=1=5=1 2=5=4=2 3=7=3=0", "201615254"),
        *(ONE_LINE, ONE_LINE[:-19], ONE_LINE[19:] + " " + ONE_LINE[:18]),
        *("11,534,337", "11 534 337", "#12"),
    ]
    bad = [
        *(
            DEAL[2:],
            DEAL[:35],
            DEAL.replace("J97", "A97"),
            DEAL.replace("J97", "J9"),
            DEAL.replace("J97", "J9x"),
        ),
        *(ONE_LINE.replace(" e ", " n "), ONE_LINE.replace(" e ", " "), ONE_LINE[:37]),
        *("0", "-5", "37478625", "333-555-333", "353-353-353", "333-333-331", "E00-000-000", ":", "Q:"),
        *("4333-4333-4333-4333", "4333-3433-3343-3335", "<img src=x>", DEAL.replace("AKQ2", "<b>")),
    ]
    assert_agrees_with_show(tab, good + bad)
    assert [("problem" in shown) for shown in tab.evaluate(LOOK_UP, good + bad)] == (
        [False] * len(good) + [True] * len(bad)
    )


def test_typing_and_the_examples(page):
    page.fill("#what", "")
    page.type("#what", "6232-5242-1723-1246")
    assert page.inner_text("[data-fact=generic]") == "7321-2641-2236-2245"
    page.fill("#what", "353-353-353")
    assert "the column of hearts sums to 15" in page.inner_text("#lookup .problem")
    assert page.is_hidden("#answer")
    for button in page.query_selector_all("#lookup button")[:-1]:
        button.click()
        assert page.inner_text("[data-fact=dealprint]") == show(page.input_value("#what")).dealprint
        assert page.is_hidden("#lookup .problem")


@pytest.mark.parametrize("typed", ["4432", "2-3-4-4", "4=4=3=2"])
def test_four_lengths_are_a_pattern(page, typed):
    page.fill("#what", typed)
    assert "4432 is a hand pattern. 21.55% of hands have it" in page.inner_text("#pattern")
    assert page.is_hidden("#answer")
    page.fill("#what", "#4432")
    assert (page.inner_text("[data-fact=id]"), page.is_hidden("#pattern")) == ("4,432", True)


@pytest.mark.parametrize(("typed", "number"), [("4433", True), ("4-4-3-3", False)])
def test_four_lengths_that_are_not_thirteen_cards_are_not_taken_for_a_number(tab, typed, number):
    tab.fill("#what", typed)
    problem = tab.inner_text("#lookup .problem")
    assert problem.startswith(f"{typed} is no hand pattern: it has 14 cards, not 13.")
    assert problem.endswith("For dealprint number 4,433, type #4433.") == number
    assert tab.evaluate("document.getElementById('answer').hidden")


@pytest.mark.parametrize(
    ("typed", "seat"),
    [
        (DEAL.replace("J97", "J9"), "East"),
        (DEAL.replace("T63", "T6")[:-17], "South"),  # and not West, who gets the rest
        ("E" + DEAL[1:].replace("AKQ2", "AKQ"), "East"),
    ],
)
def test_an_error_names_the_hand_that_show_names(page, typed, seat):
    with pytest.raises(InputError, match=f"^{seat}'s hand"):
        show(typed)
    assert page.evaluate(LOOK_UP, [typed]) == [{"problem": f"{seat}'s hand has 12 cards, not 13."}]


def ask(page, name, *questions):
    """For each set of fields in turn: the rows of the answer, its text, and the problem."""
    return page.evaluate(ASK, [name, questions])


def test_suit_combinations_agree_with_the_command(tab):
    rng, pairs = (
        random.Random(2),
        [("AQxxx", "xxxx"), ("xxxx", "AQxxx"), ("k9xx", "♠ A J x x"), ("", "KQ10x"), ("K", "-")],
    )
    for _ in range(40):
        cards = rng.sample("AKQJT98xxxxxx", rng.randint(5, 9))
        cut = rng.randint(1, len(cards) - 1)
        pairs.append(("".join(cards[:cut]), "".join(cards[cut:])))
    shown = ask(tab, "suit_combinations", *({"north": north, "south": south} for north, south in pairs))
    for pair, answer in zip(pairs, shown, strict=True):
        found = suit(*pair)
        lines = [line for line in found.lines.values() if line.value][::-1]
        assert [row[:2] for row in answer["rows"]] == [
            [counted(line.tricks, "trick"), percent(line.value)] for line in lines
        ]
        assert f"{found.north} in North, {found.south} in South." in answer["text"]
        assert "at least" not in answer["text"]


def test_a_holding_is_turned_round_and_its_cases_are_lists_within_lists(tab):
    turned, twice = ask(tab, "suit_combinations", {"north": "K9xx", "south": "AJxx"}, {"south": "K"})
    assert turned["cases"][:2] == [
        "If East plays the queen on the first round, play the ace, then cash the jack and king.",
        "  If East shows out on the second round, lead low to the nine, then cash the king.",
    ]
    assert twice["problem"] == "The K is in both hands."


def test_cards_that_the_catalogue_does_not_hold_get_a_lower_bound_and_the_command(tab, cli):
    (answer,) = ask(tab, "suit_combinations", {"north": "AQ32", "south": "T976"})
    assert ["3 tricks", "at least 62.74%"] in [row[:2] for row in answer["rows"]]
    assert answer["rows"][-1][:2] == ["1 trick", "100%"]
    before = answer["text"].split("GoalChance")[0]
    assert "AQxx in North, T9xx in South" in before
    assert "73.17%" in cli(*before.split("run dealprints ")[1].split()).out


def test_splits_agree_with_the_command(tab):
    questions = [(4, 13, 13), (5, 7, 11), (6, 2, 13), (9, 13, 13), (1, 0, 1)]
    shown = ask(
        tab,
        "suit_splits",
        *(dict(zip(("missing", "west", "east"), each, strict=True)) for each in questions),
    )
    for (missing, *vacant), answer in zip(questions, shown, strict=True):
        layouts = split(missing, vacant=vacant).layouts
        assert [row[:2] for row in answer["rows"]] == [
            [f"{each.left}-{each.right}", percent(each.probability)] for each in layouts
        ]
    too_many, blank = ask(tab, "suit_splits", {"missing": 5, "west": 2, "east": 2}, {"east": ""})
    assert "more missing cards than vacant places" in too_many["problem"]
    assert "East's vacant places" in blank["problem"]


@pytest.mark.parametrize(
    ("fields", "question"),
    [
        ({"from": 15, "to": 17}, "s.hcp = 15:17"),
        ({"from": 21, "to": 20}, "s.hcp = 20:21"),
        ({"from": 28, "to": ""}, "s.hcp >= 28"),
        ({"from": "12-14"}, "s.hcp = 12:14"),
        ({"from": "", "to": " 12 – 14 "}, "s.hcp = 12:14"),
        ({"from": "15+"}, "s.hcp >= 15"),
        ({"from": "", "to": "5 or fewer"}, "s.hcp <= 5"),
        ({"of": "a side", "from": 25, "to": 40}, "n.hcp + s.hcp >= 25"),
    ],
)
def test_points_between_two_values_agree_with_odds(page, fields, question):
    chance = odds(question).probability
    assert ask(page, "points", fields)[0]["text"].startswith(f"{percent(chance)} ({one_in(chance)})")


def test_points_are_typed_as_players_write_them_or_refused(tab):
    tab.fill("#points [name=from]", "15+")
    assert "that one hand has 15 or more points" in tab.inner_text("#points .result")
    bad = [("", ""), ("15-", ""), ("fifteen", "17"), ("1e1", ""), ("12-14", "15+"), ("15-41", "")]
    assert all(each["problem"] for each in ask(tab, "points", *({"from": a, "to": b} for a, b in bad)))


def test_the_auctions_can_be_walked(tab, full_tables):
    def listed(system, parent):
        rows = full_tables["auctions"].filter(pl.col("parent").fill_null("") == parent, system=system)
        return [
            [with_symbols(call), with_symbols(meaning), percent(share), percent(chance)]
            for call, share, chance, meaning in rows["call", "share", "probability", "meaning"].rows()
        ]

    tab.wait_for_selector("#auctions table")
    assert ask(tab, "auctions", {})[0]["rows"] == listed("standard", "")
    for auction in ("1NT", "1NT-P-2C"):
        tab.click(f"#auctions td button[value='auction={auction}']")
        assert ask(tab, "auctions", {})[0]["rows"] == listed("standard", auction) != []
    tab.click("#auctions li button")
    assert tab.url.endswith("#auctions?system=standard&auction=1NT")

    typed = ["1n 2♣", "1NT-pass-2c-P", "P-P-1S", "1NT-P-P", "1NT-P-1C", "1NT-P-P-P-2C", "one club"]
    shown = ask(tab, "auctions", *({"system": "acol", "auction": each} for each in typed))
    assert [each["rows"] for each in shown[:3]] == [
        listed("acol", each) for each in ("1NT-P-2C", "1NT-P-2C", "P-P-1S")
    ]
    assert "The auction is over." in shown[3]["text"]
    assert [each["problem"] for each in shown[4:]] == [
        "In acol, North never calls 1C after 1NT.",
        "The auction ends at 1NT-P-P.",
        "Write the calls as in 1NT-P-2C, or just 1NT 2C.",
    ]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("suit_combinations", {"north": "AQ10", "south": "xxx"}),
        ("suit_splits", {"missing": 5, "west": 7}),
        ("points", {"of": "a side", "from": 33, "to": 36}),
        ("lookup", {"what": "#4432"}),
        ("auctions", {"system": "acol", "auction": "1NT"}),
    ],
)
def test_an_answer_has_an_address(page, name, fields):
    page.wait_for_selector(f"#{name} .share a[href]")
    before, after = ask(page, name, {}, fields)
    address = page.url
    assert address.endswith(page.get_attribute(f"#{name} .share a", "href"))
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector(f"#{name} .share a[href]")
    page.wait_for_selector("#suit_combinations table")
    assert page.text_content(f"#{name} .result") == after["text"] != before["text"]
    assert abs(page.locator(f"#{name}").bounding_box()["y"]) < 60


def test_the_query_can_be_copied_and_runs(page, full_dataset, monkeypatch):
    page.click("#copy")
    monkeypatch.chdir(full_dataset)
    assert duckdb.sql(page.evaluate("getSelection().toString()")).fetchall()[0][0] == "4432"


def test_the_page_links_to_every_file_of_the_dataset(full_dataset):
    reports = full_dataset / "reports"
    html = (reports / "index.html").read_text(encoding="utf-8")
    linked = {(reports / path).resolve() for path in re.findall(r'<a href="([^#"][^"]*)"', html)}
    assert all(path.is_file() for path in linked)
    assert linked >= {path.resolve() for path in full_dataset.rglob("*.parquet")}
    size = (full_dataset / "generic_dealprints.parquet").stat().st_size
    assert f"generic_dealprints.parquet</a> <small>{size / 1e6:.1f} MB" in html


def test_in_a_release_the_links_are_flat_and_include_csv(full_reports):
    html = for_release(full_reports["index.html"].encode(), {"patterns.csv": 2_400}).decode()
    links = re.findall(r'<a href="([^#"][^"]*)"', html)
    assert {"specific_dealprints-part-000.parquet", "patterns.parquet", "SHA256SUMS"} <= set(links)
    assert not any("/" in link for link in links)
    assert html.count(".csv") == html.count('<a href="patterns.csv" download>CSV</a> <small>2 kB') == 1


def test_it_speaks_as_players_do(page):
    text = page.text_content("main")
    assert "2♣ to 3♥" in text
    assert not re.findall(r"configs/\w*|\b[nsew]\.(?:hcp|balanced)|<span", text)
    assert not re.findall(r"\b[1-7][CDHS]\b", page.text_content("#openings") + page.text_content("#relays"))


def test_on_a_phone_the_percentage_is_in_view_before_the_long_count(page):
    page.set_viewport_size({"width": 360, "height": 800})
    cell = page.locator("#longest_suit td", has_text="42.2075%").bounding_box()
    assert cell["x"] + cell["width"] < 360
    assert page.locator("#longest_suit th").all_inner_texts()[-1] == "Deals"


def test_on_a_phone_the_page_is_short_and_the_contents_are_always_at_hand(own_page):
    page = own_page
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    page.wait_for_selector("#suit_combinations table")
    assert page.evaluate("document.documentElement.scrollHeight") < 9000
    assert page.is_hidden("#fits figure")
    page.click("nav a[href='#fits']")
    page.wait_for_selector("#fits figure")
    assert 0 < page.locator(".to-contents").bounding_box()["y"] < 800
    page.click(".to-contents")
    assert abs(page.locator("nav").bounding_box()["y"]) < 1
    page.click("#patterns h2")
    assert page.is_visible("#patterns figure")


def test_nothing_makes_the_page_scroll_sideways(own_page):
    own_page.fill("#what", "1")  # the longest odds
    for width in (320, 390, 960, 1440):
        own_page.set_viewport_size({"width": width, "height": 800})
        own_page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert own_page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_contents_lead_to_every_section(full_reports):
    links = re.findall(r'<a href="#(\w+)"', full_reports["index.html"])
    assert links == re.findall(r'<section id="(\w+)"', full_reports["index.html"])
    assert links == [
        *("suit_combinations", "suit_splits", "points", "patterns", "fits", "longest_suit"),
        *("openings", "auctions", "relays", "game", "law", "card_values"),
        *("dealprints", "lookup", "most_common", "multiplicities", "freakness"),
        *("data", "data_dictionary"),
    ]
