import ctypes.util
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from dealprints import Deal, DealprintsError, InputError, Seat
from dealprints.cards.deals import holdings_of
from dealprints.double_dummy import dds, solver
from dealprints.double_dummy.columns import solved_frame
from dealprints.double_dummy.contracts import Strain
from tests.double_dummy.brute_force import declarer_tricks, hands_of, random_endings

ENDINGS = [*random_endings(1, 4, 1), *random_endings(2, 25, 3), *random_endings(3, 2, 4)]
EACH_RESULT = list(product(range(4), range(5)))


@pytest.fixture(scope="module")
def played_out():
    return np.array([[declarer_tricks(ending, *each) for each in EACH_RESULT] for ending in ENDINGS]).reshape(
        -1, 4, 5
    )


def test_tables_agree_with_brute_force(played_out):
    assert (played_out[:, 0] != played_out[:, 2]).sum() > 20  # it often matters who leads
    assert (solver.tables(np.array(ENDINGS)) == played_out).all()


def test_single_questions_agree_with_brute_force(played_out):
    endings = np.array(ENDINGS)
    for declarer, strain in EACH_RESULT:
        expected = played_out[:, declarer, strain]
        assert (solver.tricks(endings, declarer, strain) == expected).all()
        for goal in (0, 1, 2, 3, 14):
            assert (solver.makes(endings, declarer, strain, goal) == (expected >= goal)).all()


def test_leads_agree_with_brute_force():
    endings, costly = np.array(ENDINGS), 0
    for declarer, strain in ((0, 4), (1, 0), (2, 3), (3, 1)):
        for ending, found in zip(endings, solver.leads(endings, declarer, strain), strict=True):
            expected = np.full((4, 13), solver.UNSOLVED)
            for card in hands_of(ending)[(declarer + 1) % 4]:
                expected[card] = declarer_tricks(ending, declarer, strain, card)
            assert (found == expected).all()
            costly += len(np.unique(expected)) > 2
    assert costly > 20


def test_only_what_is_wanted_is_solved(played_out):
    wanted = np.random.default_rng(0).random(played_out.shape) < 0.2
    assert (solver.tables(np.array(ENDINGS), wanted=wanted) == np.where(wanted, played_out, -1)).all()


def test_seats_and_strains_are_not_turned():
    """Whoever holds all the trumps takes every trick, and in notrump whoever leads does."""
    suit = "AKQJT98765432"
    deal = Deal.parse(f"N:{suit}... .{suit}.. ...{suit} ..{suit}.")
    row = solved_frame(np.array([holdings_of(deal)], np.uint16), 0, 0).row(0, named=True)
    assert {name for name, value in row.items() if value == 13} == {
        *("n_s", "s_s", "n_c", "s_c", "e_h", "w_h", "e_d", "w_d")
    }
    assert sum(value == 0 for value in row.values()) == 12
    assert (row["par"], row["par_contracts"]) == (1510, "7S NS")


def test_many_threads_may_ask_at_once(played_out):
    solver._answer.cache_clear()
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda each: solver.tricks(np.array(ENDINGS), *each), EACH_RESULT))
    assert (np.transpose(found).reshape(-1, 4, 5) == played_out).all()


def test_a_repeated_deal_is_searched_once(monkeypatch):
    searches, reaches = [], dds.Searcher.reaches
    monkeypatch.setattr(dds.Searcher, "reaches", lambda *each: searches.append(each) or reaches(*each))
    endings = np.repeat(random_endings(9, 3, 5), 20, axis=0)
    for _ in range(2):
        solver.makes(endings, Seat.SOUTH, Strain.HEARTS, 3)
    assert len(searches) == 3


def test_ctrl_c_keeps_the_first_deals(played_out):
    done = []

    def advance(amount):
        done.append(amount)
        if len(done) == 7:
            raise KeyboardInterrupt

    with pytest.raises(solver.Interrupted) as stop:
        solver.tables(np.array(ENDINGS), advance)
    assert np.array_equal(stop.value.solved, played_out[:7])


@pytest.mark.parametrize(
    ("spades", "cause"),
    [
        ((1, 1, 2, 4), "two hands"),
        ((3, 4, 8, 16), "differ"),
        ((0,) * 4, "no cards"),
        ((1, 2, 4, 8192), "above"),
    ],
)
def test_a_bad_deal_never_reaches_the_library(spades, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deals = np.array([ENDINGS[0], [[holding, 0, 0, 0] for holding in spades]], np.uint16)
    with pytest.raises(InputError, match=f"deal 2 .*{cause}"):
        solver.tables(deals)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["libdds.so", "libdds.dylib", "dds.dll"])
def test_the_library_is_found_in_each_system_s_wheel(name, tmp_path, monkeypatch):
    (tmp_path / "_dds").mkdir()
    (tmp_path / "_dds" / name).touch()
    monkeypatch.setattr(dds, "find_spec", lambda _: SimpleNamespace(submodule_search_locations=[tmp_path]))
    assert dds.library_path() == str(tmp_path / "_dds" / name)
    with pytest.raises(DealprintsError, match="cannot load"):
        dds.Solver(dds.library_path())


def test_endplay_is_not_imported():
    code = "import sys, dealprints.double_dummy.dds as d; d.load_solver(); sys.exit('endplay' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(ctypes.util.find_library("dds") is None, reason="needs Debian's libdds0")
@pytest.mark.parametrize("status", [0, 3])
def test_debians_library_solves_and_lets_the_process_end(played_out, status, tmp_path):
    np.save(tmp_path / "endings.npy", np.array(ENDINGS))
    code = f"""
import sys, numpy
from dealprints.double_dummy import dds, solver
dds.find_spec = lambda _: None
print(dds.library_path(), solver.tables(numpy.load("endings.npy")).tolist(), end="")
sys.exit({status})
"""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout) == (status, f"libdds.so.0 {played_out.tolist()}")
