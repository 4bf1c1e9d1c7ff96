import pytest

from dealprints.plumbing.errors import DealprintsWarning
from dealprints.queries.load import load_filter, warn_about


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("ns.hcp < 10", "`every ns.hcp < 10`"),
        ("s.hs.length <= 4", "`every s.hs.length <= 4`"),
        ("ns.shape <> 4333", "`every ns.shape <> 4333`"),
        ("5 > s.hs.length", "`every 5 > s.hs.length`"),
        ("define a: hs.length < 4; s.a", "`every hs.length < 4`"),
        ("ns.hcp >= 26", "`n.hcp + s.hcp`"),
        ("ns.h.length >= 8", "`ns.h.fit`"),
        ("ew.length > 8", "`ew.fit`"),
        ("ew.hcp = 20:22", "`e.hcp + w.hcp`"),
        ("define a: s.hcp = 15:17; s.a", "spades alone"),
        ("s.shape = 45xx", "`4=5=x=x`"),
        ("s.h.cards = -", "`suit = -`"),
        ("s.hcp >= 22.", "end it with `;`"),
        ("s.balanced; s.hcp >= 22.", "end it with `;`"),
        ("s.hcp >= 22. s.hcp >= 10;", "meets the later statements too"),
        ("s.shape = 4333. s.balanced;", "meets the later statements too"),
        ("s.hcp < 10; s.hcp >= 22. s.balanced;", "no deal that gets this far"),
        ("s.hcp > 15. s.hcp > 20. s.balanced;", "no deal that gets this far"),
        ("s.opening = 7NT", "names no opening"),
        ("auction = 1S-(7H)", "never makes"),
    ],
)
def test_a_likely_misreading_gets_one_warning(text, advice):
    (warning,) = load_filter(f"\n{text}").warnings
    assert warning.startswith("line 2: ") and advice in warning


@pytest.mark.parametrize(
    "text",
    [
        *[
            "every ns.hcp < 10",
            "not nesw.hcp <> 10",
            "s.hs.losers <= 4",
            "ns.fit < 8",
            "nesw.length >= 8",
            "ns.hs.length >= 7",
            "ns.hcp = 15:17,20:21",
        ],
        *["n.hcp + s.hcp >= 26", "s.shape = 54xx,4432", "s.distribution = 45xx", "s.shape = 4=5=3=1"],
        *["s.hcp >= 10; s.hcp >= 22. s.s.length >= 5;", "s.hcp = 17 - 2", "auction = 1NT-P-2C"],
    ],
)
def test_a_sound_filter_gets_none(text):
    assert load_filter(text).warnings == ()


def test_an_empty_file_gets_a_warning_and_empty_text_none(tmp_path):
    (tmp_path / "empty.filter").touch()
    assert "every deal passes" in load_filter(tmp_path / "empty.filter").warnings[0]
    assert not load_filter("").warnings


def test_opening_without_opener_gets_a_hint_for_dealing():
    assert load_filter("define a: opening = 1NT; s.a").dealing_hints
    assert not load_filter("s.opening = 1NT; opener = s").dealing_hints
    assert not load_filter("define opening: hcp > 11; s.opening").dealing_hints


def test_warnings_are_emitted_only_when_asked(recwarn):
    loaded = load_filter("ns.hcp < 10; s.opening = 1NT")
    assert not recwarn
    warn_about(loaded, dealing=True)
    assert [(each.category, str(each.message)) for each in recwarn] == [
        (DealprintsWarning, message) for message in (*loaded.warnings, *loaded.dealing_hints)
    ]
