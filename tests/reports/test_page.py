"""The HTML page, opened from disk in Chromium."""

import random
import re
from dataclasses import asdict

import pytest

from dealprints import InputError, show
from dealprints.cards.notation import Dealprint
from dealprints.text import one_in

DEAL = "N:AKQ2.J54.T9.8763 J97.AKT2.8432.Q5 T63.Q9.AKQJ7.AK2 854.8763.65.JT94"

# Types each text in turn, and gives what the page then shows.
LOOK_UP = """texts => texts.map(text => {
    const input = document.getElementById("what");
    input.value = text;
    input.dispatchEvent(new Event("input"));
    const all = selector => [...document.querySelectorAll(selector)];
    if (all("#answer")[0].hidden) return {problem: all("#problem")[0].innerText};
    const facts = all("[data-fact]").map(cell => [cell.dataset.fact, cell.textContent]);
    return {...Object.fromEntries(facts), grid: all("#grid tbody td").map(cell => +cell.textContent)};
})"""


@pytest.fixture
def page(browser, full_reports, tmp_path):
    """Fails the test if the page logs anything, throws, or asks for any other file."""
    path = tmp_path / "index.html"
    path.write_text(full_reports["index.html"], encoding="utf-8")
    page, events = browser.new_page(offline=True), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda request: events.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert events == [path.as_uri()]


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


def test_the_look_up_agrees_with_show_on_dealprints_of_every_kind(page):
    numbers = [1, 37_478_624, *random.Random(1).sample(range(1, 37_478_625), 40)]
    found = [show(number) for number in numbers]
    texts = [str(form) for each in found for form in (each.id, each.dealprint, each.matrix)]
    symmetrical = ["4333-3433-3343-3334", "4432-3334-4333-2344", "7600-6700-0076-0067", "4441-4414-4144-1444"]
    assert_agrees_with_show(page, texts + symmetrical)


def test_the_look_up_takes_and_refuses_what_show_does(page):
    good = [
        *(DEAL, DEAL.lower().replace("t", "10"), f'[Deal "{DEAL}"]', "E" + DEAL[1:], DEAL[:-17]),
        *(
            DEAL.replace("J97.AKT2.8432.Q5", "-"),
            "South:AKQJT98765432... -.AKQJT98765432.-.- ..AKQJT98765432.",
        ),
        *("201a 6151 2542 3730", "201A–6151–2542–3730", "2=0=1=10 6=1=5=1 2=5=4=2 3=7=3=0", "201615254"),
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
        *("0", "-5", "37478625", "333-555-333", "353-353-353", "333-333-331", "E00-000-000", ":", "Q:"),
        *("4333-4333-4333-4333", "4333-3433-3343-3335", "<img src=x>", DEAL.replace("AKQ2", "<b>")),
    ]
    assert_agrees_with_show(page, good + bad)
    assert [("problem" in shown) for shown in page.evaluate(LOOK_UP, good + bad)] == (
        [False] * len(good) + [True] * len(bad)
    )


def test_typing_and_the_examples(page):
    page.fill("#what", "")
    page.type("#what", "6232-5242-1723-1246")
    assert page.inner_text("[data-fact=generic]") == "7321-2641-2236-2245"
    page.fill("#what", "353-353-353")
    assert "the column of hearts sums to 15" in page.inner_text("#problem")
    assert page.is_hidden("#answer")
    for button in page.query_selector_all("[data-what]"):
        button.click()
        assert page.inner_text("[data-fact=dealprint]") == show(button.get_attribute("data-what")).dealprint
        assert page.is_hidden("#problem")


@pytest.mark.parametrize("width", [320, 390, 960, 1440])
def test_nothing_makes_the_page_scroll_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.fill("#what", "1")  # the longest odds
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_contents_lead_to_every_section(full_reports):
    links = re.findall(r'<a href="#(\w+)"', full_reports["index.html"])
    assert links == re.findall(r'<section id="(\w+)"', full_reports["index.html"])
    assert links == [
        *("dealprints", "lookup", "longest_suit", "multiplicities", "most_common", "patterns", "fits"),
        *("freakness", "points", "openings", "suit_splits", "relays", "checks", "data_dictionary"),
    ]
