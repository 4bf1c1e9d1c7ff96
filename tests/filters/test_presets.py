import pytest

from dealprints.conditions.tree import ALWAYS
from dealprints.filters.presets import parse_presets
from dealprints.plumbing.errors import InputError
from dealprints.queries.load import load_filter


@pytest.mark.parametrize(
    "presets",
    [
        ["s=AKxx..T9"],
        ["South = akxx..10 9."],
        ["s=♦T9 ♠AKxx"],
        ["s=AKx", "s=x..T9."],
    ],
)
def test_a_preset_means_cards_in_each_suit(presets):
    assert parse_presets(presets) == load_filter("s.s.cards = AKxx; s.d.cards = T9").condition


@pytest.mark.parametrize("preset", ["s=AKxx.-.T9.-", "S:AKxx - T9 —", "s=♠AKxx ♥- ♦T9 ♣–"])
def test_a_dash_is_a_void(preset):
    assert (
        parse_presets([preset])
        == load_filter("s.s.cards = AKxx; s.h.suit = -; s.d.cards = T9; s.c.suit = -").condition
    )


def test_no_presets_ask_nothing():
    assert parse_presets([]) == parse_presets(["n=..."]) == ALWAYS


@pytest.mark.parametrize(
    ("presets", "cause"),
    [
        (["s=.AK", "n=.KQ"], "the card HK is given twice: South"),
        (["s=A.-", "s=.K"], "both hearts and a void"),
        (["s=AKA"], "the A is named twice"),
        (["s=AKQ2.J54.T9.87632"], "South would have 14 cards"),
        (["s=AKQ2.J54.T9.8763", "s=x"], "South would have 14 cards"),
        (["s=AKZ"], "'Z' in 'AKZ' is not a card"),
        (["s=xxxxxxxxx"], "too many x's"),
        (["s=.xxxxx", "n=.432x"], "9 hearts that are nine or lower"),
        (["q=AK"], "'q' is not a seat"),
        (["AKQ2.J54.T9.8763"], "write a seat"),
        (["s=A.K.Q.J.T"], "write a seat"),
        (["s=♠A ♠K"], "write a seat"),
        (["s="], "write a seat"),
    ],
)
def test_a_bad_preset_is_named(presets, cause):
    with pytest.raises(InputError) as caught:
        parse_presets(presets)
    assert f"the preset '{presets[-1]}'" in str(caught.value) and cause in str(caught.value)
