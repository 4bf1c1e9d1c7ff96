"""What a seed promises."""

import os
import subprocess
import sys

import numpy as np
import pytest

import dealprints
from dealprints.sampling import randomness
from dealprints.sampling.randomness import Tries, key_stream

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

# From RFC 8439, sections 2.3.2 and A.1: the key, the nonce, the first block's counter and the stream.
VECTORS = [
    (
        bytes(range(32)),
        "000000090000004a00000000",
        1,
        "10f1e7e4d13b5915500fdd1fa32071c4c7d1f4c733c068030422aa9ac3d46c4e"
        "d2826446079faa0914c2d705d98b02a2b5129cd1de164eb9cbd083e8a2503c4e",
    ),
    (
        bytes(32),
        "00" * 12,
        0,
        "76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7"
        "da41597c5157488d7724e03fb8d84a376a43b8f41518a11cc387b669b2ee6586"
        "9f07e7be5551387a98ba977c732d080dcb0f29a048e3656912c6533e32ee7aed"
        "29b721769ce64e43d57133b074d839d531ed1f28510afb45ace10a1f4b794d6f",
    ),
]


def boards(text, count, **options):
    return dealprints.deal(text, count, **{"seed": 2003, **options}).to_frame()


def deals(text, count, **options):
    return boards(text, count, **options)["deal"].to_list()


@pytest.mark.parametrize(("key", "nonce", "counter", "stream"), VECTORS)
def test_the_stream_is_chacha20(key, nonce, counter, stream):
    nonces = np.tile(np.frombuffer(bytes.fromhex(nonce), "<u4")[:, None], 300)  # more than go side by side
    words = key_stream(np.frombuffer(key, "<u4"), counter, nonces, len(stream) // 128)
    assert {row[1:].tobytes().hex() for row in words} == {stream}


def test_a_try_that_runs_out_of_words_gets_the_same_deal(monkeypatch):
    text = "s.hcp >= 30; n.s.length >= 6"
    expected, words = deals(text, 50), Tries._words

    def too_few_at_first(self, step, blocks):
        return words(self, step, blocks)[:, : 5 if blocks < 4 else None].copy()

    monkeypatch.setattr(randomness.Tries, "_words", too_few_at_first)
    assert deals(text, 50) == expected


def test_plain_deals_are_the_same_on_any_machine():
    assert deals("", 3)[-1] == "N:Q.874.AKQJ6.T986 AJ8.KT963.T82.QJ 432.QJ.9543.K753 KT9765.A52.7.A42"


@pytest.mark.parametrize(
    ("text", "count"),
    [("stayman", 70_000), ("every nesw.hcp = 7:13", 9000), ("opener = s; s.opening = 1S", 9000)],
)
def test_fewer_deals_are_a_part_of_more_at_any_number_of_workers(text, count):
    many = deals(text, count, workers=3)
    assert deals(text, 16, workers=1) == many[:16]
    assert deals(text, 5000, workers=1, first_board=3001) == many[3000:8000]
    assert len(set(many)) == len(many)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("", {}),
        ("s.hcp >= 30", {}),
        ("opener = s; s.opening = 1NT", {"rotate": True}),
        ("s.hcp >= 20", {"rotate": True, "dealer": "w"}),
        ("", {"mix": {"s.hcp >= 20": 3, "opener = e": 1}}),
        ("s.hcp = 12:15", {"level": "s.hcp"}),
    ],
)
def test_a_later_first_board_gives_the_second_half_of_a_longer_set(text, options):
    whole = boards(text, 32, **options)
    assert boards(text, 16, **options).equals(whole[:16]) and whole["deal"].n_unique() == 32
    assert boards(text, 16, first_board=17, **options).equals(whole[16:])


def test_a_board_keeps_its_cards_where_others_are_passed_over():
    assert boards("dealer = e", 3, first_board=7).equals(boards("dealer = e", 5)[2:])


def test_a_mix_of_any_shares_does_not_repeat_its_boards():
    first, later = (deals("", 16, mix={"void": 2, "misfit": 1}, first_board=number) for number in (1, 17))
    assert not set(first) & set(later)


def test_filters_that_overlap_share_no_boards_and_those_that_mean_the_same_share_all():
    assert not set(deals("s.hcp >= 12", 16)) & set(deals("s.hcp >= 13", 16))
    assert deals("s.hcp >= 12; s.balanced", 16) == deals("S.BALANCED and s.hcp > 11", 16)


def test_pythons_own_hashing_plays_no_part():
    text = "opener = s; s.opening = 2H; n.response = 2NT; e.tens = 4; w.s.length = 7"
    script = f"import dealprints as d; print(*d.deal({text!r}, 3, seed=2003, dealer='s'), sep='\\n')"
    environment = {**os.environ, "PYTHONHASHSEED": "1"}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True)
    assert done.stdout.decode().splitlines() == deals(text, 3, dealer="s")


def test_a_fresh_seed_is_printed_and_deals_the_same_again(cli):
    first, second = cli("deal", "--format", "oneline"), cli("deal", "--format", "oneline")
    seed = int(first.err.split("seed: ")[1].split()[0])
    assert first.out != second.out and seed > 2**96
    assert cli("deal", "--format", "oneline", "--seed", seed).out == first.out


@pytest.mark.parametrize("deal_format", ["pbn", "html"])
def test_the_output_records_how_to_deal_it_again(cli, deal_format):
    out = cli("deal", "s.hcp = 22", "--seed", 987654321, "--format", deal_format).out
    assert all(fact in out for fact in ("987654321", "s.hcp = 22", f"dealprints {dealprints.__version__}"))
